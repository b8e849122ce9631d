/* Scratch files, comparisons and random values for the document tests. */
#pragma once

#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/text.h"
#include "document/document.h"
#include "unit.h"

/* A path under the temporary folder, for mkstemp or mkdtemp. */
static inline char *scratch_pattern(struct arena *arena)
{
    return arena_printf(arena, "%s/document-XXXXXX", text_or(getenv("TMPDIR"), "/tmp"));
}

/* The caller unlinks it. */
static inline const char *scratch_file(struct arena *arena, const char *bytes, size_t length)
{
    char *path = scratch_pattern(arena);
    int file = mkstemp(path);
    assert_true(file >= 0);
    assert_int_equal(write(file, bytes, length), length);
    close(file);
    return path;
}

/* Compact JSON with ' for ", which keeps the tables readable. */
static inline const char *shown(struct arena *arena, const json_t *value)
{
    char *dumped = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    assert_non_null(dumped);
    char *text = arena_strdup(arena, text_or(dumped, ""));
    free(dumped);
    for (char *quote = strchr(text, '"'); quote; quote = strchr(quote, '"')) {
        *quote = '\'';
    }
    return text;
}

/* An expectation that ends with "..." need only begin the outcome. */
static inline void check_outcome(const char *input, const char *outcome, const char *expected)
{
    bool matches = text_ends_with(expected, "...")
                       ? strncmp(outcome, expected, strlen(expected) - 3) == 0
                       : text_equal(outcome, expected);
    if (!matches) {
        fail_msg("%.300s\ngave     %.300s\nexpected %s", input, outcome, expected);
    }
}

/* Made of pieces that mean something in YAML or JSON. */
static inline json_t *random_string(uint64_t *seed)
{
    static const char *const pieces[] = {
        "a",  "no",   "Y",   "null",     "~",      "0",          "1",    "0x",     ".",    "e",
        "_",  "-",    ":",   " ",        "#",      "\n",         "\r",   "\t",     "\"",   "'",
        "\\", "{",    "]",   ",",        "&",      "*",          "!",    "|",      "%",    "<<",
        "é",  ".inf", "---", "\xC2\x85", "\u2028", "\U0001F600", "\x7F", "\uFEFF", "items"};
    struct buffer text = {0};
    for (size_t left = random_below(seed, 5); left > 0; left--) {
        buffer_add(&text, pieces[random_below(seed, COUNT_OF(pieces))]);
    }
    json_t *string = json_string(buffer_text(&text));
    buffer_free(&text);
    return string;
}

static inline json_t *random_value(uint64_t *seed, int depth);

static inline json_t *random_object(uint64_t *seed, int depth)
{
    json_t *object = json_object();
    for (size_t left = random_below(seed, 5); left > 0; left--) {
        json_t *key = random_string(seed);
        json_object_set_new(object, json_string_value(key), random_value(seed, depth - 1));
        json_decref(key);
    }
    return object;
}

static inline json_t *random_value(uint64_t *seed, int depth)
{
    json_int_t number = (json_int_t)random_below(seed, 2000000) - 1000000;
    switch (random_below(seed, depth > 0 ? 10 : 7)) {
    case 0:
        return number % 3 ? json_boolean(number > 0) : json_null();
    case 1:
        return json_integer(number * 9000000000001);
    case 2: /* never a whole number, which would come back as an integer */
        return json_real(((double)number + 0.1) / (number % 2 ? 1 : 1e13));
    case 3:
        return json_stringn("a\0b", 3);
    case 7: {
        json_t *array = json_array();
        for (size_t left = random_below(seed, 4); left > 0; left--) {
            json_array_append_new(array, random_value(seed, depth - 1));
        }
        return array;
    }
    case 8:
    case 9:
        return random_object(seed, depth);
    default:
        return random_string(seed);
    }
}
