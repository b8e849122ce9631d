/* Memory that is handed out piece by piece and released all at once, and lists that grow in it.
 * Running out of memory aborts, so no caller checks for NULL. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#define NEVER_NULL __attribute__((returns_nonnull))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Ready to use when zeroed. */
struct arena {
    struct arena_block *blocks;
};

/* realloc that aborts instead of failing. */
NEVER_NULL void *memory_resize(void *memory, size_t size);

NEVER_NULL void *arena_alloc(struct arena *arena, size_t size); /* zeroed */
NEVER_NULL void *arena_alloc_raw(struct arena *arena, size_t size);
NEVER_NULL void *arena_copy(struct arena *arena, const void *bytes, size_t size);
char *arena_strdup(struct arena *arena, const char *text); /* NULL gives NULL */
NEVER_NULL char *arena_strndup(struct arena *arena, const char *text, size_t length);
NEVER_NULL char *arena_printf(struct arena *arena, const char *format, ...) PRINTF_LIKE(2);
NEVER_NULL char *arena_vprintf(struct arena *arena, const char *format, va_list arguments);

/* Forgets every allocation, but keeps a block for the next ones. */
void arena_reset(struct arena *arena);
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, (count) * sizeof(type)))
#define ARENA_CLONE(arena, pointer) arena_copy(arena, pointer, sizeof *(pointer))

/* The members of a growing array: `struct numbers { LIST_OF(int); };`. Empty when zeroed.
 * Growth moves the items, so hold no pointer to one across a LIST_PUSH. */
#define LIST_OF(type)                                                                              \
    __typeof__(type) *items;                                                                       \
    size_t count, capacity

NEVER_NULL void *list_make_room(struct arena *arena, void *items, size_t count, size_t *capacity,
                                size_t item_size);

#define LIST_PUSH(arena, list, ...)                                                                \
    do {                                                                                           \
        __typeof__(*(list).items) pushed = __VA_ARGS__;                                            \
        (list).items =                                                                             \
            list_make_room(arena, (list).items, (list).count, &(list).capacity, sizeof pushed);    \
        (list).items[(list).count++] = pushed;                                                     \
    } while (0)

#define LIST_LAST(list) (&(list).items[(list).count - 1])

/* `item` points at each item in turn. */
#define LIST_EACH(item, list)                                                                      \
    for (__typeof__(*(list).items) *(item) = (list).items;                                         \
         (item) && (item) < (list).items + (list).count; (item)++)

void list_sort(void *items, size_t count, size_t item_size,
               int (*compare)(const void *, const void *));
#define LIST_SORT(list, compare)                                                                   \
    list_sort((list).items, (list).count, sizeof *(list).items, compare)

struct strings {
    LIST_OF(const char *);
};

bool strings_contain(const struct strings *strings, const char *text);
void strings_add_once(struct arena *arena, struct strings *strings, const char *text);
void strings_sort(struct strings *strings);
NEVER_NULL char *strings_join(struct arena *arena, const struct strings *strings,
                              const char *separator);
