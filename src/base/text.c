#include "base/text.h"

#include <ctype.h>
#include <stdint.h>
#include <wchar.h>

#include "base/buffer.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

char *text_lower(struct arena *arena, const char *text)
{
    char *lower = arena_strndup(arena, text, strlen(text));
    for (char *each = lower; *each; each++) {
        *each = (char)tolower((unsigned char)*each);
    }
    return lower;
}

char *text_trim(struct arena *arena, const char *text, size_t length)
{
    for (; length && isspace((unsigned char)*text); length--) {
        text++;
    }
    while (length && isspace((unsigned char)text[length - 1])) {
        length--;
    }
    return arena_strndup(arena, text, length);
}

struct strings text_split(struct arena *arena, const char *text, const char *separators)
{
    struct strings parts = {0};
    while (*text) {
        size_t length = strcspn(text, separators);
        const char *part = text_trim(arena, text, length);
        if (*part) {
            LIST_PUSH(arena, parts, part);
        }
        text += length + (text[length] != '\0');
    }
    return parts;
}

size_t text_distance(const char *left, const char *right)
{
    size_t row[256];
    size_t length = strlen(right);
    if (length >= COUNT_OF(row) || strlen(left) >= COUNT_OF(row)) {
        return SIZE_MAX / 2;
    }
    for (size_t column = 0; column <= length; column++) {
        row[column] = column;
    }
    for (; *left; left++) {
        size_t diagonal = row[0]++;
        for (size_t column = 1; column <= length; column++) {
            bool same = tolower((unsigned char)*left) == tolower((unsigned char)right[column - 1]);
            size_t replace = diagonal + !same;
            diagonal = row[column];
            size_t skip = (diagonal < row[column - 1] ? diagonal : row[column - 1]) + 1;
            row[column] = replace < skip ? replace : skip;
        }
    }
    return row[length];
}

/* The length in bytes of the first character, and its width, which is -1 if it is not printable. */
static size_t next_character(const char *text, int *width)
{
    if ((unsigned char)*text < 0x80) {
        *width = *text >= ' ' && *text != 0x7f ? 1 : -1;
        return 1;
    }
    wchar_t character = 0;
    size_t length = mbrtowc(&character, text, strnlen(text, 8), &(mbstate_t){0});
    if (length > 8) {
        *width = -1;
        return 1;
    }
    bool reorders = (character >= 0x2028 && character <= 0x202e) ||
                    (character >= 0x2066 && character <= 0x2069);
    *width = reorders ? -1 : wcwidth(character);
    return length;
}

const char *text_printable(struct arena *arena, const char *text)
{
    char *printable = arena_alloc_raw(arena, strlen(text) + 1);
    char *end = printable;
    while (*text) {
        int width;
        size_t length = next_character(text, &width);
        if (width < 0) {
            *end++ = *text == '\n' || *text == '\t' ? ' ' : '?';
        } else {
            end = (char *)memcpy(end, text, length) + length;
        }
        text += length;
    }
    *end = '\0';
    return printable;
}

static size_t measure(const char *text, size_t most_columns, size_t *columns)
{
    size_t bytes = 0;
    for (*columns = 0; text[bytes];) {
        int width;
        size_t length = next_character(text + bytes, &width);
        size_t wider = *columns + (size_t)(width < 0 ? 1 : width);
        if (wider > most_columns) {
            break;
        }
        *columns = wider;
        bytes += length;
    }
    return bytes;
}

size_t text_width(const char *text)
{
    size_t columns;
    measure(text, SIZE_MAX, &columns);
    return columns;
}

size_t text_fit(const char *text, size_t columns)
{
    size_t used;
    return measure(text, columns, &used);
}

struct strings text_wrap(struct arena *arena, const char *text, size_t columns)
{
    struct strings lines = {0};
    while (*text) {
        size_t end = text_fit(text, columns);
        while (end && text[end] && text[end] != ' ') {
            end--;
        }
        if (!end) {
            end = strcspn(text, " ");
        }
        LIST_PUSH(arena, lines, arena_strndup(arena, text, end));
        text += end + strspn(text + end, " ");
    }
    return lines;
}

const char *text_shell_word(struct arena *arena, const char *text)
{
    if (*text && !text[strspn(text, LETTERS_AND_DIGITS "-_./:=,@")]) {
        return text;
    }
    struct buffer word = {0};
    buffer_add(&word, "'");
    for (; *text; text++) {
        buffer_append(&word, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
    }
    buffer_add(&word, "'");
    return buffer_finish(&word, arena);
}

const char *text_url_part(struct arena *arena, const char *text)
{
    /* "." and ".." would be read as steps along the path. */
    const char *plain = text[strspn(text, ".")] ? LETTERS_AND_DIGITS "-_.~" : "";
    struct buffer part = {0};
    for (; *text; text++) {
        if (strchr(plain, *text)) {
            buffer_append(&part, text, 1);
        } else {
            buffer_printf(&part, "%%%02X", (unsigned char)*text);
        }
    }
    return buffer_finish(&part, arena);
}
