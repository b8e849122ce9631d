/* The types of a configuration file's fields. A file is checked once, so that whoever reads it
 * afterwards need only tell set from unset. */
#pragma once

#include <jansson.h>

#include "base/error.h"

enum schema_type {
    SCHEMA_TEXT,
    SCHEMA_FLAG,
    SCHEMA_OBJECT,
    SCHEMA_LIST,
    SCHEMA_MAP,
};

/* `inner` is an object's fields, ended by one without a name, or the one type of the values in a
 * list or map. Null fits every type, and unknown fields pass. */
struct schema {
    const char *name;
    enum schema_type type;
    const struct schema *inner;
};

// clang-format off
#define TEXT_FIELD(name) {name, SCHEMA_TEXT, NULL}
#define FLAG_FIELD(name) {name, SCHEMA_FLAG, NULL}
#define OBJECT_FIELD(name, ...) {name, SCHEMA_OBJECT, (const struct schema[]){__VA_ARGS__, {0}}}
#define LIST_FIELD(name, ...) {name, SCHEMA_LIST, (const struct schema[]){__VA_ARGS__}}
#define MAP_FIELD(name, ...) {name, SCHEMA_MAP, (const struct schema[]){__VA_ARGS__}}
// clang-format on

/* An error names the field, but never its value. */
bool schema_check(json_t *document, const struct schema *fields, struct error *error);

/* A copy of a text field. NULL if it is absent or empty. */
const char *schema_text(struct arena *arena, const json_t *object, const char *name);
struct strings schema_texts(struct arena *arena, const json_t *object, const char *name);
