#include "api/quantity.h"
#include "unit.h"

/* Adding 0 drops the typed spelling. */
static const char *canonical(struct arena *arena, const char *text)
{
    return quantity_text(
        arena,
        quantity_add(quantity_of(text), (struct quantity){.format = quantity_of(text).format}));
}

TEST(the_whole_grammar_is_read_and_printed_canonically)
{
    static const char *const CASES[][2] = {
        {"1.5", "1500m"},
        {"1000M", "1G"},
        {"1.5Gi", "1536Mi"},
        {"0.5Ki", "512"},
        {"1e4", "10e3"},
        {"1E3", "1e3"},
        {"1E", "1E"},
        {"1e+3", "1e3"},
        {".5", "500m"},
        {"5.", "5"},
        {"+1", "1"},
        {"007Mi", "7Mi"},
        {".", "0"},
        {"-", "0"},
        {"Ki", "0"},
        {"e3", "0"},
        {"1n", "1m"},
        {"100u", "1m"},
        {"-1n", "-1m"},
        {"0.1Ki", "102400m"},
        {" 2 ", "2"},
        {"1025Ki", "1025Ki"},
        {"1e-3", "1e-3"},
        {"0.1Gi", "107374182400m"},
        {"1e-2000000000", "1e-3"},
        {"0e2000000000", "0"},
        {"8Ei", "9223372036854775807"},
        {"1000E", "1e21"},
        {"0.0000000000000000001Ei", "116m"},
    };
    struct arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        assert_string_equal(canonical(&arena, CASES[index][0]), CASES[index][1]);
    }
    arena_free(&arena);
}

TEST(other_text_is_refused)
{
    static const char *const CASES[] = {"",      " ",     "1K",   "1ki",          "1 Gi",
                                        "1e",    "1e1.5", "0x10", "1Mi3",         "1,5",
                                        "1.2.3", "--1",   "1GB",  "1e99999999999"};
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        struct quantity quantity;
        assert_false(quantity_parse(CASES[index], &quantity));
    }
}

TEST(a_spelling_is_kept_where_the_server_keeps_it)
{
    static const char *const CASES[][2] = {{"1E3", "1E3"},     {"1.500", "1.500"}, {"01", "01"},
                                           {"007Mi", "007Mi"}, {"1.5", "1500m"},   {"1000m", "1"},
                                           {"1024Mi", "1Gi"}};
    struct arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        assert_string_equal(quantity_text(&arena, quantity_of(CASES[index][0])), CASES[index][1]);
    }
    arena_free(&arena);
}

TEST(sums_are_exact_past_64_bits_and_flagged_past_128)
{
    struct arena arena = {0};
    assert_string_equal(quantity_text(&arena, quantity_times(quantity_of("9E"), 3)), "27E");
    assert_string_equal(quantity_text(&arena, quantity_add(quantity_of("1e30"), quantity_of("1m"))),
                        "1000000000000000000000000000000001e-3");
    assert_false(quantity_of("1e35").too_large);
    assert_true(quantity_of("1e40").too_large);
    struct quantity overflowed = quantity_add(quantity_of("1e35"), quantity_of("1e35"));
    assert_true(overflowed.too_large);
    assert_true(quantity_subtract(overflowed, quantity_of("1e35")).too_large);
    assert_false(quantity_equal(quantity_of("0"), quantity_of(NULL)));
    arena_free(&arena);
}

TEST(what_the_server_loses_in_storing_a_sum_is_no_difference)
{
    assert_true(quantity_stores_as(quantity_times(quantity_of("7Ei"), 2), quantity_of("14Ei")));
    assert_true(quantity_stores_as(quantity_add(quantity_of("900E"), quantity_of("100E")),
                                   quantity_of("1")));
    assert_false(quantity_stores_as(quantity_of("1k"), quantity_of("1")));
    assert_false(quantity_stores_as(quantity_of("27E"), quantity_of("27")));
}

TEST(printing_and_parsing_random_values_loses_nothing)
{
    struct arena arena = {0};
    uint64_t seed = 7;
    for (int round = 0; round < 20000; round++) {
        struct quantity quantity = {.value = (millis)random_below(&seed, 5000) - 1000,
                                    .format = (enum quantity_format)random_below(&seed, 3),
                                    .present = true};
        for (size_t factors = random_below(&seed, 10); factors > 0; factors--) {
            quantity = quantity_times(quantity, random_below(&seed, 2) ? 1000 : 1024);
        }
        assert_true(quantity_equal(quantity_of(quantity_text(&arena, quantity)), quantity));
        arena_reset(&arena);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_grammar_is_read_and_printed_canonically),
        cmocka_unit_test(other_text_is_refused),
        cmocka_unit_test(a_spelling_is_kept_where_the_server_keeps_it),
        cmocka_unit_test(sums_are_exact_past_64_bits_and_flagged_past_128),
        cmocka_unit_test(what_the_server_loses_in_storing_a_sum_is_no_difference),
        cmocka_unit_test(printing_and_parsing_random_values_loses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
