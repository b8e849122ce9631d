#include "api/wire_list.h"

#include <string.h>

#include "api/fields.h"

/* A body is MAGIC and then an Unknown message, whose `raw` field is the list. */
static const char MAGIC[] = "k8s";

enum {
    LENGTH_DELIMITED = 2,
    UNKNOWN_RAW = 2,
    LIST_METADATA = 1,
    LIST_ITEMS = 2,
    LONGEST_VARINT = 9,
    LARGEST_ITEM = 64 << 20,
};

enum step {
    STEP_DONE,
    STEP_NEEDS_BYTES,
    STEP_FAILED,
};

static enum step fail(struct error *error, const char *cause)
{
    error_write(error, "the reply is not a protobuf list: %s", cause);
    return STEP_FAILED;
}

static enum step read_varint(const uint8_t **at, const uint8_t *end, uint64_t *value,
                             struct error *error)
{
    *value = 0;
    for (int index = 0; index < LONGEST_VARINT; index++) {
        if (*at == end) {
            return STEP_NEEDS_BYTES;
        }
        uint8_t byte = *(*at)++;
        *value |= (uint64_t)(byte & 0x7f) << (7 * index);
        if (byte < 0x80) {
            return STEP_DONE;
        }
    }
    return fail(error, "a number is too long");
}

/* Reads one field, or only the head of the one that holds the list, and moves `start` past it. */
static enum step read_field(struct wire_list *list, const uint8_t **start, const uint8_t *end,
                            struct error *error)
{
    const uint8_t *at = *start;
    uint64_t tag;
    uint64_t size = 0;
    enum step step = read_varint(&at, end, &tag, error);
    if (step != STEP_DONE || (step = read_varint(&at, end, &size, error)) != STEP_DONE) {
        return step;
    }
    if ((tag & 7) != LENGTH_DELIMITED) {
        return fail(error, "a field has the wrong type");
    }
    if (list->place != WIRE_IN_LIST && tag >> 3 == UNKNOWN_RAW) {
        if (list->place == WIRE_AFTER_LIST) {
            return fail(error, "it holds two lists");
        }
        list->place = size ? WIRE_IN_LIST : WIRE_AFTER_LIST;
        list->list_left = size;
        *start = at;
        return STEP_DONE;
    }
    size_t total = (size_t)(at - *start) + size;
    if (size > LARGEST_ITEM || (list->place == WIRE_IN_LIST && total > list->list_left)) {
        return fail(error, "an item is longer than its list, or than 64 MiB");
    }
    if (size > (size_t)(end - at)) {
        return STEP_NEEDS_BYTES;
    }
    *start = at + size;
    if (list->place != WIRE_IN_LIST) {
        return STEP_DONE;
    }
    list->list_left -= total;
    list->place = list->list_left ? WIRE_IN_LIST : WIRE_AFTER_LIST;
    bool taken = tag >> 3 == LIST_ITEMS      ? list->on_item(list->context, at, size, error)
                 : tag >> 3 == LIST_METADATA ? list->on_metadata(list->context, at, size, error)
                                             : true;
    return taken ? STEP_DONE : STEP_FAILED;
}

bool wire_list_feed(struct wire_list *list, const char *bytes, size_t length, struct error *error)
{
    buffer_append(&list->pending, bytes, length);
    const uint8_t *first = (const uint8_t *)list->pending.bytes;
    const uint8_t *at = first;
    if (list->place == WIRE_AT_START) {
        if (list->pending.length < sizeof MAGIC) {
            return true;
        }
        if (memcmp(first, MAGIC, sizeof MAGIC) != 0) {
            return fail(error, "it does not start with \"k8s\"") == STEP_DONE;
        }
        at += sizeof MAGIC;
        list->place = WIRE_BEFORE_LIST;
    }
    enum step step;
    do {
        step = read_field(list, &at, first + list->pending.length, error);
    } while (step == STEP_DONE);
    buffer_drop_front(&list->pending, (size_t)(at - first));
    return step != STEP_FAILED;
}

bool wire_list_finish(const struct wire_list *list, struct error *error)
{
    return (list->place == WIRE_AFTER_LIST && !list->pending.length) ||
           error_set(error, "the reply ended in the middle of the list");
}

void wire_list_free(struct wire_list *list)
{
    buffer_free(&list->pending);
}

const void *wire_unwrap(struct arena *arena, const void *body, size_t length, size_t *size)
{
    if (length < sizeof MAGIC || memcmp(body, MAGIC, sizeof MAGIC) != 0) {
        return NULL;
    }
    const Unknown *wrapper = message_unpack(
        arena, &unknown__descriptor, (const char *)body + sizeof MAGIC, length - sizeof MAGIC);
    if (!wrapper) {
        return NULL;
    }
    *size = wrapper->raw.len;
    return wrapper->raw.data;
}
