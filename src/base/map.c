#include "base/map.h"

#include <stdlib.h>
#include <string.h>

/* FNV-1a, with the high bits folded down because the table uses the low ones. */
uint64_t hash_text(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325U;
    for (; *text; text++) {
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3U;
    }
    return hash ^ (hash >> 32);
}

/* The entry that holds the key, or the free one where it belongs. */
static struct map_entry *probe(const struct map *map, const char *key)
{
    size_t mask = map->capacity - 1;
    size_t index = hash_text(key) & mask;
    while (map->entries[index].key && strcmp(map->entries[index].key, key) != 0) {
        index = (index + 1) & mask;
    }
    return &map->entries[index];
}

void *map_get(const struct map *map, const char *key)
{
    return map->count ? probe(map, key)->value : NULL;
}

static void grow(struct arena *arena, struct map *map)
{
    struct map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 4};
    size_t size = larger.capacity * sizeof *larger.entries;
    larger.entries =
        memset(arena ? arena_alloc_raw(arena, size) : memory_resize(NULL, size), 0, size);
    MAP_EACH (entry, map) {
        *probe(&larger, entry->key) = *entry;
    }
    if (!arena) {
        free(map->entries);
    }
    *map = larger;
}

void map_put(struct arena *arena, struct map *map, const char *key, void *value)
{
    if ((map->count + 1) * 4 > map->capacity * 3) {
        grow(arena, map);
    }
    struct map_entry *entry = probe(map, key);
    map->count += !entry->key;
    *entry = (struct map_entry){key, value};
}

void map_remove(struct map *map, const char *key)
{
    struct map_entry *entry = map->count ? probe(map, key) : NULL;
    if (!entry || !entry->key) {
        return;
    }
    *entry = (struct map_entry){0};
    map->count--;
    /* The entries after the gap may have probed past it, so each is placed again. */
    size_t mask = map->capacity - 1;
    for (size_t index = (size_t)(entry - map->entries + 1) & mask; map->entries[index].key;
         index = (index + 1) & mask) {
        struct map_entry moved = map->entries[index];
        map->entries[index] = (struct map_entry){0};
        *probe(map, moved.key) = moved;
    }
}

void map_free(struct map *map)
{
    free(map->entries);
    *map = (struct map){0};
}

struct map_entry *map_next(const struct map *map, const struct map_entry *previous)
{
    for (size_t index = previous ? (size_t)(previous - map->entries) + 1 : 0; index < map->capacity;
         index++) {
        if (map->entries[index].key) {
            return &map->entries[index];
        }
    }
    return NULL;
}

struct strings map_sorted_keys(struct arena *arena, const struct map *map)
{
    struct strings keys = {0};
    MAP_EACH (entry, map) {
        LIST_PUSH(arena, keys, entry->key);
    }
    strings_sort(&keys);
    return keys;
}
