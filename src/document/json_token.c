#include "document/json_token.h"

#include <ctype.h>
#include <stdint.h>
#include <string.h>

#include "document/number.h"

enum {
    LONGEST_NUMBER = 1000,
    UNICODE_ESCAPE_LENGTH = 6,
};

static enum token_state invalid(struct json_token *token, const char *problem)
{
    token->problem = problem;
    return TOKEN_INVALID;
}

/* The next quote, backslash or control character. */
static const char *skip_ordinary(const char *cursor)
{
    while ((unsigned char)*cursor >= ' ' && *cursor != '"' && *cursor != '\\') {
        cursor++;
    }
    return cursor;
}

/* The end of the escape at `backslash`, or NULL with `stop` at the byte that does not belong. */
static const char *skip_escape(const char *backslash, const char **stop)
{
    *stop = backslash + 1;
    if (**stop != 'u') {
        return **stop && strchr("\"\\/bfnrt", **stop) ? backslash + 2 : NULL;
    }
    for (++*stop; *stop < backslash + UNICODE_ESCAPE_LENGTH; ++*stop) {
        if (!isxdigit((unsigned char)**stop)) {
            return NULL;
        }
    }
    return *stop;
}

static enum token_state scan_string(struct json_token *token, const char *start, const char *end)
{
    const char *cursor = start + (token->length ? token->length : 1);
    for (;;) {
        cursor = skip_ordinary(cursor);
        token->length = (size_t)(cursor - start);
        if (*cursor == '"') {
            token->length++;
            return TOKEN_WHOLE;
        }
        if (*cursor != '\\') {
            return cursor == end ? TOKEN_CUT_SHORT
                                 : invalid(token, "a string holds a line break or control code");
        }
        const char *stop = NULL;
        token->escaped = true;
        cursor = skip_escape(cursor, &stop);
        if (!cursor) {
            return stop == end ? TOKEN_CUT_SHORT : invalid(token, "a string has an unknown escape");
        }
    }
}

/* NULL unless there is at least one. */
static const char *skip_digits(const char *cursor)
{
    const char *start = cursor;
    while (isdigit((unsigned char)*cursor)) {
        cursor++;
    }
    return cursor == start ? NULL : cursor;
}

static bool is_number(const char *cursor, const char *end)
{
    cursor += *cursor == '-';
    cursor = *cursor == '0' ? cursor + 1 : skip_digits(cursor);
    if (cursor && *cursor == '.') {
        cursor = skip_digits(cursor + 1);
    }
    if (cursor && (*cursor == 'e' || *cursor == 'E')) {
        cursor = skip_digits(cursor + 1 + (cursor[1] == '+' || cursor[1] == '-'));
    }
    return cursor == end;
}

static bool is_word(const char *start, size_t length, const char *word)
{
    return length == strlen(word) && memcmp(start, word, length) == 0;
}

static enum token_state scan_bare(struct json_token *token, const char *start, const char *end)
{
    const char *cursor = start + token->length;
    while (isalnum((unsigned char)*cursor) || *cursor == '-' || *cursor == '+' || *cursor == '.') {
        cursor++;
    }
    size_t length = token->length = (size_t)(cursor - start);
    if (length > LONGEST_NUMBER) {
        return invalid(token, "an unquoted value is longer than the limit of 1000 characters");
    }
    if (cursor == end) {
        return TOKEN_CUT_SHORT;
    }
    bool valid = is_word(start, length, "true") || is_word(start, length, "false") ||
                 is_word(start, length, "null") || is_number(start, cursor);
    return valid ? TOKEN_WHOLE : invalid(token, "expected a value");
}

enum token_state json_token_scan(struct json_token *token, const char *start, const char *end)
{
    return *start == '"' ? scan_string(token, start, end) : scan_bare(token, start, end);
}

static json_t *number_value(const char *start, size_t length)
{
    char text[LONGEST_NUMBER + 1];
    memcpy(text, start, length);
    text[length] = '\0';
    return number_from_decimal(text);
}

json_t *json_token_value(struct json_token *token, const char *start)
{
    switch (*start) {
    case 't':
        return json_true();
    case 'f':
        return json_false();
    case 'n':
        return json_null();
    case '"':
        token->problem = "a string is not valid Unicode; save the file as UTF-8";
        return token->escaped
                   ? json_loadb(start, token->length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL)
                   : json_stringn(start + 1, token->length - 2);
    default:
        token->problem = "a number is too large";
        return number_value(start, token->length);
    }
}
