#include "client/watch_stream.h"

#include "api/wire_list.h"
#include "base/text.h"

enum {
    LENGTH_BYTES = 4,
    LARGEST_EVENT = 64 << 20,
};

static bool deliver(struct watch_stream *stream, const char *type, struct object *object,
                    struct error *error)
{
    enum change change = CHANGE_PUT;
    if (text_equal(type, "DELETED")) {
        change = CHANGE_REMOVE;
    } else if (text_equal(type, "BOOKMARK")) {
        change = CHANGE_BOOKMARK;
    } else if (!text_equal(type, "ADDED") && !text_equal(type, "MODIFIED")) {
        return error_set(error, "the watch sent an event of an unknown type");
    }
    stream->on_change(stream->context, change, &stream->scratch, object);
    return true;
}

static bool read_protobuf(struct watch_stream *stream, const char *bytes, size_t length,
                          struct error *error)
{
    struct arena *scratch = &stream->scratch;
    const WatchEvent *event = message_unpack(scratch, &watch_event__descriptor, bytes, length);
    size_t size = 0;
    const void *packed = event && event->object ? wire_unwrap(scratch, event->object->raw.data,
                                                              event->object->raw.len, &size)
                                                : NULL;
    if (!packed) {
        return error_set(error, "an event of the watch is not valid protobuf");
    }
    if (text_equal(event->type, "ERROR")) {
        const Status *status = message_unpack(scratch, &status__descriptor, packed, size);
        return error_set(error, "the watch ended: %s", status ? status->message : "");
    }
    struct object object;
    return object_from_wire(scratch, stream->resource, stream->whole, packed, size, &object,
                            error) &&
           deliver(stream, event->type, &object, error);
}

static bool read_json(struct watch_stream *stream, const char *bytes, size_t length,
                      struct error *error)
{
    json_t *event = json_loadb(bytes, length, JSON_ALLOW_NUL, NULL);
    const json_t *content = json_object_get(event, "object");
    const char *type = json_text(event, "type");
    struct object object;
    bool read = false;
    if (!json_is_object(content)) {
        error_write(error, "an event of the watch is not valid JSON");
    } else if (text_equal(type, "ERROR")) {
        error_write(error, "the watch ended: %s", json_text(content, "message"));
    } else {
        read = object_from_json(&stream->scratch, stream->resource, stream->whole, content, &object,
                                error) &&
               deliver(stream, type, &object, error);
    }
    json_decref(event);
    return read;
}

/* Each gives the size of the first event with its framing, or 0 until all of it is there. */
static size_t measure_frame(const char *bytes, size_t length)
{
    uint64_t size = 0;
    for (size_t index = 0; index < LENGTH_BYTES && index < length; index++) {
        size = size << 8 | (uint8_t)bytes[index];
    }
    return LENGTH_BYTES + size <= length ? LENGTH_BYTES + size : 0;
}

static size_t measure_line(const char *bytes, size_t length, size_t searched)
{
    const char *end = memchr(bytes + searched, '\n', length - searched);
    return end ? (size_t)(end + 1 - bytes) : 0;
}

bool watch_stream_feed(struct watch_stream *stream, const char *bytes, size_t length,
                       struct error *error)
{
    size_t searched = stream->pending.length;
    size_t used = 0;
    bool read = true;
    buffer_append(&stream->pending, bytes, length);
    while (read) {
        const char *next = stream->pending.bytes + used;
        size_t left = stream->pending.length - used;
        size_t size = stream->protobuf ? measure_frame(next, left)
                                       : measure_line(next, left, used ? 0 : searched);
        if (!size) {
            break;
        }
        read = stream->protobuf
                   ? read_protobuf(stream, next + LENGTH_BYTES, size - LENGTH_BYTES, error)
                   : read_json(stream, next, size, error);
        arena_reset(&stream->scratch);
        used += size;
    }
    if (used) {
        buffer_drop_front(&stream->pending, used);
    }
    return read && (stream->pending.length <= LARGEST_EVENT ||
                    error_set(error, "an event of the watch is longer than 64 MiB"));
}

void watch_stream_free(struct watch_stream *stream)
{
    buffer_free(&stream->pending);
    arena_free(&stream->scratch);
}
