#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/moment.h"
#include "base/text.h"
#include "client/http_private.h"

enum {
    REPLY_LIMIT = 128 << 20,
    WARNING_LIMIT = 1000, /* distinct texts, each of which has to be remembered */
};

static void report_warning(struct http *http, const char *text)
{
    if (*text && http->warnings.count < WARNING_LIMIT && !map_get(&http->warnings, text)) {
        map_put(&http->arena, &http->warnings, arena_strdup(&http->arena, text), http);
        http->options.on_warning(http->options.context, text);
    }
}

/* Unescapes the quoted string that starts at `quote` in place. Gives what follows it, or NULL if
 * it never ends. */
static char *unquote(char *quote)
{
    char *end = quote;
    char *next = quote + 1;
    for (; *next && *next != '"'; next++) {
        next += *next == '\\' && next[1];
        *end++ = *next;
    }
    *end = '\0';
    return *next ? next + 1 : NULL;
}

/* A list of CODE AGENT "TEXT" ["DATE"]. Kubernetes uses code 299; others come from caches. */
static void read_warnings(struct http *http, char *rest)
{
    char *text;
    while ((text = strchr(rest, '"'))) {
        bool is_wanted = text_after(rest + strspn(rest, ", "), "299 ") != NULL;
        rest = unquote(text);
        if (!rest) {
            return;
        }
        if (is_wanted) {
            report_warning(http, text);
        }
    }
}

static void read_field(struct http_transfer *transfer, const char *name, char *value)
{
    struct http *http = transfer->http;
    struct http_request *request = transfer->request;
    if (strcasecmp(name, "Content-Type") == 0) {
        snprintf(request->content_type, sizeof request->content_type, "%s", value);
    } else if (strcasecmp(name, "Retry-After") == 0) {
        bool is_seconds = *value && !value[strspn(value, "0123456789")] && strlen(value) < 9;
        transfer->answer.retry_after = is_seconds ? strtol(value, NULL, 10) : -1;
    } else if (strcasecmp(name, "Date") == 0) {
        time_t date = curl_getdate(value, NULL);
        if (date > 0) {
            http->date = date;
            http->date_read = steady_milliseconds();
        }
    } else if (strcasecmp(name, "Warning") == 0 && http->options.on_warning) {
        read_warnings(http, value);
    }
}

static void note_life(struct http_transfer *transfer)
{
    transfer->heard_at = transfer->http->heard_at = transfer->http->clock;
    transfer->http->stirred = true;
}

size_t http_receive_header(char *bytes, size_t size, size_t count, void *context)
{
    struct http_transfer *transfer = context;
    size_t length = size * count;
    note_life(transfer);
    if (!transfer->request || transfer->answer.begun) {
        return length;
    }
    struct arena scratch = {0};
    char *line = text_trim(&scratch, bytes, length);
    char *colon = strchr(line, ':');
    if (!*line) {
        curl_easy_getinfo(transfer->easy, CURLINFO_RESPONSE_CODE, &transfer->request->status);
        transfer->answer.begun = transfer->request->status >= 200;
        struct http *http = transfer->http;
        int64_t waited = http->clock - transfer->sent_at;
        http->round_trip = waited < http->round_trip ? waited : http->round_trip;
    } else if (colon) {
        *colon = '\0';
        read_field(transfer, line, colon + 1 + strspn(colon + 1, " \t"));
    }
    arena_free(&scratch);
    return length;
}

static bool take_bytes(struct http_transfer *transfer, const char *bytes, size_t length)
{
    struct http_request *request = transfer->request;
    if (request->on_data && request->status / 100 == 2) {
        transfer->answer.delivered = true;
        return request->on_data(request, bytes, length);
    }
    if (request->reply.length + length > REPLY_LIMIT) {
        return error_set(&request->error, "the reply from %s is larger than the limit of %d MiB",
                         transfer->http->connection->server, REPLY_LIMIT >> 20);
    }
    buffer_append(&request->reply, bytes, length);
    return true;
}

size_t http_receive_body(char *bytes, size_t size, size_t count, void *context)
{
    struct http_transfer *transfer = context;
    size_t length = size * count;
    note_life(transfer);
    if (transfer->request && !transfer->answer.refused && length) {
        transfer->answer.refused = !take_bytes(transfer, bytes, length);
    }
    return transfer->request && !transfer->answer.refused ? length : 0;
}
