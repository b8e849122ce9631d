/* Text to values and back: scalars, anchors, encodings, errors and limits. */
#include "document_support.h"

struct example {
    const char *text, *expected;
};

/* The value, or the error from its line number on. */
static const char *load(struct arena *arena, const char *bytes, size_t length)
{
    const char *path = scratch_file(arena, bytes, length);
    struct error error;
    json_t *value = document_load(path, &error);
    unlink(path);
    const char *outcome =
        value ? shown(arena, value) : arena_strdup(arena, text_after(error.message, path));
    json_decref(value);
    return outcome;
}

static void check_examples(const struct example *examples, size_t count)
{
    struct arena arena = {0};
    for (const struct example *each = examples; each < examples + count; each++) {
        check_outcome(each->text, load(&arena, each->text, strlen(each->text)), each->expected);
    }
    arena_free(&arena);
}

TEST(scalars_follow_yaml_1_1)
{
    static const struct example examples[] = {
        {"[y, Yes, ON, true, n, NO, off, False]", "[true,true,true,true,false,false,false,false]"},
        {"[oN, yES, nil, y n, 'yes', \"no\"]", "['oN','yES','nil','y n','yes','no']"},
        {"{a: ~, b: null, c: NULL, d: , e: ''}", "{'a':null,'b':null,'c':null,'d':null,'e':''}"},
        {"[010, 0o10, 08, 0x1F, -0x1f, 0b11, 1_000, +1, -0]", "[8,8,8,31,-31,3,1000,1,0]"},
        {"[1e3, .5, -.5, 1., 3.0, 0.1, 1E-2]", "[1000,0.5,-0.5,1,3,0.1,0.01]"},
        {"[9223372036854775807, -9223372036854775808]",
         "[9223372036854775807,-9223372036854775808]"},
        {"[100000000000000000000, 0xFFFFFFFFFFFFFFFF]", "[1e20,1.84467440737096e19]"},
        {"[1:30, 2024-05-01, 1e, 1e999, 0x, 1.2.3, ., ._5, 1Gi]",
         "['1:30','2024-05-01','1e','1e999','0x','1.2.3','.','._5','1Gi']"},
        {"[!!str 1, !!int '2', !!float 3, !!bool 'on', !!null '', !x 4, ! 5]",
         "['1',2,3,true,null,'4','5']"},
        {"a: |\n  1\nb: >-\n  2\n", "{'a':'1\\n','b':'2'}"},
        {"a: \"x\\0y\\u0000\"", "{'a':'x\\u0000y\\u0000'}"},
        {"{1: a, yes: b, 0x10: c, 1.5: d}", "{'1':'a','true':'b','16':'c','1.5':'d'}"},
        {"a: {b: 1}\na: {c: 2}", "{'a':{'c':2}}"},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(anchors_and_merges)
{
    static const struct example examples[] = {
        {"[&a 1, *a, &a 2, *a]", "[1,1,2,2]"},
        {"[&a [&a 1, *a], *a]", "[[1,1],1]"},
        {"{&k a: 1, b: {*k : 2}}", "{'a':1,'b':{'a':2}}"},
        {"[&a {x: 1}, &b {x: 2}, {<<: [*a, *b]}]", "[{'x':1},{'x':2},{'x':1}]"},
        {"{<<: {x: 1, z: 1}, x: 2}", "{'x':2,'z':1}"},
        {"{x: 2, <<: {x: 1}}", "{'x':1}"},
        {"[&a {x: 1}, {<<: *a, x: 2}, *a]", "[{'x':1},{'x':2},{'x':1}]"},
        {"{'<<': {x: 1}}", "{'<<':{'x':1}}"},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(json_and_what_resembles_it)
{
    static const struct example examples[] = {
        {"", "null"},
        {" \n# {\n", "null"},
        {"a: 1\n---\n]", "{'a':1}"},
        {"{\"a\": 1} {\"b\": 2}", "{'a':1}"},
        {"\t{\n\t\"a\": \"\\ud83d\\ude00\\u0000\\/\"\r\n}", "{'a':'\U0001F600\\u0000/'}"},
        {"\uFEFF{\"a\": \"\\ud83d\\ude00\"}", "{'a':'\U0001F600'}"},
        {"\uFEFFa: 1\r\nb: |\r\n  c\r\n", "{'a':1,'b':'c\\n'}"},
        {"{\"a\": [100000000000000000000, 2.0, -0.25]}", "{'a':[1e20,2,-0.25]}"},
        {"{\"\\u0061\": 1, \"é\": 2, \"\": 3, \"a\": 4}", "{'a':4,'é':2,'':3}"},
        {"{\"a\": 1, # note\n \"b\": [2,],}", "{'a':1,'b':[2]}"},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(errors_give_line_and_cause_but_no_content)
{
    static const struct example examples[] = {
        {"a: 1\nb: .inf", ":2: .inf and .nan are not allowed; quote them to mean text"},
        {"a: 1\n~: hunter2", ":2: a key is null"},
        {"a: {{ hunter2 }}", ":1: a key is a mapping or a list; is this a template?"},
        {"a: 1\nb: *hunter2", ":2: an alias names no earlier anchor of its document"},
        {"a: &a\n- *a", ":2: an alias refers to a node that contains it"},
        {"<<: hunter2", ":1: << takes a mapping or a list of mappings"},
        {"a: !!int hunter2", ":1: a value is not what its tag says"},
        {"a: !!binary aGk=", ":1: !!binary is not supported; write the value as text"},
        {"%TAG !a! hunter2\n---\n", ":2: %TAG directives are not supported"},
        {"a: 1\nb: hunter2: x",
         ":2: invalid YAML: a colon cannot stand here (wrong indentation..."},
        {"a:\n\tb: 1", ":2: invalid YAML: a character cannot stand here (a tab as indentation..."},
        {"a: 'hunter2\n\n", ":3: invalid YAML: found unexpected end of stream, while scanning a "
                            "quoted scalar from line 1"},
        {"a: 1\n\nb: caf\xE9 x", ":3: invalid trailing UTF-8 octet; save the file as UTF-8..."},
        {"{\n\"a\": \"hunter2", ":2: invalid JSON: the text ends in the middle of an object"},
        {"{\"a\": \"hunter2\" \"b\"}",
         ":1: invalid JSON or YAML: did not find expected ',' or '}'"},
        {"{\n\"a\": \"caf\xE9\"}", ":2: invalid JSON: a string is not valid Unicode..."},
        {"{\"a\": 1e999}", ":1: invalid JSON: a number is too large"},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(utf_16_in_either_byte_order)
{
    static const char little[] = "\xFF\xFE{\0\"\0\xE9\0\"\0:\0\x31\0}\0\r\0\n\0";
    static const char big[] = "\xFE\xFF\0\xE9\0:\0 \0\x31";
    struct arena arena = {0};
    assert_string_equal(load(&arena, little, sizeof little - 1), "{'é':1}");
    assert_string_equal(load(&arena, big, sizeof big - 1), "{'é':1}");
    arena_free(&arena);
}

TEST(limits)
{
    static const struct {
        const char *start, *repeated, *middle, *closer, *end;
        size_t times;
        const char *expected;
    } examples[] = {
        {"{\"a\":", "[", "", "]", "}", 255, "{'a':[[[..."},
        {"{\"a\":", "[", "", "]", "}", 256, ":1: nested deeper than the limit of 256 levels"},
        {"a: ", "[", "", "]", "", 255, "{'a':[[[..."},
        {"a: ", "[", "", "]", "", 256, ":1: nested deeper than the limit of 256 levels"},
        {"a: &a [[1]]\nb: ", "[", "*a", "]", "", 253, "{'a':[[1]],'b':[[[..."},
        {"a: &a [[1]]\nb: ", "[", "*a", "]", "", 254, ":2: nested deeper..."},
        {"{\"a\":[", "0,", "0", "", "]}", 499990, "{'a':[0,0..."},
        {"{\"a\":[", "0,", "0", "", "]}", 500000, ":1: an object is larger than the limit..."},
        {"[", "a,", "a", "", "]", 500000, ":1: an object is larger than the limit..."},
        {"[&a [", "a,", "a], ", "*a,", "]", 1000, ":1: aliases expand past the limit..."},
    };
    struct arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        struct buffer text = {0};
        buffer_add(&text, examples[index].start);
        for (size_t done = 0; done < examples[index].times; done++) {
            buffer_add(&text, examples[index].repeated);
        }
        buffer_add(&text, examples[index].middle);
        for (size_t done = 0; done < examples[index].times; done++) {
            buffer_add(&text, examples[index].closer);
        }
        buffer_add(&text, examples[index].end);
        check_outcome(text.bytes, load(&arena, text.bytes, text.length), examples[index].expected);
        buffer_free(&text);
    }
    arena_free(&arena);
}

TEST(numbers_print_as_go_prints_them)
{
    static const struct example examples[] = {
        {"0.1", "0.1"},
        {"1e9", "1000000000"},
        {"-12.5", "-12.5"},
        {"0.0", "0"},
        {"1e-6", "0.000001"},
        {"1.5e-7", "1.5e-7"},
        {"1e20", "100000000000000000000"},
        {"1e21", "1e+21"},
        {"0.30000000000000004", "0.30000000000000004"},
        {"18446744073709551615.0", "18446744073709552000"},
        {"-9223372036854775808", "-9223372036854775808"},
    };
    struct arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        json_t *number = json_loads(examples[index].text, JSON_DECODE_ANY, NULL);
        assert_string_equal(document_number_text(&arena, number), examples[index].expected);
        json_decref(number);
    }
    arena_free(&arena);
}

/* The caller frees it. */
static char *as_yaml(const json_t *value)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    document_write_yaml(stream, value);
    assert_int_equal(fclose(stream), 0);
    return text;
}

TEST(yaml_is_written_in_block_style)
{
    json_t *value = json_pack("{s:[s,s,s,s,s,s], s:{s:f, s:n, s:[]}}", "texts", "1800m", "2", "no",
                              "", "1:30", "2024-05-01T10:00:00Z", "z", "a", 0.1, "b", "c");
    char *text = as_yaml(value);
    assert_string_equal(text, "texts:\n- 1800m\n- \"2\"\n- \"no\"\n- \"\"\n- \"1:30\"\n"
                              "- \"2024-05-01T10:00:00Z\"\nz:\n  a: 0.1\n  b: null\n  c: []\n");
    free(text);
    json_decref(value);
}

TEST(any_value_survives_being_written_as_yaml)
{
    struct arena arena = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 2000; round++) {
        json_t *value = random_value(&seed, 4);
        char *text = as_yaml(value);
        const char *path = scratch_file(&arena, text, strlen(text));
        struct error error = {"another value"};
        json_t *again = document_load(path, &error);
        unlink(path);
        if (!json_equal(value, again)) {
            fail_msg("%s\nwas written as\n%s\nand gave %s", shown(&arena, value), text,
                     error.message);
        }
        json_decref(again);
        json_decref(value);
        free(text);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_follow_yaml_1_1),
        cmocka_unit_test(anchors_and_merges),
        cmocka_unit_test(json_and_what_resembles_it),
        cmocka_unit_test(errors_give_line_and_cause_but_no_content),
        cmocka_unit_test(utf_16_in_either_byte_order),
        cmocka_unit_test(limits),
        cmocka_unit_test(numbers_print_as_go_prints_them),
        cmocka_unit_test(yaml_is_written_in_block_style),
        cmocka_unit_test(any_value_survives_being_written_as_yaml),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
