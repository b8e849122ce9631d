/* Keeps one resource in a source's store up to date: it lists, watches from there, and recovers
 * from whatever ends either. What it has read stays in the store while the server is away. */
#pragma once

#include "client/watch.h"
#include "source/source.h"

/* Set the members before `phase` and zero the rest. It must stay in place until it is freed.
 * Times are those of steady_milliseconds. */
struct feed {
    struct source *source;
    const struct resource *resource;
    const char *namespace; /* NULL for all */
    void *context;
    /* An object came, changed or went. NULL says that any of them may have. */
    void (*on_change)(void *context, const struct object *object);

    enum {
        FEED_TO_LIST,
        FEED_LISTING,
        FEED_TO_WATCH,
        FEED_WATCHING,
    } phase;
    bool tried;           /* a list has ended, well or not */
    bool filled;          /* the store has a whole list */
    bool refused;         /* the last list was forbidden */
    bool polling;         /* the server will not let it watch, so it lists again and again */
    struct error problem; /* why that list is stale; empty if it is not */
    int64_t known_until;  /* the store had every change up to this moment */
    int64_t due;          /* of the next list or watch */
    int64_t started_at, opened_at, listing_took, pause;

    struct listing listing;
    struct watch watch;
    struct arena seen_arena;
    struct map seen; /* by the list under way: for each namespace, a map of names */
};

/* Starts what is due. Call it after each http_poll. */
void feed_advance(struct feed *feed, int64_t now);

/* When feed_advance next has something to start, or INT64_MAX. */
int64_t feed_due(const struct feed *feed);

/* Makes a new list due at once. */
void feed_reread(struct feed *feed);

/* Leaves its objects in the store. */
void feed_free(struct feed *feed);
