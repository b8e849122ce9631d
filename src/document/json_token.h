/* Finds the end of a JSON string, number or word, checks it, and builds its value on request. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

enum token_state {
    TOKEN_WHOLE,
    TOKEN_CUT_SHORT,
    TOKEN_INVALID,
};

/* Zeroed before a new token. After TOKEN_CUT_SHORT, scanning carries on from `length`. */
struct json_token {
    size_t length; /* with the quotes of a string */
    bool escaped;
    const char *problem;
};

/* The text runs from `start` to `end`, where there is a NUL. */
enum token_state json_token_scan(struct json_token *token, const char *start, const char *end);

/* The value of a whole token. NULL sets `problem`. */
json_t *json_token_value(struct json_token *token, const char *start);
