#include "explain/site.h"

#include "base/text.h"

struct site site_open(const struct inquiry *inquiry, const char *namespace)
{
    struct arena *arena = inquiry->arena;
    struct site site = {arena,
                        inquiry->cluster,
                        inquiry->audit,
                        inquiry->probes,
                        namespace,
                        .draft = inquiry->draft,
                        .start = {.rules = &inquiry->cluster->rules}};
    struct audit_quotas quotas = audit_in_namespace(inquiry->audit, namespace);
    LIST_EACH (each, quotas) {
        struct ledger_quota quota = {.name = (*each)->name, .scopes = (*each)->scopes};
        LIST_EACH (row, (*each)->rows) {
            /* A difference that would not hold still is no ground for blaming drift. */
            bool unsettled = row->state == ROW_CHANGING && row->cause;
            if (row->enforced.present) {
                LIST_PUSH(arena, quota.entries,
                          {row->key, row->meaning, row->enforced, row->stored,
                           .actual = unsettled ? (struct quantity){0} : row->actual});
            }
        }
        LIST_PUSH(arena, site.start.quotas, quota);
    }
    site.ledger = ledger_clone(arena, &site.start);
    site.stretched = ledger_clone(arena, &site.start);
    return site;
}

static const char *namespace_of(const struct site *site, const char *resource)
{
    const struct resource *known = catalog_find(&site->cluster->catalog, resource);
    return !known || resource_is_namespaced(known) ? site->namespace : "";
}

const struct objects *site_objects(struct site *site, const char *resource)
{
    struct objects *objects = map_get(&site->lists, resource);
    if (!objects) {
        objects = ARENA_NEW(site->arena, struct objects);
        *objects =
            store_list(&site->cluster->store, site->arena, resource, namespace_of(site, resource));
        map_put(site->arena, &site->lists, resource, objects);
    }
    return objects;
}

const char *site_key(const struct site *site, const char *kind, const char *name)
{
    return arena_printf(site->arena, "%s/%s", kind, name);
}

static const struct map *index_children(struct site *site, const char *resource)
{
    struct map *index = map_get(&site->children, resource);
    if (index) {
        return index;
    }
    index = ARENA_NEW(site->arena, struct map);
    map_put(site->arena, &site->children, resource, index);
    const struct objects *all = site_objects(site, resource);
    LIST_EACH (object, *all) {
        const OwnerReference *owner = object_controller(object);
        if (!owner) {
            continue;
        }
        const char *key = site_key(site, owner->kind, owner->name);
        struct objects *children = map_get(index, key);
        if (!children) {
            children = ARENA_NEW(site->arena, struct objects);
            map_put(site->arena, index, key, children);
        }
        LIST_PUSH(site->arena, *children, *object);
    }
    return index;
}

struct objects site_children(struct site *site, const char *resource, const struct object *owner)
{
    struct objects owned = {0};
    const struct objects *named =
        map_get(index_children(site, resource),
                site_key(site, owner->resource->kind, owner->metadata->name));
    for (size_t index = 0; named && index < named->count; index++) {
        if (object_is_controlled_by(&named->items[index], owner)) {
            LIST_PUSH(site->arena, owned, named->items[index]);
        }
    }
    return owned;
}

bool site_has(const struct site *site, const char *resource, const char *name)
{
    struct arena scratch = {0};
    bool found = map_get(&site->bundled, arena_printf(&scratch, "%s/%s", resource, name)) ||
                 store_get(&site->cluster->store, &scratch, resource, site->namespace, name);
    arena_free(&scratch);
    return found;
}

void site_note_bundled(struct site *site, const struct object *object)
{
    map_put(site->arena, &site->bundled,
            site_key(site, object->resource->name, object->metadata->name), site);
}

const struct gap *site_gap(const struct site *site, const char *resource)
{
    const struct gap *gap =
        store_gap(&site->cluster->store, resource, namespace_of(site, resource));
    return gap && gap->kind != GAP_NOT_FOUND ? gap : NULL;
}

struct usage site_usage(const struct site *site, const struct object *object)
{
    return usage_of(&(struct evaluation){site->arena, site->cluster, &site->cluster->rules},
                    object);
}

static void replace_quota(struct site *site, struct ledger *ledger, const struct ledger *fresh)
{
    struct ledger_quota copy = ledger_clone(site->arena, fresh).quotas.items[0];
    struct ledger_quota *old = ledger_find_quota(ledger, copy.name);
    if (old) {
        *old = copy;
    } else {
        LIST_PUSH(site->arena, ledger->quotas, copy);
    }
}

void site_adopt_quota(struct site *site, const char *name)
{
    struct arena *arena = site->arena;
    const struct object *object =
        store_get(&site->cluster->store, arena, QUOTAS, site->namespace, name);
    struct ledger_quota quota = {
        .name = name, .scopes = scopes_read(arena, object->quota->spec), .proposed = true};
    struct audit audit = {.cluster = site->cluster};
    audit_store(&audit, &(struct selection){site->namespace, .names = {&name, 1, 1}});
    LIST_EACH (row, audit.quotas.items[0]->rows) {
        const char *key = arena_strdup(arena, row->key);
        struct quantity hard = quantity_of(amounts_get(FIELD(object->quota->spec, hard), key));
        if (hard.present && row->actual.present) {
            struct quantity used = quantity_add(row->actual, quantity_whole(0));
            LIST_PUSH(arena, quota.entries,
                      {key, key_classify(key, site->ledger.rules), hard, used, .actual = used});
        } else if (row->state != ROW_INERT && row->gap) {
            strings_add_once(arena, &site->uncounted,
                             gap_describe(arena, row->gap, row->gap_resource));
        }
    }
    audit_free(&audit);
    struct ledger fresh = {site->ledger.rules, {&quota, 1, 1}};
    LIST_EACH (booking, site->bookings) {
        for (int64_t count = 0; count < booking->count; count++) {
            ledger_charge(&fresh, booking->request);
        }
    }
    replace_quota(site, &site->ledger, &fresh);
    replace_quota(site, &site->stretched, &fresh);
}

const struct audit_row *site_row(const struct site *site, const char *quota, const char *key,
                                 const struct audit_quota **found)
{
    struct audit_quotas quotas = audit_in_namespace(site->audit, site->namespace);
    LIST_EACH (each, quotas) {
        if (text_equal((*each)->name, quota)) {
            *found = *each;
            return audit_find_row(*each, key);
        }
    }
    return NULL;
}
