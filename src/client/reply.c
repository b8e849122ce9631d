#include "client/reply.h"

#include "api/wire_list.h"
#include "base/text.h"

bool reply_succeeded(const struct http_request *request)
{
    return !request->failed && request->status >= 200 && request->status < 300;
}

static const char *status_message(struct arena *arena, const struct http_request *request)
{
    const struct buffer *body = &request->reply;
    size_t size = 0;
    const void *packed = wire_unwrap(arena, body->bytes, body->length, &size);
    if (packed) {
        const Status *status = message_unpack(arena, &status__descriptor, packed, size);
        return status ? status->message : "";
    }
    json_t *status = json_loadb(buffer_text(body), body->length, 0, NULL);
    const char *message = arena_strdup(arena, json_text(status, "message"));
    json_decref(status);
    return message;
}

const char *reply_problem(struct arena *arena, const struct http_request *request)
{
    if (request->failed) {
        return arena_strdup(arena, request->error.message);
    }
    const char *message = status_message(arena, request);
    if (request->status == 401) {
        return "the server did not accept your credentials (HTTP 401); you may need to log in";
    }
    if (*message) {
        return message;
    }
    /* Any other body is left out, as a proxy's page can quote the request's headers. */
    return arena_printf(arena, "HTTP %ld%s", request->status,
                        text_after(request->content_type, "text/html")
                            ? " with an HTML page, likely from a proxy"
                            : "");
}

const struct gap *reply_gap(struct arena *arena, const struct http_request *request,
                            const char *where)
{
    struct gap gap = {GAP_FAILED, reply_problem(arena, request)};
    /* A proxy's 403 or 404 says nothing about what the API server has or allows. */
    long status =
        request->failed || text_after(request->content_type, "text/html") ? 0 : request->status;
    if (status == 403) {
        gap = (struct gap){GAP_FORBIDDEN, where};
    } else if (status == 404) {
        gap.kind = GAP_NOT_FOUND;
    } else if (status == 503 || strstr(gap.detail, "conversion webhook") ||
               strstr(gap.detail, "(re)initializing")) {
        gap.kind = GAP_UNAVAILABLE;
    }
    return ARENA_CLONE(arena, &gap);
}

json_t *reply_take_json(struct http_request *request)
{
    if (!reply_succeeded(request)) {
        return NULL;
    }
    json_t *json =
        json_loadb(buffer_text(&request->reply), request->reply.length, JSON_ALLOW_NUL, NULL);
    buffer_free(&request->reply);
    if (json_is_object(json)) {
        return json;
    }
    json_decref(json);
    request->failed = true;
    error_write(&request->error, "the reply (%s) is not a JSON object",
                text_or(request->content_type, "of no type"));
    return NULL;
}
