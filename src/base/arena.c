#include "base/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer the gaps between allocations are poisoned, so overruns still show. */
#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum {
    ALIGNMENT = 16,
    FIRST_BLOCK = 1024,
    LARGEST_BLOCK = 256 * 1024,
};

struct arena_block {
    struct arena_block *next;
    size_t size, used;
    _Alignas(ALIGNMENT) unsigned char bytes[];
};

void *memory_resize(void *memory, size_t size)
{
    void *resized = realloc(memory, size ? size : 1);
    if (!resized) {
        fputs("error: out of memory\n", stderr);
        abort();
    }
    return resized;
}

static struct arena_block *add_block(struct arena *arena, size_t needed)
{
    size_t size = arena->blocks ? arena->blocks->size * 2 : FIRST_BLOCK;
    size = size > LARGEST_BLOCK ? LARGEST_BLOCK : size;
    size = size < needed ? needed : size;
    struct arena_block *block = memory_resize(NULL, sizeof *block + size);
    *block = (struct arena_block){.next = arena->blocks, .size = size};
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    arena->blocks = block;
    return block;
}

void *arena_alloc_raw(struct arena *arena, size_t size)
{
    size_t padded = (size + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    struct arena_block *block = arena->blocks;
    if (!block || block->size - block->used < padded) {
        block = add_block(arena, padded);
    }
    void *memory = block->bytes + block->used;
    block->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    return memset(arena_alloc_raw(arena, size), 0, size);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    void *copy = arena_alloc_raw(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

char *arena_strndup(struct arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    return length ? memcpy(copy, text, length) : copy;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    char small[256];
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(small, sizeof small, format, arguments) + 1;
    char *text = arena_alloc_raw(arena, size);
    if (size <= sizeof small) {
        memcpy(text, small, size);
    } else {
        vsnprintf(text, size, format, again);
    }
    va_end(again);
    return text;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

void arena_reset(struct arena *arena)
{
    struct arena_block *kept = arena->blocks;
    if (!kept) {
        return;
    }
    arena_free(&(struct arena){kept->next});
    kept->next = NULL;
    kept->used = 0;
    ASAN_POISON_MEMORY_REGION(kept->bytes, kept->size);
}

void arena_free(struct arena *arena)
{
    struct arena_block *block = arena->blocks;
    arena->blocks = NULL;
    while (block) {
        struct arena_block *next = block->next;
        free(block);
        block = next;
    }
}

void *list_make_room(struct arena *arena, void *items, size_t count, size_t *capacity,
                     size_t item_size)
{
    if (count < *capacity) {
        return items;
    }
    *capacity = count ? count * 2 : 4;
    void *larger = arena_alloc_raw(arena, *capacity * item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

void list_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *))
{
    if (count > 1) {
        qsort(items, count, item_size, compare);
    }
}

bool strings_contain(const struct strings *strings, const char *text)
{
    LIST_EACH (each, *strings) {
        if (strcmp(*each, text) == 0) {
            return true;
        }
    }
    return false;
}

void strings_add_once(struct arena *arena, struct strings *strings, const char *text)
{
    if (!strings_contain(strings, text)) {
        LIST_PUSH(arena, *strings, text);
    }
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void strings_sort(struct strings *strings)
{
    LIST_SORT(*strings, compare_strings);
}

char *strings_join(struct arena *arena, const struct strings *strings, const char *separator)
{
    size_t size = 1;
    LIST_EACH (each, *strings) {
        size += strlen(*each) + strlen(separator);
    }
    char *joined = arena_alloc(arena, size);
    char *end = joined;
    LIST_EACH (each, *strings) {
        end = stpcpy(stpcpy(end, each == strings->items ? "" : separator), *each);
    }
    return joined;
}
