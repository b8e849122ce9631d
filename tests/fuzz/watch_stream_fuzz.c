/* A watch gives the same events and the same outcome whether it comes whole or in pieces. */
#include "base/text.h"
#include "client/watch_stream.h"
#include "fuzz.h"

static void note(void *log, enum change change, struct arena *scratch, struct object *object)
{
    buffer_add(log, arena_printf(scratch, "%d %s\n", (int)change, object->metadata->name));
}

static struct buffer read_events(const uint8_t *data, size_t size, size_t piece, bool protobuf)
{
    struct buffer log = {0};
    struct watch_stream stream = {resource_builtin(PODS), true, protobuf, note, .context = &log};
    struct error error;
    for (size_t at = 0; at < size; at += piece) {
        if (!watch_stream_feed(&stream, (const char *)data + at,
                               piece < size - at ? piece : size - at, &error)) {
            buffer_add(&log, error.message);
            break;
        }
    }
    watch_stream_free(&stream);
    return log;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int protobuf = 0; protobuf < 2; protobuf++) {
        struct buffer whole = read_events(data, size, size, protobuf);
        struct buffer pieces = read_events(data, size, fuzz_piece_size(size), protobuf);
        REQUIRE(text_equal(buffer_text(&whole), buffer_text(&pieces)));
        buffer_free(&whole);
        buffer_free(&pieces);
    }
    return 0;
}
