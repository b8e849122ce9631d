#include "document/number.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <locale.h>
#include <stdlib.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

#include "document/document.h"

json_t *number_from_double(double value)
{
    bool exact = value >= -0x1p53 && value <= 0x1p53 && value == (double)(json_int_t)value;
    return exact ? json_integer((json_int_t)value) : json_real(value);
}

json_t *number_from_decimal(const char *text)
{
    char *end = NULL;
    errno = 0;
    long long whole = strtoll(text, &end, 10);
    if (!*end && !errno) {
        return json_integer(whole);
    }
    /* The user's locale may have a decimal comma. */
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    double value = strtod_l(text, NULL, plain);
    freelocale(plain);
    return number_from_double(value);
}

/* The fewest digits that identify the magnitude, and the power of ten of the first. */
static int shortest_digits(double magnitude, char *digits, int *exponent)
{
    char text[40];
    for (int decimals = 0; decimals < DBL_DECIMAL_DIG; decimals++) {
        snprintf(text, sizeof text, "%.*e", decimals, magnitude);
        if (strtod(text, NULL) == magnitude) {
            break;
        }
    }
    int count = 0;
    const char *cursor = text;
    for (; *cursor != 'e'; cursor++) {
        if (isdigit((unsigned char)*cursor)) {
            digits[count++] = *cursor;
        }
    }
    digits[count] = '\0';
    *exponent = (int)strtol(cursor + 1, NULL, 10);
    return count;
}

const char *document_number_text(struct arena *arena, const json_t *number)
{
    if (json_is_integer(number)) {
        return arena_printf(arena, "%" JSON_INTEGER_FORMAT, json_integer_value(number));
    }
    static const char zeros[] = "00000000000000000000";
    double value = json_real_value(number);
    const char *sign = value < 0 ? "-" : "";
    char digits[DBL_DECIMAL_DIG + 1];
    int exponent = 0;
    int count = shortest_digits(value < 0 ? -value : value, digits, &exponent);
    /* Go changes notation at these sizes, and a quantity keeps the notation that it came in. */
    if (exponent < -6 || exponent > 20) {
        return arena_printf(arena, "%s%.1s%s%se%+d", sign, digits, count > 1 ? "." : "", digits + 1,
                            exponent);
    }
    if (exponent < 0) {
        return arena_printf(arena, "%s0.%.*s%s", sign, -exponent - 1, zeros, digits);
    }
    int whole = exponent + 1;
    return whole < count ? arena_printf(arena, "%s%.*s.%s", sign, whole, digits, digits + whole)
                         : arena_printf(arena, "%s%s%.*s", sign, digits, whole - count, zeros);
}
