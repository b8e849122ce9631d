/* YAML and JSON files to jansson values, read as kubectl reads them, and values back to YAML. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"

/* The first document of a small file, such as a kubeconfig. An empty file gives JSON null.
 * The caller owns the result; NULL is failure. */
json_t *document_load(const char *path, struct error *error);

struct document_place {
    const char *file; /* as the user named it, or "standard input" */
    long line;        /* where the object starts */
};

/* Values and places are lent for the call. YAML aliases share their values, so make a deep copy
 * before changing one. If a call fails, the reader puts "FILE:LINE" before its error and stops. */
struct document_visitor {
    void *context;
    /* Each object, with lists expanded. `kind` and `apiVersion` are non-empty strings: items of
     * a typed list are given them. */
    bool (*object)(void *context, json_t *object, struct document_place place, struct error *error);
    /* Optional. After the items of each list, even an empty one: its members other than `items`. */
    bool (*list)(void *context, json_t *envelope, struct document_place place, struct error *error);
    /* Optional. After each file's last object. */
    void (*file_end)(void *context, const char *file);
    /* Optional, ended by NULL. Members with these names are checked but not built, at any depth,
     * if they hold an object or an array. A label or a resource of the same name therefore stays.
     */
    const char *const *unwanted;
};

/* Reads a file, a folder or "-" (standard input), holding one list item in memory at a time. */
bool document_read_objects(const char *path, bool recursive, const struct document_visitor *visitor,
                           struct error *error);

/* A JSON number as the shortest decimal that reads back the same: 0.1 is "0.1", 1e9 is
 * "1000000000". */
const char *document_number_text(struct arena *arena, const json_t *number);

/* Block-style YAML, in which strings stay strings. A write error is left in the stream's state. */
void document_write_yaml(FILE *stream, const json_t *value);
