/* Concurrent requests to one API server, with credentials, retries and timeouts. The only user of
 * libcurl. One `struct http` belongs to one thread. */
#pragma once

#include "base/buffer.h"
#include "config/connection.h"

struct http;

/* Nothing else can be sent: for the last two, http adds dryRun=All to the query itself. */
enum http_method {
    HTTP_GET,
    HTTP_DRY_RUN_POST,
    HTTP_DRY_RUN_PATCH,
};

/* The caller owns a request, and keeps it and its strings in place until it is done or cancelled.
 * It may be started again after that. */
struct http_request {
    enum http_method method;
    const char *path; /* from "/", with any query, already escaped */
    const char *accept;
    const char *body, *body_type;
    bool endless; /* a watch: silence is no fault, and it takes no place in the concurrency limit */
    bool
        no_retries; /* 5xx is an answer to report at once, as from an aggregated API that is down */
    void *context;

    /* Optional. Takes a 2xx body as it arrives, with `status` and `content_type` already set.
     * Returning false, with `error` set, fails the request. A request that breaks after the first
     * call is not retried but marked `interrupted`, since only the caller can take bytes back. */
    bool (*on_data)(struct http_request *request, const char *bytes, size_t length);
    /* Optional. Called once, from http_poll. It may free or restart the request. */
    void (*on_done)(struct http_request *request);

    bool failed;      /* no whole answer came, and `error` says why; an HTTP error is an answer */
    bool interrupted; /* failed in mid-body by a reset or truncation: worth starting over */
    long status;
    char content_type[160];
    struct buffer reply; /* the body, unless on_data took it; the caller frees it */
    struct error error;

    struct http_transfer *transfer; /* private */
};

struct http_options {
    int verbosity; /* from 1, each request is logged without credentials */
    void *context;
    /* All optional. Text is raw: the receiver makes it printable. */
    void (*on_log)(void *context, const char *line);
    void (*on_warning)(void *context, const char *text); /* once for each distinct Warning header */
    void (*on_tick)(void *context); /* at least five times a second in a wait */
    /* Around a credential plugin that is given the terminal. */
    void (*on_prompt)(void *context, bool starting);
};

/* Call once, before any thread starts. */
void http_initialize(void);

/* Gets the first credentials, which may run a plugin, but sends nothing. NULL is failure.
 * The connection must outlive the result. */
struct http *http_open(const struct connection *connection, const struct http_options *options,
                       struct error *error);

/* Replaces the callbacks and their context. The verbosity stays. */
void http_redirect(struct http *http, struct http_options options);

/* Unfinished requests are cancelled. */
void http_close(struct http *http);

/* Both may be called from any callback. A cancelled request gets no further call, and may be freed
 * at once, except from within its own on_data. Cancelling an idle request does nothing. */
void http_start(struct http *http, struct http_request *request);
void http_cancel(struct http *http, struct http_request *request);

/* Does the work that is ready, after waiting up to `timeout_ms` for some. It also returns when
 * `wake_fd`, unless that is -1, can be read. */
void http_poll(struct http *http, int timeout_ms, int wake_fd);

/* Polls once, unless no request is left but the endless ones. Tells whether it did. */
bool http_step(struct http *http);

/* Steps until no request is left. */
void http_run(struct http *http);

/* Steps until that request is done. The others make progress meanwhile. */
void http_await(struct http *http, const struct http_request *request);

/* The shortest time in which an answer has begun, in milliseconds; INT64_MAX before the first. */
int64_t http_round_trip(const struct http *http);

/* Seconds since 1970 by the server's clock: its last Date header, moved on by the time since. */
int64_t http_server_time(const struct http *http);
