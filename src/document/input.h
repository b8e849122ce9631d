/* A file or pipe whose beginning can be looked at before it is read. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "document/sink.h"

struct input {
    FILE *file;
    struct buffer head;
    size_t head_used;
    int problem; /* errno, once a read has failed */
};

/* Gives the head again, and then the rest. 0 is the end, or a failure. */
size_t input_read(struct input *input, void *bytes, size_t size);

/* What errors and places call the path. */
const char *input_name(const char *path);

/* Passes the documents of a YAML or JSON file to the sink; "-" is standard input.
 * Errors start with the file's name and line. */
bool input_parse(const char *path, struct sink *sink, struct error *error);
