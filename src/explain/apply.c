/* A three-way merge, as kubectl's: what the live template has and the last applied one lacks is
 * copied to the written one, unless that sets it. */
#include "explain/apply.h"

#include "api/applied_template.h"
#include "api/json_mapping.h"
#include "api/template_digest.h"
#include "api/template_shape.h"
#include "base/text.h"
#include "explain/workload.h"

struct merge {
    struct arena *arena;
    bool server_side;
    struct additions additions;
};

static void keep_members(struct merge *merge, json_t *written, json_t *live, const json_t *applied);

/* The caller owns the result. */
static json_t *by_key(const struct merge *merge, const char *list, const json_t *elements)
{
    json_t *index = json_object();
    size_t place;
    json_t *element;
    json_array_foreach (elements, place, element) {
        json_object_set(index, template_element_key(merge->arena, list, element), element);
    }
    return index;
}

/* Another's element stays ahead of the written one that follows it in the live list. */
static void keep_elements(struct merge *merge, const char *list, json_t *written,
                          const json_t *live, const json_t *applied)
{
    json_t *mine = by_key(merge, list, written);
    json_t *before = by_key(merge, list, applied);
    json_t *ahead = json_object();
    json_t *waiting = json_array();
    size_t index;
    json_t *element;
    json_array_foreach (live, index, element) {
        const char *key = template_element_key(merge->arena, list, element);
        json_t *counterpart = json_object_get(mine, key);
        if (counterpart) {
            json_object_set_new(ahead, key, waiting);
            waiting = json_array();
        } else if (key && !json_object_get(before, key)) {
            json_array_append(waiting, element);
            merge->additions.kept = true;
            merge->additions.containers |=
                text_equal(list, "containers") || text_equal(list, "initContainers");
        }
        if (counterpart && template_list_merges_elements(list)) {
            keep_members(merge, counterpart, element, json_object_get(before, key));
        }
    }
    json_t *own = json_copy(written);
    json_array_clear(written);
    json_array_foreach (own, index, element) {
        const char *key = template_element_key(merge->arena, list, element);
        json_array_extend(written, json_object_get(ahead, key));
        json_object_del(ahead, text_or(key, ""));
        json_array_append(written, element);
    }
    json_array_extend(written, waiting);
    json_decref(own);
    json_decref(waiting);
    json_decref(ahead);
    json_decref(before);
    json_decref(mine);
}

static bool is_empty(const json_t *json)
{
    return json_is_array(json) ? !json_array_size(json)
                               : json_is_object(json) && !json_object_size(json);
}

static void keep_member(struct merge *merge, json_t *written, const char *name, json_t *live,
                        const json_t *applied)
{
    json_t *mine = json_object_get(written, name);
    bool unset = !mine || json_is_null(mine);
    bool keyed = template_element_key(merge->arena, name, json_array_get(live, 0));
    bool map = json_is_object(live) && !(merge->server_side && text_equal(name, "nodeSelector"));
    /* kubectl deletes what the manifest nulls or drops, with whatever others have put inside. */
    bool deleted = unset && !merge->server_side && (mine || applied);
    if (deleted || (!keyed && !map && is_empty(mine))) {
        merge->additions.lost |= !is_empty(live) && !json_equal(live, applied);
    } else if (!keyed && !map) {
        merge->additions.kept |= unset && !applied && json_object_set(written, name, live) == 0;
    } else {
        mine = !unset ? json_incref(mine) : keyed ? json_array() : json_object();
        if (keyed && json_is_array(mine)) {
            keep_elements(merge, name, mine, live, applied);
        } else if (map && json_is_object(mine)) {
            keep_members(merge, mine, live, applied);
        }
        if (!is_empty(mine)) {
            json_object_set(written, name, mine);
        }
        json_decref(mine);
    }
}

static void keep_members(struct merge *merge, json_t *written, json_t *live, const json_t *applied)
{
    const char *name;
    json_t *value;
    json_object_foreach (live, name, value) {
        keep_member(merge, written, name, value, json_object_get(applied, name));
    }
}

const struct object *apply_find_amended(struct arena *arena, const struct store *store,
                                        const struct object *manifest)
{
    /* A Job is never updated: it is the same one, or a new run. */
    if (!resource_is_workload(manifest->resource) || resource_is(manifest->resource, JOBS)) {
        return NULL;
    }
    const struct object *old = store_get(store, arena, manifest->resource->name,
                                         manifest->metadata->namespace_, manifest->metadata->name);
    return old && old->whole && old->workload->spec->applied_spec ? old : NULL;
}

/* Without the live workload's JSON, there are only the fields that we store. */
static struct additions merge_into(struct arena *arena, json_t *manifest, const struct object *old,
                                   const json_t *whole)
{
    const WorkloadSpec *stored = old->workload->spec;
    struct merge merge = {arena, .server_side = stored->applied_server_side};
    json_t *template = whole ? applied_template(whole, &merge.server_side) : NULL;
    json_t *live = template ? json_incref(json_object_get(template_of(whole), "spec"))
                            : message_to_json(&object_pod_spec(old)->base);
    json_t *applied = template ? json_incref(json_object_get(template, "spec"))
                               : message_to_json(&stored->applied_spec->base);
    keep_members(&merge, json_object_get(template_of(manifest), "spec"), live, applied);
    json_decref(applied);
    json_decref(live);
    json_decref(template);
    return merge.additions;
}

static bool differs_in_stored_fields(const struct object *left, const struct object *right)
{
    json_t *specs[] = {message_to_json(&object_pod_spec(left)->base),
                       message_to_json(&object_pod_spec(right)->base)};
    bool differs = !json_equal(specs[0], specs[1]);
    json_decref(specs[0]);
    json_decref(specs[1]);
    return differs;
}

void apply_keep_additions(const struct site *site, struct subject *subject, json_t *owner)
{
    struct arena *arena = site->arena;
    const struct object *old = apply_find_amended(arena, &site->cluster->store, &subject->object);
    if (!old) {
        return;
    }
    json_t *manifest = json_deep_copy(subject->json);
    json_array_append_new(owner, manifest);
    subject->additions = merge_into(arena, manifest, old, subject->old_json);
    struct object merged;
    struct error error;
    if (!subject->additions.kept ||
        !object_from_json(arena, old->resource, true, manifest, &merged, &error)) {
        return;
    }
    const WorkloadSpec *live = old->workload->spec;
    char *written = subject->object.workload->spec->template_digest;
    if (template_digest_covers(live->template_digest, live->applied_digest, written)) {
        merged.workload->spec->template_digest = written;
    }
    merged.metadata = merged.workload->metadata = subject->object.metadata;
    subject->additions.notable = differs_in_stored_fields(&merged, &subject->object);
    subject->object = merged;
    /* No server would take a container that has only the fields that we store. */
    subject->json = subject->old_json || !site->probes ? manifest : NULL;
}
