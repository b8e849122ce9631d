/* Manifests, charged one after another. Those that change the rules take effect on the way. */
#include "base/text.h"
#include "explain/judgement.h"

/* The store as the bundle changes it, and how to put it back. */
struct overlay {
    struct arena *arena;
    struct store *store;
    struct objects added, replaced;
};

static bool same_content(const struct object *left, const struct object *right)
{
    json_t *sides[] = {object_to_json(left), object_to_json(right)};
    for (size_t index = 0; index < COUNT_OF(sides); index++) {
        json_t *metadata = json_object_get(sides[index], "metadata");
        json_object_set(sides[index], "annotations", json_object_get(metadata, "annotations"));
        json_object_del(sides[index], "metadata");
        json_object_del(sides[index], "status");
    }
    bool same = json_equal(sides[0], sides[1]);
    json_decref(sides[0]);
    json_decref(sides[1]);
    return same;
}

/* Whether that changed anything. */
static bool overlay_put(struct overlay *overlay, const struct object *manifest, int64_t now)
{
    struct arena *arena = overlay->arena;
    struct object object = object_clone(arena, manifest);
    object_prune(&object);
    if (resource_is(object.resource, LIMIT_RANGES)) {
        limit_range_complete(arena, object.limit_range);
    }
    const struct object *old = store_get(overlay->store, arena, object.resource->name,
                                         object.metadata->namespace_, object.metadata->name);
    if (old && same_content(old, &object)) {
        return false;
    }
    object.metadata->creation_timestamp = message_new(arena, &time__descriptor);
    object.metadata->creation_timestamp->has_seconds = true;
    object.metadata->creation_timestamp->seconds = old ? object_created(old) : now;
    LIST_PUSH(arena, *(old ? &overlay->replaced : &overlay->added), old ? *old : object);
    store_put(overlay->store, &object);
    return true;
}

static void overlay_undo(struct overlay *overlay)
{
    LIST_EACH (object, overlay->added) {
        store_remove(overlay->store, object);
    }
    LIST_EACH (object, overlay->replaced) {
        store_put(overlay->store, object);
    }
}

/* Controllers keep trying until what a pod refers to is there, so its place in the bundle does not
 * matter. */
static void take_prerequisites(struct site *site, struct overlay *overlay,
                               const struct subjects *subjects)
{
    static char *const CLASSES[] = {PRIORITY_CLASSES, RUNTIME_CLASSES, STORAGE_CLASSES};
    LIST_EACH (subject, *subjects) {
        const struct object *object = &subject->object;
        const char *resource = object->resource->name;
        const char *namespace = object->metadata->namespace_;
        if (*namespace && !text_equal(namespace, site->namespace)) {
            continue;
        }
        if (values_contain(CLASSES, COUNT_OF(CLASSES), resource) ||
            (text_equal(resource, NAMESPACES) &&
             text_equal(object->metadata->name, site->namespace))) {
            site->rules_changed |= overlay_put(overlay, object, site->cluster->now);
        } else if (text_equal(resource, "serviceaccounts")) {
            site_note_bundled(site, object);
        }
    }
}

static void take_effect(struct site *site, struct overlay *overlay,
                        const struct judgement *judgement)
{
    const struct object *object = &judgement->demand.subject->object;
    bool quota = resource_is(object->resource, QUOTAS);
    bool rules = quota || resource_is(object->resource, LIMIT_RANGES);
    site_note_bundled(site, object);
    if ((!rules && !resource_is(object->resource, DEVICE_CLAIM_TEMPLATES)) ||
        !overlay_put(overlay, object, site->cluster->now)) {
        return;
    }
    /* It is in the store now, where a later quota's recount finds it. */
    site->bookings.count -= judgement->demand.own != NULL;
    site->rules_changed |= rules;
    if (quota) {
        site_adopt_quota(site, object->metadata->name);
    }
}

/* Pods that the bundle scales away make room for its other workloads, whichever comes first. */
static bool only_shrinks(struct site *site, const struct subject *subject)
{
    const struct object *object = &subject->object;
    const struct object *existing =
        resource_is_workload(object->resource)
            ? store_get(&site->cluster->store, site->arena, object->resource->name, site->namespace,
                        object->metadata->name)
            : NULL;
    if (!existing) {
        return false;
    }
    struct workload workload = workload_read(site, object, existing);
    return (int64_t)(workload.current.count + workload.old.count) > workload.wanted &&
           (int64_t)workload.current.count >= workload.wanted;
}

void explain_bundle(const struct inquiry *inquiry, const char *namespace,
                    const struct subjects *subjects, struct explanations *explanations)
{
    struct site site = site_open(inquiry, namespace);
    struct overlay overlay = {.arena = inquiry->arena, .store = &inquiry->cluster->store};
    size_t first = explanations->count;
    take_prerequisites(&site, &overlay, subjects);
    for (int shrinking = 1; shrinking >= 0; shrinking--) {
        LIST_EACH (subject, *subjects) {
            if (!text_equal(subject->object.metadata->namespace_, namespace) ||
                only_shrinks(&site, subject) != shrinking) {
                continue;
            }
            struct judgement judgement = judge(&site, subject);
            LIST_PUSH(inquiry->arena, *explanations, judgement.explanation);
            if (!judgement.outcome.refusals.count) {
                take_effect(&site, &overlay, &judgement);
            }
        }
    }
    for (size_t index = first; index < explanations->count; index++) {
        fixes_add_raise(&site, &explanations->items[index], NULL);
    }
    overlay_undo(&overlay);
}

struct explanation explain_cluster_wide(struct arena *arena, const struct subject *subject)
{
    const char *kind = subject->object.resource->kind;
    const char *name = subject->object.metadata->name;
    return (struct explanation){
        kind,
        "",
        name,
        subject->position,
        VERDICT_ADMITTED,
        .summary = arena_printf(arena, "%s belongs to no namespace, so no quota applies.",
                                resource_label(arena, kind, name))};
}
