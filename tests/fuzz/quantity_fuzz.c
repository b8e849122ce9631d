/* Quantities. What is printed must read back as the same amount, and arithmetic must be exact or
 * say that it is not. The input is two quantities with a comma between them. */
#include "api/quantity.h"
#include "base/text.h"
#include "fuzz.h"

static void check_printing(struct arena *arena, struct quantity quantity)
{
    const char *text = quantity_text(arena, quantity);
    REQUIRE(text_is_set(text));
    struct quantity again;
    REQUIRE(quantity.too_large ||
            (quantity_parse(text, &again) && !again.too_large && quantity_equal(quantity, again)));
}

static void check_arithmetic(struct arena *arena, struct quantity left, struct quantity right)
{
    struct quantity sum = quantity_add(left, right);
    check_printing(arena, sum);
    REQUIRE(sum.too_large || !(left.too_large || right.too_large));
    REQUIRE(sum.too_large || quantity_equal(quantity_subtract(sum, right), left));
    REQUIRE(quantity_equal(quantity_times(left, 2), quantity_add(left, left)));
    REQUIRE(quantity_stores_as(sum, sum));
    REQUIRE(!quantity_stores_as(left, right) || left.value >= right.value);

    struct quantity whole = quantity_round_up_whole(left);
    REQUIRE(left.value < 0 || whole.too_large ||
            (whole.value % 1000 == 0 && whole.value >= left.value));
    int percent = right.value > 0 ? quantity_percent(left, right) : 0;
    REQUIRE(percent >= 0 && percent <= 9999);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    char *first = arena_strndup(&arena, (const char *)data, size);
    char *comma = strchr(first, ',');
    if (comma) {
        *comma = '\0';
    }
    struct quantity left;
    struct quantity right;
    if (quantity_parse(first, &left)) {
        check_printing(&arena, left);
        if (comma && quantity_parse(comma + 1, &right)) {
            check_arithmetic(&arena, left, right);
        }
    }
    arena_free(&arena);
    return 0;
}
