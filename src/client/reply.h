/* Making sense of an API server's reply to a single request. */
#pragma once

#include <jansson.h>

#include "api/store.h"
#include "client/http.h"

#define MEDIA_JSON "application/json"
#define MEDIA_PROTOBUF "application/vnd.kubernetes.protobuf"

bool reply_succeeded(const struct http_request *request);

/* Why it did not succeed: the server's own message where it sent one. */
NEVER_NULL const char *reply_problem(struct arena *arena, const struct http_request *request);

/* The same, as the reason for a missing list. `where` ends the sentence "you may not list pods". */
NEVER_NULL const struct gap *reply_gap(struct arena *arena, const struct http_request *request,
                                       const char *where);

/* The JSON object in a successful reply, which the caller owns. Otherwise NULL, and the request is
 * left so that reply_problem tells why. Frees a successful reply's bytes. */
json_t *reply_take_json(struct http_request *request);
