/* The promises of http.h, against a scripted server on loopback. The test's own thread plays the
 * server between polls, so that every order of events is certain. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"
#include "client/http.h"
#include "unit.h"

#define HEAD(status, fields) "HTTP/1.1 " status " X\r\nConnection: close\r\n" fields "\r\n"
#define OK HEAD("200", "") "fine"

static struct bench {
    struct arena arena;
    int listener;
    struct connection connection;
    struct http *http;
    struct buffer received, streamed, warnings;
    int done;
} bench;

static void note_warning(void *context, const char *text)
{
    buffer_printf(context, "<%s>", text);
}

static int set_up(void **state)
{
    (void)state;
    bench = (struct bench){.listener = socket(AF_INET, SOCK_STREAM, 0)};
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    if (bind(bench.listener, (struct sockaddr *)&address, size) || listen(bench.listener, 64) ||
        getsockname(bench.listener, (struct sockaddr *)&address, &size)) {
        return -1;
    }
    fcntl(bench.listener, F_SETFL, O_NONBLOCK);
    struct error error;
    bench.connection.server =
        arena_printf(&bench.arena, "http://127.0.0.1:%d", ntohs(address.sin_port));
    address_parse(&bench.arena, bench.connection.server, &bench.connection.address, &error);
    struct http_options options = {.context = &bench.warnings, .on_warning = note_warning};
    bench.http = http_open(&bench.connection, &options, &error);
    return bench.http ? 0 : -1;
}

static int tear_down(void **state)
{
    (void)state;
    http_close(bench.http);
    close(bench.listener);
    buffer_free(&bench.received);
    buffer_free(&bench.streamed);
    buffer_free(&bench.warnings);
    arena_free(&bench.arena);
    return 0;
}

/* Polls until a whole request has come, and gives its socket. The text is in `received`. */
static int take_request(void)
{
    int peer = -1;
    buffer_truncate(&bench.received, 0);
    while (!strstr(buffer_text(&bench.received), "\r\n\r\n")) {
        peer = peer < 0 ? accept(bench.listener, NULL, NULL) : peer;
        char chunk[4096];
        ssize_t length = peer < 0 ? 0 : recv(peer, chunk, sizeof chunk, MSG_DONTWAIT);
        if (length > 0) {
            buffer_append(&bench.received, chunk, (size_t)length);
        } else {
            http_poll(bench.http, 1, -1);
        }
    }
    return peer;
}

static void say(int peer, const char *text)
{
    assert_int_equal(write(peer, text, strlen(text)), strlen(text));
}

static void serve(const char *reply)
{
    int peer = take_request();
    say(peer, reply);
    close(peer);
}

static void count_done(struct http_request *request)
{
    bench.done++;
    buffer_free(&request->reply);
}

static bool keep_data(struct http_request *request, const char *bytes, size_t length)
{
    (void)request;
    buffer_append(&bench.streamed, bytes, length);
    return true;
}

static struct http_request *start(struct http_request settings)
{
    struct http_request *request = ARENA_CLONE(&bench.arena, &settings);
    request->path = text_or(request->path, "/");
    request->on_done = request->on_done ? request->on_done : count_done;
    http_start(bench.http, request);
    return request;
}

static void assert_holds(const char *text, const char *part)
{
    if (!strstr(text, part)) {
        fail_msg("expected \"%s\" in: %s", part, text);
    }
}

static void assert_nothing_more_was_sent(void)
{
    for (int round = 0; round < 5; round++) {
        http_poll(bench.http, 1, -1);
    }
    assert_int_equal(accept(bench.listener, NULL, NULL), -1);
}

#define BUSY(status) HEAD(status, "Retry-After: 0\r\n") "busy"
#define MOVED(location) HEAD("307", "Location: " location "\r\n")

TEST(each_run_of_replies_has_its_outcome)
{
    const struct {
        struct http_request request;
        const char *replies[4];
        const char *expected; /* "STATUS STREAMED", or part of the failure */
    } examples[] = {
        {{0}, {BUSY("429"), BUSY("503"), OK}, "200 fine."},
        {{0}, {HEAD("503", "") "down"}, "503 ."},
        {{0}, {BUSY("403")}, "403 ."},
        {{0}, {HEAD("401", "")}, "401 ."},
        {{0}, {HEAD("429", "Retry-After: 3600\r\n")}, "429 ."},
        {{0}, {HEAD("429", "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT\r\n")}, "429 ."},
        {{.no_retries = true}, {BUSY("429"), BUSY("503")}, "503 ."},
        {{0}, {"", "HTTP/1.1 200 OK\r\nCont", OK}, "200 fine."},
        {{0}, {HEAD("200", "Content-Length: 9\r\n") "half"}, "interrupted: the connection to"},
        {{0},
         {HEAD("200", "Content-Encoding: gzip\r\n") "not gzip at all"},
         "failed: the reply from"},
        {{0}, {MOVED("/elsewhere?a=b"), OK}, "200 fine."},
        {{0}, {MOVED("http://127.0.0.1:1/in?code=x")}, "redirects to http://127.0.0.1:1/in; cred"},
        {{.method = HTTP_DRY_RUN_POST},
         {MOVED("/real")},
         "might not treat the request as a dry run"},
        {{.method = HTTP_DRY_RUN_POST, .path = "/pods#"}, {NULL}, "failed: not an escaped path"},
        {{.path = "/a b"}, {NULL}, "failed: not a valid URL"},
        {{.accept = "a\r\nX: y"}, {NULL}, "Accept header holds a line break"},
    };
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        buffer_truncate(&bench.streamed, 0);
        struct http_request *request = start(examples[index].request);
        request->on_data = keep_data;
        for (const char *const *reply = examples[index].replies; *reply; reply++) {
            serve(*reply);
        }
        http_run(bench.http);
        assert_holds(request->failed ? arena_printf(&bench.arena, "%s: %s",
                                                    request->interrupted ? "interrupted" : "failed",
                                                    request->error.message)
                                     : arena_printf(&bench.arena, "%ld %s.", request->status,
                                                    buffer_text(&bench.streamed)),
                     examples[index].expected);
        assert_int_equal(bench.done, index + 1);
    }
}

TEST(a_buffered_reply_holds_only_the_last_try)
{
    struct http_request request = {.path = "/"};
    http_start(bench.http, &request);
    serve(HEAD("200", "Content-Length: 9\r\n") "half");
    serve(HEAD("200", "Content-Type: text/plain\r\n") "whole");
    http_run(bench.http);
    assert_string_equal(request.content_type, "text/plain");
    assert_string_equal(buffer_finish(&request.reply, &bench.arena), "whole");
}

TEST(writes_are_always_dry_runs)
{
    start((struct http_request){.method = HTTP_DRY_RUN_POST, .path = "/pods", .body = "{}"});
    serve(OK);
    assert_holds(bench.received.bytes, "POST /pods?dryRun=All HTTP");
    start((struct http_request){
        .method = HTTP_DRY_RUN_PATCH, .path = "/p?a=b", .body = "{}", .body_type = "x/y"});
    serve(OK);
    assert_holds(bench.received.bytes, "PATCH /p?a=b&dryRun=All HTTP");
    assert_holds(bench.received.bytes, "Content-Type: x/y\r\n");
}

TEST(sixteen_run_at_once_and_the_rest_wait_in_order)
{
    for (int number = 0; number < 40; number++) {
        start((struct http_request){.path = arena_printf(&bench.arena, "/%d", number)});
    }
    start((struct http_request){.endless = true});
    int held[16 + 1];
    int watch = -1;
    for (size_t index = 0; index < COUNT_OF(held); index++) {
        held[index] = take_request();
        watch = text_after(bench.received.bytes, "GET / ") ? (int)index : watch;
    }
    assert_true(watch >= 0);
    assert_nothing_more_was_sent();
    say(held[watch == 0], HEAD("200", "Content-Length: 0\r\n"));
    for (int number = 16; number < 40; number++) {
        serve(OK);
        assert_holds(bench.received.bytes, arena_printf(&bench.arena, "GET /%d ", number));
    }
    for (size_t index = 0; index < COUNT_OF(held); index++) {
        close(held[index]);
    }
}

static bool cancel_both(struct http_request *request, const char *bytes, size_t length)
{
    http_cancel(bench.http, request->context);
    http_cancel(bench.http, request);
    return keep_data(request, bytes, length);
}

TEST(a_cancelled_request_gets_no_further_call)
{
    struct http_request *first = start((struct http_request){.on_data = cancel_both});
    int first_peer = take_request();
    first->context = start((struct http_request){.on_data = keep_data});
    int second_peer = take_request();
    http_cancel(bench.http, start((struct http_request){0}));
    say(first_peer, OK);
    http_run(bench.http);
    assert_string_equal(buffer_text(&bench.streamed), "fine");
    assert_int_equal(bench.done, 0);
    assert_nothing_more_was_sent();
    close(first_peer);
    close(second_peer);
}

static void start_many(size_t count)
{
    while (count--) {
        start((struct http_request){0});
    }
}

TEST(a_silent_server_fails_the_whole_queue_in_one_wait)
{
    bench.connection.has_timeout = true;
    bench.connection.timeout_ms = 200;
    start_many(5000);
    struct http_request *last = start((struct http_request){0});
    http_run(bench.http);
    assert_int_equal(bench.done, 5001);
    assert_holds(last->error.message, "timed out");
    int connections = 0;
    for (int peer; (peer = accept(bench.listener, NULL, NULL)) >= 0; connections++) {
        close(peer);
    }
    assert_in_range(connections, 0, 16);
}

TEST(a_server_that_stays_busy_is_not_retried_by_the_whole_queue)
{
    start_many(100);
    /* Ten retries for each of the first sixteen at most, and then one try for each request. */
    int tries = 0;
    while (bench.done < 100) {
        http_poll(bench.http, 1, -1);
        int peer = accept(bench.listener, NULL, NULL);
        if (peer >= 0) {
            char request[4096];
            while (recv(peer, request, sizeof request, MSG_DONTWAIT) <= 0) {
                http_poll(bench.http, 1, -1);
            }
            say(peer, BUSY("429"));
            close(peer);
            tries++;
        }
    }
    assert_in_range(tries, 110, 100 + 16 * 10);
}

TEST(a_quiet_watch_outlives_the_timeout)
{
    struct http_request *watch =
        start((struct http_request){.endless = true, .on_data = keep_data});
    int peer = take_request();
    say(peer, HEAD("200", "") "a");
    while (!bench.streamed.length) {
        http_poll(bench.http, 100, -1);
    }
    bench.connection.has_timeout = true;
    bench.connection.timeout_ms = 1;
    http_poll(bench.http, 20, -1);
    http_poll(bench.http, 20, -1);
    say(peer, "b");
    close(peer);
    while (watch->transfer) {
        http_poll(bench.http, 100, -1);
    }
    assert_false(watch->failed);
    assert_string_equal(buffer_text(&bench.streamed), "ab");
}

TEST(warnings_and_the_date_are_read_from_headers)
{
    start((struct http_request){0});
    serve(HEAD("200",
               "Warning: 299 - \"a, \\\"b\\\"\" \"date\", 110 cache \"stale\", 299 - \"c\"\r\n"
               "warning: 299 - \"c\", 299 - \"unfinished\\\r\n"
               "Date: Thu, 01 Jan 2004 00:00:00 GMT\r\n"));
    http_run(bench.http);
    assert_string_equal(buffer_text(&bench.warnings), "<a, \"b\"><c>");
    assert_int_equal(http_server_time(bench.http) / 86400, 12418);
}

#define BENCH_TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    signal(SIGPIPE, SIG_IGN);
    alarm(300); /* A request that never comes would otherwise be awaited for ever. */
    http_initialize();
    const struct CMUnitTest tests[] = {
        BENCH_TEST(each_run_of_replies_has_its_outcome),
        BENCH_TEST(a_buffered_reply_holds_only_the_last_try),
        BENCH_TEST(writes_are_always_dry_runs),
        BENCH_TEST(sixteen_run_at_once_and_the_rest_wait_in_order),
        BENCH_TEST(a_cancelled_request_gets_no_further_call),
        BENCH_TEST(a_silent_server_fails_the_whole_queue_in_one_wait),
        BENCH_TEST(a_server_that_stays_busy_is_not_retried_by_the_whole_queue),
        BENCH_TEST(a_quiet_watch_outlives_the_timeout),
        BENCH_TEST(warnings_and_the_date_are_read_from_headers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
