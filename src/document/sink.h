/* What the JSON and YAML readers share: where their values go, and the limits on them. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* The API server takes no request over 3 MiB, and the deepest CRDs nest about 60 levels. */
enum {
    LIMIT_DEPTH = 256,
    LIMIT_VALUES = 500000,
    LIMIT_MEBIBYTES = 64,
    LIMIT_BYTES = LIMIT_MEBIBYTES << 20,
};

/* Values are lent for the call. */
struct sink {
    void *context;
    /* Optional. Takes the elements of a document's `items` array, which then stays empty.
     * `envelope` is as much of the document as has been read. */
    bool (*item)(void *context, json_t *item, json_t *envelope, long line, struct error *error);
    bool (*document)(void *context, json_t *document, long line, struct error *error);
    const char *const *unwanted;
    bool first_document_only;
    long failed_line; /* Set by whoever fails, reader or callback. */
};

/* How much is being held in memory. */
struct extent {
    size_t values, bytes;
};

#define sink_fail(sink, line, ...) ((sink)->failed_line = (line), error_set(__VA_ARGS__))

bool sink_is_unwanted(const struct sink *sink, const char *name, size_t length);

/* Whether a member of a document with this name goes to `item`, if it is an array. */
bool sink_takes_items(const struct sink *sink, const char *name, size_t length);

/* These set the error and give false. */
bool sink_refuse_depth(struct sink *sink, long line, struct error *error);
bool sink_refuse_size(struct sink *sink, long line, struct error *error);
bool sink_refuse_second_items(struct sink *sink, long line, struct error *error);

/* Adds to the extent, and tells whether it is still within the limits for one object. */
static inline bool extent_grow(struct extent *extent, struct extent more)
{
    extent->values += more.values;
    extent->bytes += more.bytes;
    return extent->values <= LIMIT_VALUES && extent->bytes <= LIMIT_BYTES;
}
