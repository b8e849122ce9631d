#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "client/http_private.h"

enum {
    RETRY_AFTER_LIMIT = 10,
    RESET_RETRY_LIMIT = 5,
    FIRST_RESET_PAUSE_MS = 100,
    RETRY_PATIENCE_MS = 60000,
    REDIRECT_LIMIT = 10,
};

/* Schedules another try, unless the request has had its share of tries or of time. */
static bool retry(struct http_transfer *transfer, int limit, int64_t pause_ms)
{
    struct http *http = transfer->http;
    int64_t patience =
        http->connection->timeout_ms ? http->connection->timeout_ms : RETRY_PATIENCE_MS;
    if (http->retries_are_futile) {
        return false;
    }
    if (transfer->retries >= limit || http->clock + pause_ms - transfer->admitted_at > patience) {
        /* If nothing else got through meanwhile, spare the rest of the queue the same wait. */
        http->retries_are_futile = transfer->retries && http->succeeded_at < transfer->admitted_at;
        return false;
    }
    transfer->retries++;
    transfer->due_at = http->clock + pause_ms;
    return true;
}

static bool is_own_origin(const struct connection *connection, const struct address *target)
{
    const struct address *own = &connection->address;
    /* libcurl completes a relative location from our URL, which may hold tls-server-name. */
    bool same_host = text_equal(target->host, own->host) ||
                     strcasecmp(target->host, text_or(connection->tls_server_name, "")) == 0;
    return same_host && target->port == own->port && text_equal(target->scheme, own->scheme);
}

static bool follow(struct arena *scratch, struct http_transfer *transfer, const char *url)
{
    const struct connection *connection = transfer->http->connection;
    struct error *error = &transfer->request->error;
    struct address target;
    if (!strstr(url, "://") || !address_parse(scratch, url, &target, error)) {
        return error_set(error, "%s redirects to an invalid location", connection->server);
    }
    /* A login page's query may hold secrets, so it is not shown. */
    const char *shown = arena_printf(scratch, "%s redirects to %s://%s%s", connection->server,
                                     target.scheme, target.host_port, target.path);
    if (!is_own_origin(connection, &target)) {
        return error_set(error, "%s; credentials are not sent to another server", shown);
    }
    if (transfer->request->method != HTTP_GET) {
        return error_set(error, "%s, which might not treat the request as a dry run", shown);
    }
    if (++transfer->redirects > REDIRECT_LIMIT) {
        return error_set(error, "%s, after %d redirects already", shown, REDIRECT_LIMIT);
    }
    const char *authority = strstr(url, "://") + strlen("://");
    free(transfer->location);
    transfer->location = strdup(authority + strcspn(authority, "/?#"));
    return true;
}

static enum http_outcome judge_answer(struct http_transfer *transfer)
{
    struct http *http = transfer->http;
    struct http_request *request = transfer->request;
    if (request->status < 300) {
        http->succeeded_at = http->clock;
        http->retries_are_futile = false;
    }
    char *location = NULL;
    curl_easy_getinfo(transfer->easy, CURLINFO_REDIRECT_URL, &location);
    if (location && request->status / 100 == 3) {
        struct arena scratch = {0};
        request->failed = !follow(&scratch, transfer, location);
        arena_free(&scratch);
        return request->failed ? HTTP_FINISHED : HTTP_TRY_AGAIN;
    }
    bool is_busy = request->status == 429 || (request->status >= 500 && !request->no_retries);
    if (is_busy && transfer->answer.retry_after >= 0 &&
        retry(transfer, RETRY_AFTER_LIMIT, (int64_t)transfer->answer.retry_after * 1000)) {
        return HTTP_TRY_AGAIN;
    }
    return http_login_review(transfer, request->status) ? HTTP_TRY_AGAIN : HTTP_FINISHED;
}

static long read_number(const struct http_transfer *transfer, CURLINFO what)
{
    long number = 0;
    curl_easy_getinfo(transfer->easy, what, &number);
    return number;
}

/* Whether a connection that had been made broke, so that a new one may well work. */
static bool is_reset(const struct http_transfer *transfer, CURLcode code)
{
    switch (code) {
    case CURLE_GOT_NOTHING:
    case CURLE_PARTIAL_FILE:
    case CURLE_HTTP2:
    case CURLE_HTTP2_STREAM:
    case CURLE_SEND_FAIL_REWIND:
        return true;
    case CURLE_SEND_ERROR:
    case CURLE_RECV_ERROR:
        /* A refused tunnel and a refused client certificate come with these codes too. */
        return read_number(transfer, CURLINFO_HTTP_CONNECTCODE) < 300 &&
               !strstr(transfer->detail, " alert ");
    case CURLE_COULDNT_CONNECT:
        /* Accepted and reset, both before libcurl looked. */
        return read_number(transfer, CURLINFO_OS_ERRNO) == ECONNRESET;
    case CURLE_SSL_CONNECT_ERROR:
        /* Only the wording tells a broken handshake from a refused one. */
        return strstr(transfer->detail, strerror(ECONNRESET)) ||
               strstr(transfer->detail, strerror(EPIPE)) ||
               strstr(transfer->detail, "SSL_ERROR_SYSCALL") ||
               strstr(transfer->detail, "unexpected eof");
    default:
        return false;
    }
}

static void describe_unreachable(const struct http_transfer *transfer, CURLcode code,
                                 const char *detail, struct error *error)
{
    const struct connection *connection = transfer->http->connection;
    int system_error = (int)read_number(transfer, CURLINFO_OS_ERRNO);
    long tunnel_status = read_number(transfer, CURLINFO_HTTP_CONNECTCODE);
    if (tunnel_status >= 300) {
        error_write(error, "the proxy answered with HTTP %ld", tunnel_status);
    } else if (code == CURLE_COULDNT_CONNECT && system_error) {
        error_write(error, "%s", strerror(system_error));
    } else if (code == CURLE_PEER_FAILED_VERIFICATION) {
        error_write(error, "its certificate does not pass against %s (%s)",
                    connection->authority ? "the configured certificate-authority"
                                          : "the system's authorities",
                    detail);
    } else if (code == CURLE_SSL_CERTPROBLEM) {
        error_write(error, "the client certificate or its key is unusable (%s)", detail);
    } else {
        error_write(error, "%s", detail);
    }
    error_prepend(error, "cannot connect to %s%s%s", connection->server,
                  connection->proxy ? " through the proxy " : "",
                  connection->proxy ? connection->proxy->host_port : "");
}

static enum http_outcome judge_failure(struct http_transfer *transfer, CURLcode code)
{
    struct http_request *request = transfer->request;
    const char *server = transfer->http->connection->server;
    const char *detail = text_or(transfer->detail, curl_easy_strerror(code));
    bool was_reset = is_reset(transfer, code);
    if (was_reset && !transfer->answer.delivered &&
        retry(transfer, RESET_RETRY_LIMIT, (int64_t)FIRST_RESET_PAUSE_MS << transfer->retries)) {
        return HTTP_TRY_AGAIN;
    }
    request->failed = true;
    if (was_reset) {
        request->interrupted = transfer->answer.delivered;
        error_write(&request->error, "the connection to %s broke: %s", server, detail);
        return transfer->http->retries_are_futile && !request->interrupted ? HTTP_UNREACHABLE
                                                                           : HTTP_FINISHED;
    }
    if (transfer->answer.begun) {
        error_write(&request->error, "the reply from %s is unreadable: %s", server, detail);
    } else if (code == CURLE_URL_MALFORMAT) {
        error_write(&request->error, "not a valid URL: %s%s", server, request->path);
    } else {
        describe_unreachable(transfer, code, detail, &request->error);
        return HTTP_UNREACHABLE;
    }
    return HTTP_FINISHED;
}

enum http_outcome http_outcome_judge(struct http_transfer *transfer, CURLcode code)
{
    if (transfer->answer.refused) {
        transfer->request->failed = true;
        return HTTP_FINISHED;
    }
    if (code == CURLE_OK && !transfer->answer.begun) {
        code = CURLE_PARTIAL_FILE; /* libcurl accepts a close in the middle of the headers */
    }
    return code == CURLE_OK ? judge_answer(transfer) : judge_failure(transfer, code);
}
