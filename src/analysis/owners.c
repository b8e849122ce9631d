#include "analysis/owners.h"

#include "base/text.h"

enum {
    LONGEST_CHAIN = 8, /* references can form a loop */
};

const OwnerReference *owner_reference(const struct object *object)
{
    const OwnerReference *controller = object_controller(object);
    return controller || !object->metadata->n_owner_references
               ? controller
               : object->metadata->owner_references[0];
}

static struct owner climb(const struct owners *owners, const OwnerReference *reference,
                          const char *namespace)
{
    const struct cluster *cluster = owners->cluster;
    for (int step = 0; step < LONGEST_CHAIN; step++) {
        const struct resource *resource =
            catalog_find_kind(&cluster->catalog, reference->api_version, reference->kind);
        const struct object *owner = resource
                                         ? store_get(&cluster->store, owners->arena, resource->name,
                                                     namespace, reference->name)
                                         : NULL;
        if (!owner || !text_equal(owner->metadata->uid, reference->uid) ||
            !owner_reference(owner)) {
            break;
        }
        reference = owner_reference(owner);
    }
    return (struct owner){arena_strdup(owners->arena, reference->kind),
                          arena_strdup(owners->arena, reference->name)};
}

struct owner owners_top(struct owners *owners, const struct object *object)
{
    const OwnerReference *reference = owner_reference(object);
    if (!reference) {
        return (struct owner){object->resource->kind, object->metadata->name};
    }
    const char *key =
        arena_printf(owners->arena, "%s/%s/%s", reference->kind, reference->name, reference->uid);
    const struct owner *top = map_get(&owners->known, key);
    if (!top) {
        struct owner found = climb(owners, reference, object->metadata->namespace_);
        map_put(owners->arena, &owners->known, key, ARENA_CLONE(owners->arena, &found));
        return found;
    }
    return *top;
}
