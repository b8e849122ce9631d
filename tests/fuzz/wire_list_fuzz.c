/* Protobuf list framing, and the decoding of its items. The size of the pieces must not matter. */
#include <string.h>

#include "api/object.h"
#include "api/wire_list.h"
#include "fuzz.h"

static bool record_metadata(void *context, const void *bytes, size_t size, struct error *error)
{
    (void)error;
    buffer_append(context, &size, sizeof size);
    buffer_append(context, bytes, size);
    return true;
}

static bool record_item(void *context, const void *bytes, size_t size, struct error *error)
{
    struct arena arena = {0};
    struct object pod;
    if (object_from_wire(&arena, resource_builtin(PODS), true, bytes, size, &pod, error)) {
        object_prune(&pod);
        pod = object_clone(&arena, &pod);
        REQUIRE(pod.metadata && pod.pod->spec && pod.pod->status);
        json_decref(object_to_json(&pod));
    }
    arena_free(&arena);
    buffer_add(context, "item");
    return record_metadata(context, bytes, size, error);
}

static bool read_in_pieces(const char *bytes, size_t size, size_t piece, struct buffer *record)
{
    struct wire_list list = {
        .on_metadata = record_metadata, .on_item = record_item, .context = record};
    struct error error;
    bool good = true;
    for (size_t done = 0; good && done < size; done += piece) {
        good =
            wire_list_feed(&list, bytes + done, size - done < piece ? size - done : piece, &error);
    }
    good = good && wire_list_finish(&list, &error);
    wire_list_free(&list);
    return good;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct buffer at_once = {0};
    struct buffer in_pieces = {0};
    const char *bytes = (const char *)data;
    bool whole = read_in_pieces(bytes, size, size, &at_once);
    REQUIRE(whole == read_in_pieces(bytes, size, fuzz_piece_size(size), &in_pieces));
    REQUIRE(at_once.length == in_pieces.length &&
            memcmp(buffer_text(&at_once), buffer_text(&in_pieces), at_once.length) == 0);
    /* A body that was cut short must never pass for a whole list. */
    REQUIRE(!whole || !read_in_pieces(bytes, size - 1, size, &in_pieces));
    buffer_free(&at_once);
    buffer_free(&in_pieces);

    struct arena arena = {0};
    size_t unwrapped = 0;
    REQUIRE(!wire_unwrap(&arena, data, size, &unwrapped) || unwrapped < size);
    arena_free(&arena);
    return 0;
}
