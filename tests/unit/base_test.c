#include <locale.h>

#include "base/map.h"
#include "base/moment.h"
#include "base/text.h"
#include "unit.h"

TEST(a_map_agrees_with_an_array_under_random_changes)
{
    struct arena arena = {0};
    struct map map = {0};
    char *keys[200];
    bool present[COUNT_OF(keys)] = {0};
    uint64_t seed = 1;
    for (size_t index = 0; index < COUNT_OF(keys); index++) {
        keys[index] = arena_printf(&arena, "key-%zu", index);
    }
    for (int step = 0; step < 3000; step++) {
        size_t changed = random_below(&seed, COUNT_OF(keys));
        present[changed] = random_below(&seed, 5) < 3;
        if (present[changed]) {
            map_put(NULL, &map, keys[changed], keys[changed]);
        } else {
            map_remove(&map, keys[changed]);
        }
        size_t count = 0;
        for (size_t index = 0; index < COUNT_OF(keys); index++) {
            assert_ptr_equal(map_get(&map, keys[index]), present[index] ? keys[index] : NULL);
            count += present[index];
        }
        assert_int_equal(map.count, count);
    }
    map_free(&map);
    arena_free(&arena);
}

TEST(outside_text_stays_text)
{
    struct arena arena = {0};
    assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
    assert_string_equal(text_printable(&arena, "a\033[2J\tb\x7f\xc2\x9b\xff"), "a?[2J b???");
    assert_string_equal(text_printable(&arena, "é日本\xe2\x80\xae"), "é日本?");
    assert_int_equal(text_width("é日本"), 5);
    assert_int_equal(text_fit("é日本", 4), strlen("é日"));
    assert_string_equal(text_shell_word(&arena, "quota/a-1"), "quota/a-1");
    assert_string_equal(text_shell_word(&arena, "a'; $(b)"), "'a'\\''; $(b)'");
    assert_string_equal(text_shell_word(&arena, ""), "''");
    assert_string_equal(text_url_part(&arena, "a/b?c=d é"), "a%2Fb%3Fc%3Dd%20%C3%A9");
    assert_string_equal(text_url_part(&arena, ".."), "%2E%2E");
    arena_free(&arena);
}

TEST(wrapping_breaks_at_blanks_and_never_inside_a_word)
{
    struct arena arena = {0};
    struct strings lines = text_wrap(&arena, "one two three incomprehensible x", 9);
    assert_string_equal(strings_join(&arena, &lines, "|"), "one two|three|incomprehensible|x");
    arena_free(&arena);
}

TEST(times_and_durations_are_read_as_go_writes_them)
{
    static const struct {
        const char *text;
        int64_t milliseconds; /* -1 if it is no duration */
    } DURATIONS[] = {{"0", 0},       {"30", 30000}, {"1m30s", 90000}, {"1.5h", 5400000},
                     {"250ms", 250}, {"1us", 1},    {"", -1},         {"1d", -1},
                     {"-1s", -1},    {"1e3s", -1},  {"s", -1},        {"1.5", -1}};
    for (size_t index = 0; index < COUNT_OF(DURATIONS); index++) {
        int64_t milliseconds = -1;
        duration_parse(DURATIONS[index].text, &milliseconds);
        assert_int_equal(milliseconds, DURATIONS[index].milliseconds);
    }
    int64_t seconds = 0;
    assert_true(moment_parse("1970-01-02T02:00:01.5+02:00", &seconds));
    assert_int_equal(seconds, 86401);
    assert_false(moment_parse("1970-01-02T02:00:01", &seconds));
    assert_false(moment_parse("yesterday", &seconds));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array_under_random_changes),
        cmocka_unit_test(outside_text_stays_text),
        cmocka_unit_test(wrapping_breaks_at_blanks_and_never_inside_a_word),
        cmocka_unit_test(times_and_durations_are_read_as_go_writes_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
