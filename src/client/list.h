/* Listing a resource: in pages, as protobuf where that can be had, one item in memory at a time. */
#pragma once

#include "api/store.h"
#include "client/http.h"

/* The caller fills in the first part, zeroes the rest, and keeps it in place until it is done. */
struct listing {
    const struct resource *resource;
    const char *namespace; /* NULL for all */
    bool whole;            /* metadata is not enough */
    const char *field_selector, *label_selector;
    const char *at_version; /* a wish: if the server cannot go back to it, the present is read */
    bool uninitialized;     /* include such objects, on the servers that have them */
    void *context;

    /* The object and `scratch` last for the call. */
    void (*on_item)(struct listing *listing, struct arena *scratch, struct object *object);
    /* Every item so far must be forgotten, since the list starts over or has failed. */
    void (*on_discard)(struct listing *listing);
    void (*on_done)(struct listing *listing); /* optional; it may not free the listing */

    json_t *item_json; /* during on_item, the item as it came, unless that was protobuf */
    bool done;
    const struct gap *gap; /* NULL if every item was delivered */
    const char *version;   /* to watch from */

    struct http *http;
    struct arena arena;
    struct page *pages;
    int restarts;
};

void listing_start(struct http *http, struct listing *listing);

/* Cancels it if need be, and drops its results. It may then be started again. */
void listing_free(struct listing *listing);

/* What a watch of the same objects shares with the list. `partial` is the kind that stands for
 * metadata alone, and `query` holds NAME=VALUE, escaped. */
const char *listing_accept(struct arena *arena, const struct listing *listing, const char *partial);
const char *listing_path(struct arena *arena, const struct listing *listing, struct strings query);
