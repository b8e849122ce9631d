#include "tui/worker.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/moment.h"
#include "base/text.h"

enum {
    SLICE_MS = 10,      /* of audits, between looks at the network and the orders */
    NEWS_EVERY_MS = 80, /* unless the user is waiting for it */
    LONGEST_WAIT_MS = 1000,
    SETTLING_MS = 100, /* audits that are due this soon after the last list are part of loading */
    EXPLANATION_AGES_MS = 10000,
    PATIENCE_NS = 300000000,
    STACK_BYTES = 8 << 20, /* as on the main thread; macOS gives others a sixteenth */
};

struct worker {
    pthread_t thread;
    struct bell bell;
    const struct bell *listener;

    /* The worker's own. */
    struct rounds rounds;
    struct arena focus_arena;
    struct focus focus;
    int64_t loading_at, rung_at;
    bool has_news;

    /* Shared, under the lock. */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct arena orders_arena;
    struct orders orders;
    struct map outbox;
    struct news news;
    bool terminal_lent, stopping, stopped;
};

static void ring(struct worker *worker)
{
    bell_ring(worker->listener);
    worker->rung_at = steady_milliseconds();
    worker->has_news = false;
}

static bool looks_the_same(const struct mirror_status *left, const struct mirror_status *right)
{
    return left->state == right->state && left->reach == right->reach &&
           left->lists_done == right->lists_done && left->objects == right->objects &&
           text_equal(left->problem.message, right->problem.message);
}

/* `due` is that of the next audit. */
static void publish_status(struct worker *worker, int64_t due)
{
    struct mirror_status status = mirror_status(&worker->rounds.mirror);
    int64_t now = steady_milliseconds();
    worker->loading_at = status.state == MIRROR_LOADING ? now : worker->loading_at;
    bool settling = status.state != MIRROR_STALE && status.state != MIRROR_LOADING &&
                    due < worker->loading_at + SETTLING_MS;
    pthread_mutex_lock(&worker->lock);
    if (!settling && !looks_the_same(&worker->news.status, &status)) {
        /* Only progress can wait. */
        worker->rung_at = worker->news.status.state == status.state ? worker->rung_at : 0;
        worker->news.status = status;
        worker->has_news = true;
    }
    pthread_mutex_unlock(&worker->lock);
    if (worker->has_news && now >= worker->rung_at + NEWS_EVERY_MS) {
        ring(worker);
    }
}

static void assess(struct worker *worker, const char *namespace)
{
    int64_t started = steady_milliseconds();
    struct standing *standing = standing_make(&worker->rounds, namespace, &worker->focus);
    rounds_rest(&worker->rounds, namespace, steady_milliseconds() - started);
    if (text_is_set(standing->explanations) && worker->rounds.mirror.source->http) {
        rounds_request(&worker->rounds, namespace, EXPLANATION_AGES_MS);
    }
    pthread_mutex_lock(&worker->lock);
    standings_put(&worker->outbox, standing);
    pthread_mutex_unlock(&worker->lock);
    worker->has_news = true;
}

/* False when it is time to stop. */
static bool follow_orders(struct worker *worker)
{
    bell_silence(&worker->bell);
    pthread_mutex_lock(&worker->lock);
    struct orders orders = worker->orders;
    bool stopping = worker->stopping;
    bool moved = !focus_equal(&worker->focus, &orders.focus);
    if (moved) {
        arena_reset(&worker->focus_arena);
        worker->focus = focus_copy(&worker->focus_arena, &orders.focus);
    }
    worker->orders.reread = false;
    pthread_mutex_unlock(&worker->lock);
    if (orders.widen) {
        mirror_widen(&worker->rounds.mirror);
    }
    if (orders.reread) {
        mirror_reread(&worker->rounds.mirror);
    }
    if (moved && worker->focus.namespace && !stopping) {
        assess(worker, worker->focus.namespace);
        ring(worker);
    }
    return !stopping;
}

static void work(struct worker *worker)
{
    int64_t slice_end = steady_milliseconds() + SLICE_MS;
    int64_t due;
    const char *namespace;
    while ((namespace = rounds_next(&worker->rounds, &due)) && steady_milliseconds() < slice_end) {
        assess(worker, namespace);
    }
    publish_status(worker, due);
    int64_t wait = due - steady_milliseconds();
    int64_t longest = worker->has_news ? NEWS_EVERY_MS / 2 : LONGEST_WAIT_MS;
    wait = wait < longest ? wait : longest;
    mirror_poll(&worker->rounds.mirror, wait > 0 ? (int)wait : 0, worker->bell.heard);
}

static void *run(void *context)
{
    struct worker *worker = context;
    struct error error = {""};
    bool opened = rounds_open(&worker->rounds, &error);
    worker->loading_at = steady_milliseconds();
    while (opened && follow_orders(worker)) {
        work(worker);
    }
    pthread_mutex_lock(&worker->lock);
    worker->news.failed = !opened;
    worker->news.error = error;
    worker->stopped = true;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
    ring(worker);
    return NULL;
}

static void on_tick(void *worker)
{
    publish_status(worker, 0);
}

static void on_remark(void *context, const char *text)
{
    (void)context;
    struct arena scratch = {0};
    fprintf(stderr, "%s\n", text_printable(&scratch, text));
    arena_free(&scratch);
}

static void on_prompt(void *context, bool starting)
{
    struct worker *worker = context;
    pthread_mutex_lock(&worker->lock);
    worker->news.wants_terminal = starting;
    worker->terminal_lent = false;
    ring(worker);
    while (starting && !worker->terminal_lent) {
        pthread_cond_wait(&worker->changed, &worker->lock);
    }
    pthread_mutex_unlock(&worker->lock);
}

static void worker_free(struct worker *worker)
{
    rounds_free(&worker->rounds);
    standings_free(&worker->outbox);
    arena_free(&worker->focus_arena);
    arena_free(&worker->orders_arena);
    bell_close(&worker->bell);
    pthread_cond_destroy(&worker->changed);
    pthread_mutex_destroy(&worker->lock);
    free(worker);
}

struct worker *worker_start(struct source *source, const struct selection *selection,
                            const struct bell *bell, struct error *error)
{
    struct bell own;
    if (!bell_open(&own, error)) {
        return NULL;
    }
    struct worker *worker = memory_resize(NULL, sizeof *worker);
    *worker = (struct worker){.bell = own,
                              .listener = bell,
                              .rounds.mirror = {.source = source, .selection = *selection}};
    pthread_mutex_init(&worker->lock, NULL);
    pthread_cond_init(&worker->changed, NULL);
    if (source->http) {
        http_redirect(source->http, (struct http_options){.context = worker,
                                                          .on_log = on_remark,
                                                          .on_warning = on_remark,
                                                          .on_tick = on_tick,
                                                          .on_prompt = on_prompt});
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    int problem = pthread_create(&worker->thread, &attributes, run, worker);
    pthread_attr_destroy(&attributes);
    if (problem) {
        error_write(error, "cannot start a thread: %s", strerror(problem));
        worker_free(worker);
        return NULL;
    }
    return worker;
}

void worker_order(struct worker *worker, const struct orders *orders)
{
    pthread_mutex_lock(&worker->lock);
    struct orders *standing = &worker->orders;
    if (!focus_equal(&standing->focus, &orders->focus) || orders->reread ||
        orders->widen != standing->widen) {
        arena_reset(&worker->orders_arena);
        *standing = (struct orders){focus_copy(&worker->orders_arena, &orders->focus),
                                    orders->widen, standing->reread || orders->reread};
        bell_ring(&worker->bell);
    }
    pthread_mutex_unlock(&worker->lock);
}

struct news worker_collect(struct worker *worker, struct map *standings)
{
    pthread_mutex_lock(&worker->lock);
    struct news news = worker->news;
    struct map fresh = worker->outbox;
    worker->outbox = (struct map){0};
    pthread_mutex_unlock(&worker->lock);
    MAP_EACH (entry, &fresh) {
        standings_put(standings, entry->value);
    }
    map_free(&fresh);
    return news;
}

void worker_lend_terminal(struct worker *worker)
{
    pthread_mutex_lock(&worker->lock);
    worker->terminal_lent = true;
    pthread_cond_broadcast(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

bool worker_stop(struct worker *worker)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + PATIENCE_NS) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + PATIENCE_NS) % 1000000000;
    pthread_mutex_lock(&worker->lock);
    worker->stopping = true;
    bell_ring(&worker->bell);
    while (!worker->stopped &&
           pthread_cond_timedwait(&worker->changed, &worker->lock, &deadline) == 0) {
    }
    bool stopped = worker->stopped;
    pthread_mutex_unlock(&worker->lock);
    if (stopped) {
        pthread_join(worker->thread, NULL);
        worker_free(worker);
    }
    return stopped;
}
