/* What the http_*.c files share.
 *   http.c           the queue and the poll loop
 *   http_send.c      one try of a request, as libcurl options
 *   http_receive.c   headers and bodies as they arrive
 *   http_outcome.c   whether an ended try is repeated, and what its failure is called
 *   http_login.c     when credentials are fetched again */
#pragma once

#include <curl/curl.h>
#include <sys/queue.h>

#include "base/map.h"
#include "client/http.h"
#include "config/credentials.h"

/* What the server has told us in the current try. */
struct http_answer {
    long retry_after; /* seconds, or -1 */
    bool begun;       /* the final headers are complete */
    bool delivered;   /* on_data has been called */
    bool refused;     /* we broke it off, and the request's error says why */
};

/* A request from http_start until its on_done, over all its tries. */
struct http_transfer {
    TAILQ_ENTRY(http_transfer) link;
    struct http_transfers *list;
    struct http *http;
    struct http_request *request; /* NULL once cancelled */
    bool endless;

    CURL *easy; /* NULL between tries */
    struct curl_slist *headers;
    char detail[CURL_ERROR_SIZE];
    struct http_answer answer;
    unsigned login_generation;

    char *location; /* the path and query of the last redirect */
    int retries, redirects;
    bool login_repeated;
    int64_t admitted_at, due_at, sent_at, heard_at;
};

TAILQ_HEAD(http_transfers, http_transfer);

struct http_login {
    struct arena arena;
    struct credentials credentials;
    unsigned generation; /* counts fetches, so that a late 401 is known to be about old ones */
    bool broken;         /* the last fetch failed, and `error` says why */
    struct error error;
    int64_t rest_until; /* no fetch before this */
    bool on_trial;      /* fetched after a 401; if the server accepts them, the rest is over */
};

struct http {
    const struct connection *connection;
    struct http_options options;
    struct arena arena;
    CURLM *multi;
    struct curl_slist *real_server; /* where to connect when the URL holds tls-server-name */

    /* Transfers move through these in order. An endless one skips `queued`. One that waits to be
     * tried again stays `admitted`, so that a server which asks for a pause gets one. */
    struct http_transfers queued, admitted, finished;
    size_t places_taken;
    struct http_login login;
    struct map warnings;

    /* Times named `_at` are on this clock, which leaves out long spells away from the network,
     * such as a login in a browser or a suspended process. They are not the server's silence. */
    int64_t clock, clock_read;
    int64_t heard_at, succeeded_at;
    int64_t round_trip;
    /* A transfer moved on, so libcurl gets another turn before we sleep: 7.88 can lose its note of
     * a stream whose bytes it has already taken off the socket. */
    bool stirred;
    bool retries_are_futile;
    int64_t date, date_read; /* the last Date header, and steady_milliseconds then */
};

enum http_outcome {
    HTTP_FINISHED,
    HTTP_TRY_AGAIN,   /* at `due_at` */
    HTTP_UNREACHABLE, /* failed, as every request that is yet to be sent would */
};

/* Makes `easy`. Failure leaves the reason in the request's error. */
bool http_send_prepare(struct http_transfer *transfer);
const char *http_send_method(const struct http_request *request);

/* Fails if a header could not carry the value. The error does not repeat it. */
bool http_send_check_header(const char *name, const char *value, struct error *error);

size_t http_receive_header(char *bytes, size_t size, size_t count, void *context);
size_t http_receive_body(char *bytes, size_t size, size_t count, void *context);

enum http_outcome http_outcome_judge(struct http_transfer *transfer, CURLcode code);

/* Fetches credentials if there are none yet, or they have expired. */
bool http_login_ensure(struct http *http, struct error *error);

/* Takes note of the status that a try was answered with. True if it is worth repeating, since
 * there are or will be other credentials. */
bool http_login_review(struct http_transfer *transfer, long status);
