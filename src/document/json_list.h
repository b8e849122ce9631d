/* Splits a JSON list, {..., "items": [...]}, into its items while its bytes arrive. */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct json_list;

/* The item is lent for the call. */
typedef bool json_list_item(void *context, json_t *item, struct error *error);

struct json_list *json_list_open(json_list_item *on_item, void *context);
bool json_list_feed(struct json_list *list, const char *bytes, size_t length, struct error *error);

/* Fails unless exactly one whole JSON object has arrived. */
bool json_list_finish(struct json_list *list, struct error *error);

/* The members other than `items` that have arrived so far, as an object that the list owns. */
json_t *json_list_envelope(const struct json_list *list);

/* Whether an `items` member has arrived, even an empty or null one. */
bool json_list_has_items(const struct json_list *list);
void json_list_close(struct json_list *list);
