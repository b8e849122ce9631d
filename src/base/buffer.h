/* Bytes that grow on the heap. Empty when zeroed; always followed by a NUL once written to. */
#pragma once

#include "base/arena.h"

struct buffer {
    char *bytes;
    size_t length, capacity;
};

void buffer_append(struct buffer *buffer, const void *bytes, size_t length);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_truncate(struct buffer *buffer, size_t length);
void buffer_drop_front(struct buffer *buffer, size_t length);
NEVER_NULL const char *buffer_text(const struct buffer *buffer);

/* Moves the text into the arena and frees the buffer. */
NEVER_NULL char *buffer_finish(struct buffer *buffer, struct arena *arena);
void buffer_free(struct buffer *buffer);
