/* Comparing text, and making outside text safe for a terminal, a URL or a shell. */
#pragma once

#include <string.h>

#include "base/arena.h"

static inline const char *text_or(const char *text, const char *fallback)
{
    return text && *text ? text : fallback;
}

static inline bool text_is_set(const char *text)
{
    return text && *text;
}

/* NULL equals the empty string. */
static inline bool text_equal(const char *left, const char *right)
{
    return strcmp(left ? left : "", right ? right : "") == 0;
}

/* What follows the prefix, or NULL if the text does not start with it. */
static inline const char *text_after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

/* The "s" of "2 pods". */
static inline const char *text_plural(long long count)
{
    return count == 1 ? "" : "s";
}

bool text_ends_with(const char *text, const char *suffix);
NEVER_NULL char *text_lower(struct arena *arena, const char *text);
NEVER_NULL char *text_trim(struct arena *arena, const char *text, size_t length);

/* The trimmed, non-empty parts between any of the separators. */
struct strings text_split(struct arena *arena, const char *text, const char *separators);

/* Edits needed to turn one into the other, ignoring case. Large for text past 255 bytes. */
size_t text_distance(const char *left, const char *right);

/* The text with "?" for each control character, and for whatever the locale cannot show. */
NEVER_NULL const char *text_printable(struct arena *arena, const char *text);

/* Columns that printable text takes, and the bytes of it that fit in a number of columns. */
size_t text_width(const char *text);
size_t text_fit(const char *text, size_t columns);

/* Printable text broken at spaces. A word longer than the width keeps a line to itself. */
struct strings text_wrap(struct arena *arena, const char *text, size_t columns);

/* One word for a POSIX shell, quoted only if it has to be. */
NEVER_NULL const char *text_shell_word(struct arena *arena, const char *text);

/* One path segment or query value of a URL. */
NEVER_NULL const char *text_url_part(struct arena *arena, const char *text);
