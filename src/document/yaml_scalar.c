#include "document/yaml_scalar.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <yaml.h>

#include "base/buffer.h"
#include "base/text.h"
#include "document/number.h"

#define DIGITS "0123456789"

enum {
    LONGEST_WORD = 5
};

/* `words` has a space on either side of each word. */
static bool is_among(const char *text, size_t length, const char *words)
{
    if (length > LONGEST_WORD || memchr(text, ' ', length)) {
        return false;
    }
    char spaced[LONGEST_WORD + 3] = " ";
    memcpy(spaced + 1, text, length);
    spaced[length + 1] = ' ';
    return strstr(words, spaced) != NULL;
}

/* Binary, octal and hexadecimal integers. */
static json_t *integer_with_base(const char *text)
{
    bool negative = *text == '-';
    text += negative || *text == '+';
    if (text[0] != '0' || !text[1]) {
        return NULL;
    }
    int prefix = tolower((unsigned char)text[1]);
    int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 8;
    const char *digits = text + (base != 8 || prefix == 'o' ? 2 : 1);
    const char *allowed = base == 16 ? DIGITS "abcdefABCDEF" : base == 8 ? "01234567" : "01";
    if (!*digits || digits[strspn(digits, allowed)]) {
        return NULL;
    }
    errno = 0;
    unsigned long long magnitude = strtoull(digits, NULL, base);
    if (errno || (negative && magnitude > (unsigned long long)LLONG_MAX + 1)) {
        return NULL;
    }
    return negative || magnitude <= LLONG_MAX
               ? json_integer((json_int_t)(negative ? 0 - magnitude : magnitude))
               : json_real((double)magnitude);
}

static bool is_decimal(const char *text)
{
    text += *text == '-' || *text == '+';
    size_t whole = strspn(text, DIGITS);
    text += whole;
    size_t fraction = *text == '.' ? strspn(++text, DIGITS) : 0;
    text += fraction;
    if (*text == 'e' || *text == 'E') {
        text += 1 + (text[1] == '-' || text[1] == '+');
        if (!*text) {
            return false;
        }
        text += strspn(text, DIGITS);
    }
    return whole + fraction > 0 && !*text;
}

static json_t *number(const char *text)
{
    struct buffer bare = {0};
    for (const char *part = text; *part; part += strspn(part, "_")) {
        size_t length = strcspn(part, "_");
        buffer_append(&bare, part, length);
        part += length;
    }
    json_t *value = integer_with_base(buffer_text(&bare));
    if (!value && is_decimal(buffer_text(&bare))) {
        value = number_from_decimal(buffer_text(&bare));
    }
    buffer_free(&bare);
    return value;
}

json_t *yaml_scalar_plain(const char *text, size_t length)
{
    if (!length || is_among(text, length, " ~ null Null NULL ")) {
        return json_null();
    }
    if (is_among(text, length, " y Y yes Yes YES on On ON true True TRUE ")) {
        return json_true();
    }
    if (is_among(text, length, " n N no No NO off Off OFF false False FALSE ")) {
        return json_false();
    }
    if (is_among(text, length,
                 " .inf .Inf .INF +.inf +.Inf +.INF -.inf -.Inf -.INF .nan .NaN .NAN ")) {
        return NULL;
    }
    json_t *value = strchr(DIGITS "+-.", *text) && !text_after(text, "._") ? number(text) : NULL;
    return value ? value : json_stringn_nocheck(text, length);
}

json_t *yaml_scalar_tagged(const char *tag, const char *text, size_t length)
{
    static const struct {
        const char *tag;
        json_type type, other_type;
    } typed[] = {
        {YAML_INT_TAG, JSON_INTEGER, JSON_INTEGER},
        {YAML_FLOAT_TAG, JSON_REAL, JSON_INTEGER},
        {YAML_BOOL_TAG, JSON_TRUE, JSON_FALSE},
        {YAML_NULL_TAG, JSON_NULL, JSON_NULL},
    };
    for (size_t index = 0; index < COUNT_OF(typed); index++) {
        if (text_equal(tag, typed[index].tag)) {
            json_t *value = strlen(text) == length ? yaml_scalar_plain(text, length) : NULL;
            if (value && (json_typeof(value) == typed[index].type ||
                          json_typeof(value) == typed[index].other_type)) {
                return value;
            }
            json_decref(value);
            return NULL;
        }
    }
    return json_stringn_nocheck(text, length);
}
