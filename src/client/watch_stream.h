/* Splits the body of a watch into events while its bytes arrive: protobuf messages, each after its
 * length, or lines of JSON. */
#pragma once

#include "api/object.h"
#include "base/buffer.h"

enum change {
    CHANGE_PUT,
    CHANGE_REMOVE,
    CHANGE_BOOKMARK, /* the object has nothing but a version */
};

/* Set the members before `pending` and zero the rest. */
struct watch_stream {
    const struct resource *resource;
    bool whole, protobuf;
    /* The object and `scratch` last for the call. */
    void (*on_change)(void *context, enum change change, struct arena *scratch,
                      struct object *object);
    void *context;

    struct buffer pending;
    struct arena scratch;
};

/* Fails on a damaged event, and on the server's ERROR event. Either way, changes may be missed. */
bool watch_stream_feed(struct watch_stream *stream, const char *bytes, size_t length,
                       struct error *error);
void watch_stream_free(struct watch_stream *stream);
