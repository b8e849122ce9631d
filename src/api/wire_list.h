/* Splits a protobuf list into its items while its bytes arrive. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Set the first three members and zero the rest. Bytes are lent for the call. */
struct wire_list {
    bool (*on_metadata)(void *context, const void *bytes, size_t size, struct error *error);
    bool (*on_item)(void *context, const void *bytes, size_t size, struct error *error);
    void *context;

    struct buffer pending;
    enum {
        WIRE_AT_START,
        WIRE_BEFORE_LIST,
        WIRE_IN_LIST,
        WIRE_AFTER_LIST,
    } place;
    size_t list_left; /* bytes */
};

bool wire_list_feed(struct wire_list *list, const char *bytes, size_t length, struct error *error);

/* Fails unless the whole list has arrived. */
bool wire_list_finish(const struct wire_list *list, struct error *error);
void wire_list_free(struct wire_list *list);

/* The object in a whole protobuf body, or NULL. */
const void *wire_unwrap(struct arena *arena, const void *body, size_t length, size_t *size);
