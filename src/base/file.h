/* Reading a small file whole. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Appends the file to `content`; "-" is standard input. More than `limit` bytes is an error. */
bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error);
