/* A hash table from text to pointers. Empty when zeroed. It borrows its keys. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

struct map_entry {
    const char *key;
    void *value;
};

struct map {
    struct map_entry *entries;
    size_t count, capacity;
};

void *map_get(const struct map *map, const char *key);

/* Adds or replaces. The table grows in `arena`, or on the heap if that is NULL; then the caller
 * ends it with map_free. */
void map_put(struct arena *arena, struct map *map, const char *key, void *value);
void map_remove(struct map *map, const char *key);
void map_free(struct map *map);

struct map_entry *map_next(const struct map *map, const struct map_entry *previous);
struct strings map_sorted_keys(struct arena *arena, const struct map *map);

/* Visits the entries in no particular order. */
#define MAP_EACH(entry, map)                                                                       \
    for (struct map_entry * (entry) = map_next(map, NULL); (entry); (entry) = map_next(map, entry))

uint64_t hash_text(const char *text);
