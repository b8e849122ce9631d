/* Watching the objects of a finished listing, one request at a time. The caller decides when to
 * resume, and when to list again. */
#pragma once

#include "client/list.h"
#include "client/watch_stream.h"

enum watch_ending {
    WATCH_TIMED_OUT, /* as it was asked to; it can be resumed */
    WATCH_CUT_OFF,   /* the server is out of reach for now; it can be resumed */
    WATCH_EXPIRED,   /* changes may have been missed, so only a new list will do */
    WATCH_REFUSED,
};

/* The caller fills in the first part, zeroes the rest, and keeps it in place until it is freed. */
struct watch {
    const struct listing *listing;
    void *context;
    /* For all changes but bookmarks. The object and `scratch` last for the call. */
    void (*on_change)(struct watch *watch, enum change change, struct arena *scratch,
                      struct object *object);
    /* `problem` lasts for the call. */
    void (*on_end)(struct watch *watch, enum watch_ending ending, const char *problem);

    struct http_request request;
    struct watch_stream stream;
    struct buffer version; /* of the last event */
    bool expired;
    struct arena arena;
};

/* Starts after the last event that was seen, or else where the listing ended. */
void watch_start(struct watch *watch);

/* Whether the server has accepted the present request. */
bool watch_is_open(const struct watch *watch);

/* Cancels it if need be, and forgets how far it got. It may then be started again. */
void watch_free(struct watch *watch);
