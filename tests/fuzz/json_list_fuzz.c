/* JSON list framing. The size of the pieces must not matter, and jansson's own parser is the judge
 * of what the text means. */
#include "document/json_list.h"
#include "fuzz.h"

static bool keep_item(void *context, json_t *item, struct error *error)
{
    (void)error;
    return json_array_append(context, item) == 0;
}

/* The envelope with the items put back, or NULL if the text is refused. */
static json_t *read_in_pieces(const char *text, size_t size, size_t piece)
{
    json_t *items = json_array();
    struct json_list *list = json_list_open(keep_item, items);
    struct error error;
    bool good = true;
    for (size_t done = 0; good && done < size; done += piece) {
        good = json_list_feed(list, text + done, size - done < piece ? size - done : piece, &error);
    }
    json_t *whole = NULL;
    if (good && json_list_finish(list, &error)) {
        whole = json_incref(json_list_envelope(list));
        REQUIRE(!json_object_get(whole, "items"));
        if (json_list_has_items(list)) {
            json_object_set(whole, "items", items);
        }
    }
    json_list_close(list);
    json_decref(items);
    return whole;
}

/* Numbers are compared by value, since 3.0 is read as 3. */
static bool same(json_t *left, json_t *right)
{
    if (json_is_number(left) && json_is_number(right)) {
        return json_number_value(left) == json_number_value(right);
    }
    if (json_is_array(left) && json_is_array(right)) {
        bool equal = json_array_size(left) == json_array_size(right);
        for (size_t index = 0; equal && index < json_array_size(left); index++) {
            equal = same(json_array_get(left, index), json_array_get(right, index));
        }
        return equal;
    }
    if (json_is_object(left) && json_is_object(right)) {
        bool equal = json_object_size(left) == json_object_size(right);
        for (void *each = json_object_iter(left); equal && each;
             each = json_object_iter_next(left, each)) {
            equal = same(json_object_iter_value(each),
                         json_object_getn(right, json_object_iter_key(each),
                                          json_object_iter_key_len(each)));
        }
        return equal;
    }
    return json_equal(left, right);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    json_t *at_once = read_in_pieces(text, size, size);
    json_t *in_pieces = read_in_pieces(text, size, fuzz_piece_size(size));
    REQUIRE(at_once ? same(at_once, in_pieces) : !in_pieces);
    if (at_once) {
        json_error_t problem;
        json_t *judged = json_loadb(text, size, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &problem);
        if (json_is_null(json_object_get(judged, "items"))) {
            json_object_set_new(judged, "items", json_array());
        }
        REQUIRE(judged ? same(at_once, judged)
                       : json_error_code(&problem) == json_error_null_byte_in_key);
        json_decref(judged);
    }
    json_decref(at_once);
    json_decref(in_pieces);
    return 0;
}
