#include "base/text.h"
#include "quota/readable.h"
#include "unit.h"

TEST(a_row_is_shown_in_one_unit)
{
    static const char *const CASES[][4] = {
        {"requests.cpu", "1800m", "2", "1800m 2000m"},
        {"limits.cpu", "49400m", "128", "49.4 128"},
        {"requests.memory", "870Mi", "4Gi", "870Mi 4096Mi"},
        {"memory", "912680550400m", "4Gi", "0.85Gi 4Gi"},
        {"memory", "78254700544", "100Gi", "~72.9Gi 100Gi"},
        {"requests.storage", "50G", "1T", "50G 1000G"},
        {"requests.storage", "1073741825", "1Gi", "1073741825 1073741824"},
        {"pods", "1k", "0", "1000 0"},
    };
    struct arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        const struct quantity values[] = {quantity_of(CASES[index][1]),
                                          quantity_of(CASES[index][2])};
        const char *texts[COUNT_OF(values)];
        readable_row(&arena, CASES[index][0], values, COUNT_OF(values), texts);
        assert_string_equal(arena_printf(&arena, "%s %s", texts[0], texts[1]), CASES[index][3]);
    }
    arena_free(&arena);
}

TEST(random_values_that_differ_never_look_the_same_and_unmarked_ones_are_exact)
{
    struct arena arena = {0};
    uint64_t seed = 11;
    for (int round = 0; round < 20000; round++) {
        struct quantity values[3] = {
            quantity_whole((int64_t)random_below(&seed, 4000) << random_below(&seed, 45))};
        values[1] = quantity_add(values[0],
                                 (struct quantity){.value = (millis)1 << random_below(&seed, 50)});
        values[2] = quantity_subtract(values[1], values[0]);
        const char *texts[COUNT_OF(values)];
        readable_row(&arena, round % 2 ? "requests.memory" : "cpu", values, COUNT_OF(values),
                     texts);
        assert_string_not_equal(texts[0] + (*texts[0] == '~'), texts[1] + (*texts[1] == '~'));
        assert_true(quantity_of(texts[2] + (*texts[2] == '~')).value > 0);
        for (size_t index = 0; index < COUNT_OF(values); index++) {
            assert_true(*texts[index] == '~' ||
                        quantity_equal(quantity_of(texts[index]), values[index]));
        }
        arena_reset(&arena);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_is_shown_in_one_unit),
        cmocka_unit_test(random_values_that_differ_never_look_the_same_and_unmarked_ones_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
