#include "api/quantity.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

#define MILLIS_MAX ((((millis)1 << 126) - 1) * 2 + 1)
#define BINARY_CEILING ((millis)INT64_MAX * 1000)

static const char DIGITS[] = "0123456789";
static const char DECIMAL_SUFFIXES[] = "num kMGTPE"; /* from 10^-9; the blank is 10^0 */
static const char BINARY_SUFFIXES[] = "KMGTPE";

/* A quantity taken apart: digits.digits times 10^exponent times 1024^kibis. */
struct numeral {
    const char *whole, *fraction;
    long whole_length, fraction_length;
    long exponent;
    int kibis;
    enum quantity_format format;
};

static bool read_suffix(const char *suffix, size_t length, struct numeral *numeral)
{
    if (length == 0) {
        return true;
    }
    if (length == 1 && *suffix != ' ' && strchr(DECIMAL_SUFFIXES, *suffix)) {
        numeral->exponent = 3 * (strchr(DECIMAL_SUFFIXES, *suffix) - DECIMAL_SUFFIXES) - 9;
        return true;
    }
    if (length == 2 && suffix[1] == 'i' && strchr(BINARY_SUFFIXES, *suffix)) {
        numeral->format = FORMAT_BINARY;
        numeral->kibis = (int)(strchr(BINARY_SUFFIXES, *suffix) - BINARY_SUFFIXES) + 1;
        return true;
    }
    if (length == 1 || (*suffix != 'e' && *suffix != 'E')) {
        return false;
    }
    size_t start = suffix[1] == '+' || suffix[1] == '-' ? 2 : 1;
    numeral->format = FORMAT_EXPONENT;
    numeral->exponent = strtol(suffix + 1, NULL, 10);
    return start < length && start + strspn(suffix + start, DIGITS) == length &&
           numeral->exponent <= INT32_MAX && numeral->exponent >= INT32_MIN;
}

/* Digits are numbered from the first of the whole part, and are 0 outside the text. */
static int digit_at(const struct numeral *numeral, long index)
{
    if (index < 0 || index >= numeral->whole_length + numeral->fraction_length) {
        return 0;
    }
    return (index < numeral->whole_length ? numeral->whole[index]
                                          : numeral->fraction[index - numeral->whole_length]) -
           '0';
}

/* The magnitude in thousandths, rounded up. False on overflow. */
static bool evaluate(const struct numeral *numeral, millis *value)
{
    long count = numeral->whole_length + numeral->fraction_length;
    long point = numeral->whole_length + numeral->exponent + 3;
    millis factor = (millis)1 << (10 * numeral->kibis);
    *value = 0;
    for (long index = 0; index < point && (index < count || *value); index++) {
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, digit_at(numeral, index), value)) {
            return false;
        }
    }
    /* Long multiplication of the digits after the point, from the last. */
    millis carry = 0;
    bool inexact = false;
    for (long index = count - 1; index >= point && (index >= 0 || carry); index--) {
        carry += digit_at(numeral, index) * factor;
        inexact |= carry % 10 != 0;
        carry /= 10;
    }
    return !__builtin_mul_overflow(*value, factor, value) &&
           !__builtin_add_overflow(*value, carry + inexact, value);
}

/* The server keeps the typed spelling when a quick look suggests that it is canonical, so "1.125"
 * and "1E3" come back in its messages as they were written. */
static bool server_keeps_spelling(const struct numeral *numeral, millis value)
{
    long count = numeral->whole_length + numeral->fraction_length;
    if (numeral->format == FORMAT_BINARY) {
        return !numeral->fraction_length && count + numeral->kibis * 3L < 15 &&
               (value / 1000 >> (10 * numeral->kibis)) % 8 != 0;
    }
    long scale = numeral->exponent - numeral->fraction_length;
    bool ends_in_zeros = !digit_at(numeral, count - 1) && !digit_at(numeral, count - 2) &&
                         !digit_at(numeral, count - 3);
    return numeral->whole_length && count <= 18 && scale >= -3 && scale % 3 == 0 && !ends_in_zeros;
}

bool quantity_parse(const char *text, struct quantity *quantity)
{
    while (isspace((unsigned char)*text)) {
        text++;
    }
    const char *end = text + strlen(text);
    while (end > text && isspace((unsigned char)end[-1])) {
        end--;
    }
    struct numeral numeral = {.whole = text + (*text == '+' || *text == '-')};
    numeral.whole += strspn(numeral.whole, "0");
    numeral.whole_length = (long)strspn(numeral.whole, DIGITS);
    const char *rest = numeral.whole + numeral.whole_length;
    numeral.fraction = rest + (*rest == '.');
    numeral.fraction_length = (long)strspn(numeral.fraction, DIGITS);
    rest = numeral.fraction + numeral.fraction_length;
    if (end == text || !read_suffix(rest, (size_t)(end - rest), &numeral)) {
        return false;
    }
    *quantity = (struct quantity){.format = numeral.format, .present = true};
    bool fits = evaluate(&numeral, &quantity->value);
    if (numeral.format == FORMAT_BINARY && (!fits || quantity->value > BINARY_CEILING)) {
        quantity->value = BINARY_CEILING;
    } else if (!fits) {
        quantity->value = MILLIS_MAX;
        quantity->too_large = true;
    }
    if (numeral.format == FORMAT_BINARY && quantity->value && quantity->value < 1000) {
        quantity->format = FORMAT_DECIMAL;
    }
    if (!*end && (quantity->too_large || server_keeps_spelling(&numeral, quantity->value))) {
        quantity->spelling = text;
    }
    quantity->value *= *text == '-' ? -1 : 1;
    return true;
}

struct quantity quantity_of(const char *text)
{
    struct quantity quantity = {0};
    if (text && !quantity_parse(text, &quantity)) {
        /* Whatever this is, it must not pass for a number. */
        quantity = (struct quantity){MILLIS_MAX, text, .present = true, .too_large = true};
    }
    return quantity;
}

struct quantity quantity_whole(int64_t count)
{
    return (struct quantity){.value = (millis)count * 1000, .present = true};
}

static struct quantity computed(millis value, enum quantity_format format, bool too_large)
{
    too_large |= value < -MILLIS_MAX;
    return (struct quantity){too_large ? MILLIS_MAX : value, NULL, format, true, too_large};
}

struct quantity quantity_add(struct quantity left, struct quantity right)
{
    millis sum;
    bool overflow = __builtin_add_overflow(left.value, right.value, &sum);
    return computed(sum, left.value ? left.format : right.format,
                    overflow || left.too_large || right.too_large);
}

struct quantity quantity_subtract(struct quantity left, struct quantity right)
{
    right.value = -right.value;
    return quantity_add(left, right);
}

struct quantity quantity_times(struct quantity quantity, int64_t factor)
{
    millis product;
    bool overflow = __builtin_mul_overflow(quantity.value, factor, &product);
    return computed(product, quantity.format, overflow || quantity.too_large);
}

struct quantity quantity_round_up_whole(struct quantity quantity)
{
    millis excess = quantity.value % 1000;
    return excess > 0 ? quantity_add(quantity, (struct quantity){.value = 1000 - excess})
                      : quantity;
}

bool quantity_equal(struct quantity left, struct quantity right)
{
    return left.present == right.present && left.value == right.value;
}

/* Divides by `base` while that is exact, at most `most` times, and tells how often it did. */
static int strip_factors(millis *number, int base, int most)
{
    int count = 0;
    for (; *number && *number % base == 0 && count < most; count++) {
        *number /= base;
    }
    return count;
}

bool quantity_stores_as(struct quantity sum, struct quantity stored)
{
    if (quantity_equal(sum, stored)) {
        return true;
    }
    if (sum.value <= BINARY_CEILING) {
        return false;
    }
    millis decimal = sum.value;
    millis binary = sum.value / 1000;
    return stored.value == BINARY_CEILING ||
           (strip_factors(&decimal, 1000, 99) > 7 && stored.value == decimal * 1000) ||
           (strip_factors(&binary, 1024, 99) > 6 && stored.value == binary * 1000);
}

int quantity_percent(struct quantity part, struct quantity whole)
{
    millis percent = part.value < MILLIS_MAX / 100 && part.value > -MILLIS_MAX / 100
                         ? part.value * 100 / whole.value
                         : part.value / (whole.value / 100 + 1);
    return percent > 9999 ? 9999 : percent < 0 ? 0 : (int)percent;
}

const char *millis_digits(struct arena *arena, millis number)
{
    char digits[48];
    char *start = digits + sizeof digits;
    bool negative = number < 0;
    do {
        *--start = DIGITS[abs((int)(number % 10))];
        number /= 10;
    } while (number);
    if (negative) {
        *--start = '-';
    }
    return arena_strndup(arena, start, (size_t)(digits + sizeof digits - start));
}

const char *quantity_text(struct arena *arena, struct quantity quantity)
{
    if (!quantity.present || quantity.spelling) {
        return arena_strdup(arena, quantity.spelling);
    }
    if (quantity.too_large) {
        return "over " QUANTITY_LIMIT;
    }
    millis number = quantity.value;
    millis size = number < 0 ? -number : number;
    if (quantity.format == FORMAT_BINARY && size % 1000 == 0 && size >= 1024000 &&
        size <= BINARY_CEILING) {
        number /= 1000;
        int kibis = strip_factors(&number, 1024, 6);
        const char *digits = millis_digits(arena, number);
        return kibis ? arena_printf(arena, "%s%ci", digits, BINARY_SUFFIXES[kibis - 1]) : digits;
    }
    int exponent = 3 * strip_factors(&number, 1000, 99) - 3;
    const char *digits = millis_digits(arena, number);
    if (!number || !exponent) {
        return digits;
    }
    return quantity.format == FORMAT_EXPONENT || exponent > 18
               ? arena_printf(arena, "%se%d", digits, exponent)
               : arena_printf(arena, "%s%c", digits, DECIMAL_SUFFIXES[exponent / 3 + 3]);
}
