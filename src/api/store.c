#include "api/store.h"

#include <stdlib.h>

#include "base/text.h"

struct packed {
    const struct resource *resource;
    size_t size;
    bool whole;
    uint8_t bytes[]; /* the message, and then the name, which is the map's key */
};

struct coverage {
    bool recorded;
    const struct gap *gap;
};

/* One resource in one namespace. */
struct shelf {
    struct map objects;
    struct coverage coverage;
};

/* One resource. */
struct stock {
    struct map shelves;
    struct coverage coverage;
};

const char *gap_describe(struct arena *arena, const struct gap *gap, const char *resource)
{
    switch (gap->kind) {
    case GAP_UNREAD:
        return arena_printf(arena, "%s %s", text_or(gap->detail, "the dump has no"), resource);
    case GAP_FORBIDDEN:
        return arena_printf(arena, "you may not list %s %s", resource, gap->detail);
    case GAP_NOT_FOUND:
        return arena_printf(arena, "the server does not serve %s", resource);
    default:
        return arena_printf(arena, "listing %s failed (%s)", resource, gap->detail);
    }
}

const struct gap *catalog_gap(struct arena *arena, const struct catalog *catalog,
                              const char *resource)
{
    struct gap gap = {catalog->failure ? GAP_FAILED : GAP_UNREAD, catalog->failure};
    if (strings_contain(&catalog->stale_groups, resource_group(resource))) {
        gap = (struct gap){GAP_UNAVAILABLE, "discovery cannot reach their API"};
    } else if (catalog->discovered) {
        gap.kind = GAP_NOT_FOUND;
    }
    return ARENA_CLONE(arena, &gap);
}

static void *need_entry(struct store *store, struct map *map, const char *key, size_t size)
{
    void *entry = map_get(map, key);
    if (!entry) {
        entry = arena_alloc(&store->arena, size);
        map_put(&store->arena, map, arena_strdup(&store->arena, key), entry);
    }
    return entry;
}

static struct stock *need_stock(struct store *store, const char *resource)
{
    return need_entry(store, &store->stocks, resource, sizeof(struct stock));
}

static struct shelf *need_shelf(struct store *store, const char *resource, const char *namespace)
{
    return need_entry(store, &need_stock(store, resource)->shelves, namespace,
                      sizeof(struct shelf));
}

static const struct shelf *find_shelf(const struct store *store, const char *resource,
                                      const char *namespace)
{
    static const struct shelf EMPTY;
    const struct stock *stock = map_get(&store->stocks, resource);
    const struct shelf *shelf = stock && namespace ? map_get(&stock->shelves, namespace) : NULL;
    return shelf ? shelf : &EMPTY;
}

void store_put(struct store *store, struct object *object)
{
    object_prune(object);
    size_t size = protobuf_c_message_get_packed_size(object->message);
    size_t name_size = strlen(object->metadata->name) + 1;
    struct packed *packed = memory_resize(NULL, sizeof *packed + size + name_size);
    *packed = (struct packed){object->resource, size, object->whole};
    protobuf_c_message_pack(object->message, packed->bytes);
    const char *name = memcpy(packed->bytes + size, object->metadata->name, name_size);

    struct shelf *shelf = need_shelf(store, object->resource->name, object->metadata->namespace_);
    struct packed *replaced = map_get(&shelf->objects, name);
    map_put(NULL, &shelf->objects, name, packed);
    free(replaced);
}

void store_remove(struct store *store, const struct object *object)
{
    struct shelf *shelf = need_shelf(store, object->resource->name, object->metadata->namespace_);
    struct packed *removed = map_get(&shelf->objects, object->metadata->name);
    map_remove(&shelf->objects, object->metadata->name);
    free(removed);
}

static void clear_shelf(struct shelf *shelf)
{
    MAP_EACH (entry, &shelf->objects) {
        free(entry->value);
    }
    map_free(&shelf->objects);
    shelf->coverage = (struct coverage){0};
}

void store_clear(struct store *store, const char *resource, const char *namespace)
{
    if (namespace) {
        clear_shelf(need_shelf(store, resource, namespace));
        return;
    }
    struct stock *stock = need_stock(store, resource);
    stock->coverage = (struct coverage){0};
    MAP_EACH (entry, &stock->shelves) {
        clear_shelf(entry->value);
    }
}

void store_cover(struct store *store, const char *resource, const char *namespace,
                 const struct gap *gap)
{
    struct coverage *coverage = namespace ? &need_shelf(store, resource, namespace)->coverage
                                          : &need_stock(store, resource)->coverage;
    *coverage = (struct coverage){.recorded = true};
    if (gap) {
        struct gap copy = {gap->kind, arena_strdup(&store->arena, gap->detail)};
        coverage->gap = ARENA_CLONE(&store->arena, &copy);
    }
}

const struct gap *store_gap(const struct store *store, const char *resource, const char *namespace)
{
    static const struct gap UNREAD = {GAP_UNREAD, NULL};
    const struct shelf *shelf = find_shelf(store, resource, namespace);
    const struct stock *stock = map_get(&store->stocks, resource);
    if (shelf->coverage.recorded) {
        return shelf->coverage.gap;
    }
    return stock && stock->coverage.recorded ? stock->coverage.gap : &UNREAD;
}

static struct object unpack(struct arena *arena, const struct packed *packed)
{
    struct object object = {0};
    struct error cannot_happen;
    object_from_wire(arena, packed->resource, packed->whole, packed->bytes, packed->size, &object,
                     &cannot_happen);
    return object;
}

struct objects store_list(const struct store *store, struct arena *arena, const char *resource,
                          const char *namespace)
{
    const struct shelf *shelf = find_shelf(store, resource, namespace);
    struct strings names = map_sorted_keys(arena, &shelf->objects);
    struct objects objects = {0};
    LIST_EACH (name, names) {
        LIST_PUSH(arena, objects, unpack(arena, map_get(&shelf->objects, *name)));
    }
    return objects;
}

struct object *store_get(const struct store *store, struct arena *arena, const char *resource,
                         const char *namespace, const char *name)
{
    const struct packed *packed = map_get(&find_shelf(store, resource, namespace)->objects, name);
    if (!packed) {
        return NULL;
    }
    struct object object = unpack(arena, packed);
    return ARENA_CLONE(arena, &object);
}

void store_visit(const struct store *store, const char *resource, const char *namespace,
                 object_visit *visit, void *context)
{
    struct arena scratch = {0};
    const struct shelf *shelf = find_shelf(store, resource, namespace);
    MAP_EACH (entry, &shelf->objects) {
        struct object object = unpack(&scratch, entry->value);
        visit(context, &object);
        arena_reset(&scratch);
    }
    arena_free(&scratch);
}

size_t store_count(const struct store *store, const char *resource, const char *namespace)
{
    return find_shelf(store, resource, namespace)->objects.count;
}

struct strings store_resources(const struct store *store, struct arena *arena)
{
    return map_sorted_keys(arena, &store->stocks);
}

struct strings store_namespaces(const struct store *store, struct arena *arena,
                                const char *resource)
{
    const struct stock *stock = map_get(&store->stocks, resource);
    return stock ? map_sorted_keys(arena, &stock->shelves) : (struct strings){0};
}

void store_free(struct store *store)
{
    MAP_EACH (entry, &store->stocks) {
        store_clear(store, entry->key, NULL);
    }
    arena_free(&store->arena);
    *store = (struct store){0};
}
