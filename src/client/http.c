/* libcurl forbids adding and removing transfers inside its callbacks, so http_start and
 * http_cancel only leave word, and http_poll acts on it. */
#include "client/http.h"

#include <stdlib.h>
#include <time.h>

#include "base/moment.h"
#include "base/text.h"
#include "client/http_private.h"

enum {
    PLACE_LIMIT = 16,
    SILENCE_LIMIT_MS = 30000,
    TICK_MS = 100,
    LONGEST_WAIT_MS = 1000,
    LONGEST_CLOCK_STEP_MS = 2 * LONGEST_WAIT_MS,
};

/* The body may move `transfer` to another list. */
#define TRANSFER_EACH(transfer, list)                                                              \
    for (struct http_transfer * (transfer) = TAILQ_FIRST(list), *following;                        \
         (transfer) && (following = TAILQ_NEXT(transfer, link), true); (transfer) = following)

static void advance_clock(struct http *http)
{
    int64_t now = steady_milliseconds();
    int64_t step = now - http->clock_read;
    http->clock += step < LONGEST_CLOCK_STEP_MS ? step : LONGEST_CLOCK_STEP_MS;
    http->clock_read = now;
}

/* A list of NULL is none. */
static void move(struct http_transfer *transfer, struct http_transfers *list)
{
    struct http *http = transfer->http;
    if (transfer->list) {
        TAILQ_REMOVE(transfer->list, transfer, link);
        http->places_taken -= transfer->list == &http->admitted && !transfer->endless;
    }
    transfer->list = list;
    if (list) {
        TAILQ_INSERT_TAIL(list, transfer, link);
        http->places_taken += list == &http->admitted && !transfer->endless;
    }
}

static void end_try(struct http_transfer *transfer)
{
    if (transfer->easy) {
        curl_multi_remove_handle(transfer->http->multi, transfer->easy);
        curl_easy_cleanup(transfer->easy);
        curl_slist_free_all(transfer->headers);
        transfer->easy = NULL;
        transfer->headers = NULL;
    }
}

static void finish(struct http_transfer *transfer)
{
    end_try(transfer);
    move(transfer, &transfer->http->finished);
}

static void fail(struct http_transfer *transfer, const struct error *error)
{
    if (transfer->request) {
        transfer->request->failed = true;
        transfer->request->error = *error;
    }
    finish(transfer);
}

/* Fails the requests that share another's fate, rather than have each batch find out in turn. */
static void fail_others(struct http *http, const struct error *error, bool even_if_answered)
{
    TRANSFER_EACH (transfer, &http->admitted) {
        if (even_if_answered || !transfer->answer.begun) {
            fail(transfer, error);
        }
    }
    TRANSFER_EACH (transfer, &http->queued) {
        fail(transfer, error);
    }
}

static void log_try(const struct http_transfer *transfer, const char *result)
{
    const struct http *http = transfer->http;
    const struct http_request *request = transfer->request;
    if (http->options.verbosity < 1 || !http->options.on_log || !request) {
        return;
    }
    struct arena scratch = {0};
    http->options.on_log(
        http->options.context,
        arena_printf(&scratch, "%s %s%s%s: %s in %lld ms", http_send_method(request),
                     http->connection->server, request->path,
                     request->method == HTTP_GET ? "" : " (dry run)",
                     result ? result : arena_printf(&scratch, "%ld", request->status),
                     (long long)(http->clock - transfer->sent_at)));
    arena_free(&scratch);
}

static void clear_answer(struct http_request *request)
{
    request->failed = request->interrupted = false;
    request->status = 0;
    request->content_type[0] = request->error.message[0] = '\0';
    buffer_truncate(&request->reply, 0);
}

static void begin_try(struct http_transfer *transfer)
{
    struct http *http = transfer->http;
    struct error error;
    bool logged_in = http_login_ensure(http, &error);
    advance_clock(http);
    if (!logged_in || !transfer->request) { /* on_prompt may have cancelled it */
        fail(transfer, &error);
        return;
    }
    clear_answer(transfer->request);
    transfer->answer = (struct http_answer){.retry_after = -1};
    transfer->detail[0] = '\0';
    transfer->login_generation = http->login.generation;
    transfer->sent_at = transfer->heard_at = http->clock;
    if (http_send_prepare(transfer)) {
        curl_multi_add_handle(http->multi, transfer->easy);
    } else {
        fail(transfer, &transfer->request->error);
    }
}

static void admit(struct http_transfer *transfer)
{
    transfer->admitted_at = transfer->http->clock;
    move(transfer, &transfer->http->admitted);
}

static void send_what_is_due(struct http *http)
{
    TRANSFER_EACH (transfer, &http->admitted) {
        if (!transfer->request) {
            finish(transfer);
        }
    }
    while (http->places_taken < PLACE_LIMIT && !TAILQ_EMPTY(&http->queued)) {
        admit(TAILQ_FIRST(&http->queued));
    }
    TRANSFER_EACH (transfer, &http->admitted) {
        if (transfer->request && !transfer->easy && transfer->due_at <= http->clock) {
            begin_try(transfer);
        }
    }
}

static void conclude_try(struct http_transfer *transfer, CURLcode code)
{
    transfer->http->stirred = true;
    if (transfer->request) {
        const char *failure = code == CURLE_OK ? NULL : curl_easy_strerror(code);
        log_try(transfer, transfer->answer.refused ? transfer->request->error.message : failure);
    }
    enum http_outcome outcome =
        transfer->request ? http_outcome_judge(transfer, code) : HTTP_FINISHED;
    if (outcome == HTTP_TRY_AGAIN) {
        end_try(transfer);
        return;
    }
    finish(transfer);
    if (outcome == HTTP_UNREACHABLE) {
        fail_others(transfer->http, &transfer->request->error, false);
    }
}

static void collect_ended_tries(struct http *http)
{
    int left;
    const CURLMsg *message;
    while ((message = curl_multi_info_read(http->multi, &left))) {
        char *transfer = NULL;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &transfer);
        conclude_try((struct http_transfer *)transfer, message->data.result);
    }
}

static int64_t timeout_of(const struct http *http)
{
    return http->connection->has_timeout ? http->connection->timeout_ms : SILENCE_LIMIT_MS;
}

/* When a running try is given up, or INT64_MAX. */
static int64_t deadline_of(const struct http_transfer *transfer)
{
    int64_t timeout = timeout_of(transfer->http);
    if (!timeout || !transfer->request) {
        return INT64_MAX;
    }
    if (transfer->endless && transfer->answer.begun) {
        /* A proxy that has lost its server still answers TCP probes, but cannot end a watch. */
        const char *span = strstr(transfer->request->path, "timeoutSeconds=");
        int64_t seconds = span ? (int)strtol(strchr(span, '=') + 1, NULL, 10) : 0;
        return seconds > 0 ? transfer->heard_at + seconds * 1000 + timeout : INT64_MAX;
    }
    /* As in kubectl, --request-timeout is for the whole reply. The default is only for silence. */
    return timeout +
           (transfer->http->connection->has_timeout ? transfer->sent_at : transfer->heard_at);
}

static void give_up_stalled_tries(struct http *http)
{
    TRANSFER_EACH (transfer, &http->admitted) {
        if (!transfer->easy || http->clock < deadline_of(transfer)) {
            continue;
        }
        struct error error;
        error_write(&error, "timed out: %s %s %g s; --request-timeout changes the limit",
                    http->connection->server,
                    http->connection->has_timeout ? "did not answer within" : "sent nothing for",
                    (double)timeout_of(http) / 1000);
        log_try(transfer, "timed out");
        fail(transfer, &error);
        if (http->heard_at <= transfer->heard_at &&
            http->clock - http->heard_at >= timeout_of(http) / 2) {
            /* Nothing else has been heard since, so it is the server or the connection that is
             * stuck. Only a new multi handle is sure not to use that connection again. */
            fail_others(http, &error, true);
            curl_multi_cleanup(http->multi);
            http->multi = curl_multi_init();
            return;
        }
    }
}

/* Gives the request, which is idle again, or NULL if it was cancelled. */
static struct http_request *release(struct http_transfer *transfer)
{
    struct http_request *request = transfer->request;
    if (request) {
        request->transfer = NULL;
    }
    end_try(transfer);
    move(transfer, NULL);
    free(transfer->location);
    free(transfer);
    return request;
}

static void report_finished(struct http *http)
{
    TRANSFER_EACH (transfer, &http->finished) {
        struct http_request *request = release(transfer);
        if (request && request->on_done) {
            request->on_done(request);
        }
    }
}

static bool is_idle(const struct http *http)
{
    return TAILQ_EMPTY(&http->queued) && !http->places_taken && TAILQ_EMPTY(&http->finished);
}

static int shorten_wait(const struct http *http, int timeout_ms)
{
    int64_t wait = TAILQ_EMPTY(&http->finished) && !http->stirred ? timeout_ms : 0;
    TRANSFER_EACH (transfer, &http->admitted) {
        int64_t left = (transfer->easy ? deadline_of(transfer) : transfer->due_at) - http->clock;
        wait = left < wait ? left : wait;
        wait = LONGEST_WAIT_MS < wait ? LONGEST_WAIT_MS : wait;
    }
    return wait > 0 ? (int)wait : 0;
}

void http_poll(struct http *http, int timeout_ms, int wake_fd)
{
    advance_clock(http);
    send_what_is_due(http);
    struct curl_waitfd wake = {.fd = wake_fd, .events = CURL_WAIT_POLLIN};
    curl_multi_poll(http->multi, &wake, wake_fd >= 0, shorten_wait(http, timeout_ms), NULL);
    advance_clock(http);
    int running;
    http->stirred = false;
    curl_multi_perform(http->multi, &running);
    collect_ended_tries(http);
    give_up_stalled_tries(http);
    if (!http->places_taken && TAILQ_EMPTY(&http->queued)) {
        http->retries_are_futile = false;
    }
    report_finished(http);
}

bool http_step(struct http *http)
{
    if (is_idle(http)) {
        return false;
    }
    http_poll(http, TICK_MS, -1);
    if (http->options.on_tick) {
        http->options.on_tick(http->options.context);
    }
    return true;
}

void http_run(struct http *http)
{
    while (http_step(http)) {
    }
}

void http_await(struct http *http, const struct http_request *request)
{
    while (request->transfer && http_step(http)) {
    }
}

void http_start(struct http *http, struct http_request *request)
{
    http_cancel(http, request);
    clear_answer(request);
    struct http_transfer *transfer = memory_resize(NULL, sizeof *transfer);
    *transfer =
        (struct http_transfer){.http = http, .request = request, .endless = request->endless};
    request->transfer = transfer;
    if (request->endless) {
        admit(transfer);
    } else {
        move(transfer, &http->queued);
    }
}

void http_cancel(struct http *http, struct http_request *request)
{
    struct http_transfer *transfer = request->transfer;
    if (transfer) {
        request->transfer = NULL;
        transfer->request = NULL;
        if (transfer->list == &http->queued) {
            finish(transfer);
        }
    }
}

void http_initialize(void)
{
    curl_global_init(CURL_GLOBAL_DEFAULT);
}

struct http *http_open(const struct connection *connection, const struct http_options *options,
                       struct error *error)
{
    struct http *http = memory_resize(NULL, sizeof *http);
    *http = (struct http){
        .connection = connection,
        .options = options ? *options : (struct http_options){0},
        .multi = curl_multi_init(),
        .clock_read = steady_milliseconds(),
        .succeeded_at = -1,
        .round_trip = INT64_MAX,
    };
    TAILQ_INIT(&http->queued);
    TAILQ_INIT(&http->admitted);
    TAILQ_INIT(&http->finished);
    if (connection->tls_server_name) {
        const char *host = address_url_host(&http->arena, connection->address.host);
        http->real_server = curl_slist_append(
            NULL, arena_printf(&http->arena, "::%s:%d", host, connection->address.port));
    }
    if (!http_login_ensure(http, error)) {
        http_close(http);
        return NULL;
    }
    return http;
}

void http_redirect(struct http *http, struct http_options options)
{
    options.verbosity = http->options.verbosity;
    http->options = options;
}

void http_close(struct http *http)
{
    if (!http) {
        return;
    }
    struct http_transfers *lists[] = {&http->queued, &http->admitted, &http->finished};
    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        TRANSFER_EACH (transfer, lists[index]) {
            release(transfer);
        }
    }
    curl_multi_cleanup(http->multi);
    curl_slist_free_all(http->real_server);
    arena_free(&http->login.arena);
    arena_free(&http->arena);
    free(http);
}

int64_t http_round_trip(const struct http *http)
{
    return http->round_trip;
}

int64_t http_server_time(const struct http *http)
{
    return http->date ? http->date + (steady_milliseconds() - http->date_read) / 1000 : time(NULL);
}
