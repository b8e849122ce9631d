#include "source/feed.h"

#include "base/moment.h"
#include "base/text.h"

enum {
    FIRST_PAUSE_MS = 250,
    LONGEST_PAUSE_MS = 3000,
    /* A server that is starting denies what it will soon allow, so denials are tried again too. */
    LONGEST_DENIED_PAUSE_MS = 300000,
    SHORTEST_WATCH_MS = 1000,
    CATCH_UP_MS = 250, /* a new watch first sends what was missed, or says that it cannot */
    SHORTEST_POLL_MS = 2000,
    POLL_REST_FACTOR = 10, /* so that polling takes a tenth of the time at most */
};

static int64_t larger(int64_t left, int64_t right)
{
    return left > right ? left : right;
}

static void back_off(struct feed *feed, int64_t longest)
{
    feed->pause = larger(feed->pause * 2, FIRST_PAUSE_MS);
    feed->pause = feed->pause < longest ? feed->pause : longest;
    feed->due = steady_milliseconds() + feed->pause;
}

static void forget_seen(struct feed *feed)
{
    arena_free(&feed->seen_arena);
    feed->seen = (struct map){0};
}

static void note_seen(struct feed *feed, const ObjectMeta *metadata)
{
    struct arena *arena = &feed->seen_arena;
    struct map *names = map_get(&feed->seen, metadata->namespace_);
    if (!names) {
        names = ARENA_NEW(arena, struct map);
        map_put(arena, &feed->seen, arena_strdup(arena, metadata->namespace_), names);
    }
    map_put(arena, names, arena_strdup(arena, metadata->name), feed);
}

/* A list goes over what is there, so that the store is never half empty. */
static void on_item(struct listing *listing, struct arena *scratch, struct object *object)
{
    struct feed *feed = listing->context;
    const ObjectMeta *metadata = object->metadata;
    const struct object *known =
        store_get(&feed->source->cluster.store, scratch, feed->resource->name, metadata->namespace_,
                  metadata->name);
    note_seen(feed, metadata);
    if (!known || !text_is_set(metadata->resource_version) ||
        !text_equal(known->metadata->resource_version, metadata->resource_version)) {
        source_keep(feed->source, scratch, object);
        feed->on_change(feed->context, object);
    }
}

static void on_discard(struct listing *listing)
{
    forget_seen(listing->context);
}

static void remove_unseen(struct feed *feed)
{
    struct store *store = &feed->source->cluster.store;
    const char *resource = feed->resource->name;
    struct strings namespaces = feed->namespace
                                    ? (struct strings){&feed->namespace, 1, 1}
                                    : store_namespaces(store, &feed->seen_arena, resource);
    LIST_EACH (namespace, namespaces) {
        const struct map *names = map_get(&feed->seen, *namespace);
        if (store_count(store, resource, *namespace) == (names ? names->count : 0)) {
            continue;
        }
        struct arena scratch = {0};
        struct objects objects = store_list(store, &scratch, resource, *namespace);
        LIST_EACH (object, objects) {
            if (!names || !map_get(names, object->metadata->name)) {
                store_remove(store, object);
                feed->on_change(feed->context, object);
            }
        }
        arena_free(&scratch);
    }
}

static void record_coverage(struct feed *feed, const struct gap *gap)
{
    struct store *store = &feed->source->cluster.store;
    const struct gap *before = store_gap(store, feed->resource->name, feed->namespace);
    if (gap && feed->filled) {
        store_clear(store, feed->resource->name, feed->namespace);
    }
    if (!feed->tried || (gap && before ? gap->kind != before->kind : gap != before)) {
        store_cover(store, feed->resource->name, feed->namespace, gap);
        feed->on_change(feed->context, NULL);
    }
    feed->filled = !gap;
}

static void on_listed(struct listing *listing)
{
    struct feed *feed = listing->context;
    const struct gap *gap = listing->gap;
    bool denied = gap && (gap->kind == GAP_FORBIDDEN || gap->kind == GAP_NOT_FOUND);
    if (!gap) {
        remove_unseen(feed);
        feed->known_until = feed->started_at;
        feed->listing_took = steady_milliseconds() - feed->started_at;
    } else {
        back_off(feed, denied ? LONGEST_DENIED_PAUSE_MS : LONGEST_PAUSE_MS);
    }
    /* Rows can be unchecked, but without its quotas a namespace would only seem to have none. */
    bool stale = gap && feed->filled && (!denied || resource_is(feed->resource, QUOTAS));
    if (stale) {
        error_write(&feed->problem, "%s",
                    denied ? gap_describe(&feed->seen_arena, gap, QUOTAS) : gap->detail);
    } else {
        feed->problem.message[0] = '\0';
        record_coverage(feed, gap);
    }
    forget_seen(feed);
    feed->tried = true;
    feed->refused = gap && !stale && gap->kind == GAP_FORBIDDEN;
    feed->phase = gap ? FEED_TO_LIST : FEED_TO_WATCH;
}

static void on_change(struct watch *watch, enum change change, struct arena *scratch,
                      struct object *object)
{
    struct feed *feed = watch->context;
    if (change == CHANGE_REMOVE) {
        store_remove(&feed->source->cluster.store, object);
    } else {
        source_keep(feed->source, scratch, object);
    }
    feed->on_change(feed->context, object);
}

static void on_end(struct watch *watch, enum watch_ending ending, const char *problem)
{
    struct feed *feed = watch->context;
    feed->phase = ending <= WATCH_CUT_OFF ? FEED_TO_WATCH : FEED_TO_LIST;
    feed->polling = ending == WATCH_REFUSED;
    error_write(&feed->problem, "%s", ending == WATCH_CUT_OFF ? problem : "");
    if (ending == WATCH_TIMED_OUT) {
        feed->due = feed->started_at + SHORTEST_WATCH_MS;
        feed->known_until = larger(feed->known_until, feed->started_at);
    } else if (ending == WATCH_REFUSED) {
        feed->due =
            steady_milliseconds() + larger(SHORTEST_POLL_MS, feed->listing_took * POLL_REST_FACTOR);
    } else {
        back_off(feed, LONGEST_PAUSE_MS);
    }
}

static void start_list(struct feed *feed)
{
    feed_free(feed);
    feed->listing = source_listing(feed->source, feed->resource, feed->namespace, true);
    feed->listing.at_version = NULL;
    feed->listing.context = feed;
    feed->listing.on_item = on_item;
    feed->listing.on_discard = on_discard;
    feed->listing.on_done = on_listed;
    feed->watch = (struct watch){&feed->listing, feed, on_change, .on_end = on_end};
    feed->phase = FEED_LISTING;
    listing_start(feed->source->http, &feed->listing);
}

static void note_open_watch(struct feed *feed, int64_t now)
{
    feed->opened_at = feed->opened_at ? feed->opened_at : now;
    feed->polling = false;
    feed->problem.message[0] = '\0';
    if (now >= feed->opened_at + CATCH_UP_MS) {
        feed->known_until = now;
        feed->pause = 0;
    }
}

void feed_advance(struct feed *feed, int64_t now)
{
    if (feed->phase == FEED_WATCHING && watch_is_open(&feed->watch)) {
        note_open_watch(feed, now);
    }
    if (feed_due(feed) > now) {
        return;
    }
    feed->started_at = now;
    feed->opened_at = 0;
    if (feed->phase == FEED_TO_LIST) {
        start_list(feed);
    } else {
        feed->phase = FEED_WATCHING;
        watch_start(&feed->watch);
    }
}

int64_t feed_due(const struct feed *feed)
{
    return feed->phase == FEED_TO_LIST || feed->phase == FEED_TO_WATCH ? feed->due : INT64_MAX;
}

void feed_reread(struct feed *feed)
{
    if (feed->phase != FEED_LISTING) {
        feed_free(feed);
        feed->phase = FEED_TO_LIST;
        feed->polling = false;
        feed->due = feed->pause = 0;
    }
}

void feed_free(struct feed *feed)
{
    if (feed->watch.listing) {
        watch_free(&feed->watch);
    }
    listing_free(&feed->listing);
    forget_seen(feed);
}
