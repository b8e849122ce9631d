#include "document/json_list.h"
#include "document_support.h"

static bool keep_item(void *context, json_t *item, struct error *error)
{
    return json_object_get(item, "refuse this") ? error_set(error, "not wanted")
                                                : json_array_append(context, item) == 0;
}

static bool feed_text(struct json_list *list, const char *text, struct error *error)
{
    return json_list_feed(list, text, strlen(text), error);
}

/* "ITEMS ENVELOPE", with "-" for no items member, or the error. */
static const char *read_in_pieces(struct arena *arena, const char *text, size_t piece)
{
    json_t *items = json_array();
    struct json_list *list = json_list_open(keep_item, items);
    struct error error;
    bool good = true;
    for (size_t length = 0; good && *text; text += length) {
        length = strnlen(text, piece);
        good = json_list_feed(list, text, length, &error);
    }
    const char *outcome =
        good && json_list_finish(list, &error)
            ? arena_printf(arena, "%s %s", json_list_has_items(list) ? shown(arena, items) : "-",
                           shown(arena, json_list_envelope(list)))
            : arena_strdup(arena, error.message);
    json_list_close(list);
    json_decref(items);
    return outcome;
}

TEST(lists_and_faults)
{
    static const struct {
        const char *text, *expected;
    } examples[] = {
        {"{\"a\":1,\"items\":[{\"items\":[2]},{}],\"b\":[]} \n",
         "[{'items':[2]},{}] {'a':1,'b':[]}"},
        {"{\"items\":[]}", "[] {}"},
        {"{\"items\":null}", "[] {}"},
        {"{\"\\u0069tems\":[{}]}", "[{}] {}"},
        {"{\"kind\":\"Status\"}", "- {'kind':'Status'}"},
        {"{\"items\":{}}", "\"items\" is not an array"},
        {"{\"items\":[1]}", "an item of the list is not an object"},
        {"{\"items\":[],\"items\":[]}", "\"items\" appears twice..."},
        {"{\"items\":[{\"refuse this\":1}]}", "not wanted"},
        {" ", "invalid JSON: the text is empty"},
        {"{\"items\":[{}]", "invalid JSON: the text ends in the middle of an object"},
        {"{}{}", "invalid JSON: more than one object"},
        {"{}{\"items\":[{}]}", "invalid JSON: more than one object"},
        {"<html>", "invalid JSON: expected an object"},
        {"{\"items\":[{},]}", "invalid JSON: expected a value"},
        {"{\"items\":[{}{}]}", "invalid JSON: expected ',' or ']'"},
        {"{\"a\":1]", "invalid JSON: expected ',' or '}'"},
        {"{\"a\":1,}", "invalid JSON: expected a name in double quotes"},
        {"{\"a\" 1}", "invalid JSON: expected ':'"},
        {"{\"a\":01}", "invalid JSON: expected a value"},
        {"{\"a\":1.}", "invalid JSON: expected a value"},
        {"{\"a\":\"\\u12x\"}", "invalid JSON: a string has an unknown escape"},
        {"{\"a\":\"\n\"}", "invalid JSON: a string holds a line break or control code"},
    };
    struct arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        const char *text = examples[index].text;
        for (size_t piece = 1; piece <= strlen(text); piece++) {
            check_outcome(text, read_in_pieces(&arena, text, piece), examples[index].expected);
        }
    }
    arena_free(&arena);
}

TEST(parts_are_known_as_soon_as_they_arrive)
{
    json_t *items = json_array();
    struct json_list *list = json_list_open(keep_item, items);
    struct error error;
    assert_true(feed_text(list, "{\"metadata\":{\"continue\":\"next\"}", &error));
    json_t *metadata = json_object_get(json_list_envelope(list), "metadata");
    assert_string_equal(json_string_value(json_object_get(metadata, "continue")), "next");
    assert_false(json_list_has_items(list));
    assert_true(feed_text(list, ",\"items\":[{}", &error));
    assert_int_equal(json_array_size(items), 1);
    assert_true(json_list_has_items(list));
    json_list_close(list);
    json_decref(items);
}

TEST(any_pieces_give_the_same_items)
{
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        json_t *sent = json_array();
        for (size_t left = random_below(&seed, 6); left > 0; left--) {
            json_array_append_new(sent, random_object(&seed, 4));
        }
        json_t *whole = json_pack("{s:o, s:o}", "before", random_value(&seed, 2), "items", sent);
        char *text =
            json_dumps(whole, round % 2 ? JSON_COMPACT : JSON_INDENT(4) | JSON_ENSURE_ASCII);
        json_t *received = json_array();
        struct json_list *list = json_list_open(keep_item, received);
        struct error error;
        size_t length = 0;
        for (const char *rest = text; *rest; rest += length) {
            length = strnlen(rest, random_below(&seed, 20));
            assert_true(json_list_feed(list, rest, length, &error));
        }
        assert_true(json_list_finish(list, &error));
        assert_true(json_equal(received, sent));
        json_object_del(whole, "items");
        assert_true(json_equal(json_list_envelope(list), whole));
        json_list_close(list);
        json_decref(received);
        json_decref(whole);
        free(text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lists_and_faults),
        cmocka_unit_test(parts_are_known_as_soon_as_they_arrive),
        cmocka_unit_test(any_pieces_give_the_same_items),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
