#include "explain/apply.h"

#include "api/applied_template.h"
#include "api/json_mapping.h"
#include "api/template_digest.h"
#include "base/text.h"
#include "explain/workload.h"

/* A three-way merge, as kubectl's: what the live template has and the last applied one lacks is
 * copied to the written one, unless that sets it. The first two have only the fields that we store.
 */
struct merge {
    bool client_side;
    bool kept;
    bool incomplete; /* something was copied that no server would accept without its other fields */
};

static void keep_members(struct merge *merge, json_t *written, json_t *live, const json_t *applied);

/* The caller owns the result. */
static json_t *by_name(const json_t *list)
{
    json_t *elements = json_object();
    size_t index;
    json_t *element;
    json_array_foreach (list, index, element) {
        json_object_set(elements, json_text(element, "name"), element);
    }
    return elements;
}

/* Only for init containers does the order change the charge. Other elements go last, so that a
 * fix's path still leads to its place in the manifest. */
static void keep_elements(struct merge *merge, json_t *written, const json_t *live,
                          const json_t *applied, bool in_order)
{
    json_t *mine = by_name(written);
    json_t *before = by_name(applied);
    size_t index;
    json_t *element;
    json_array_foreach (live, index, element) {
        const char *name = json_string_value(json_object_get(element, "name"));
        size_t end = json_array_size(written);
        if (json_object_get(mine, name)) {
            keep_members(merge, json_object_get(mine, name), element,
                         json_object_get(before, name));
        } else if (name && !json_object_get(before, name)) {
            json_array_insert(written, in_order && index < end ? index : end, element);
            merge->kept = merge->incomplete = true;
        }
    }
    json_decref(mine);
    json_decref(before);
}

static void keep_members(struct merge *merge, json_t *written, json_t *live, const json_t *applied)
{
    const char *name;
    json_t *value;
    json_object_foreach (live, name, value) {
        const json_t *before = json_object_get(applied, name);
        bool named_list = json_object_get(json_array_get(value, 0), "name");
        bool dropped = before && !json_object_get(written, name);
        if (dropped && merge->client_side) {
            continue; /* kubectl deletes it, with whatever others have put inside */
        }
        json_t *mine = json_incref(json_object_get(written, name));
        if (!mine && !named_list && !json_is_object(value)) {
            merge->kept |= !dropped && json_object_set(written, name, value) == 0;
            continue;
        }
        mine = mine ? mine : named_list ? json_array() : json_object();
        if (json_is_array(mine)) {
            keep_elements(merge, mine, value, before, text_equal(name, "initContainers"));
        } else if (json_is_object(mine)) {
            keep_members(merge, mine, value, before);
        }
        if (json_array_size(mine) || json_object_size(mine)) {
            json_object_set(written, name, mine);
        }
        json_decref(mine);
    }
}

static const json_t *affinity_of(const json_t *workload)
{
    return json_object_get(json_object_get(template_of(workload), "spec"), "affinity");
}

void apply_keep_additions(const struct site *site, struct subject *subject, json_t *owner)
{
    struct arena *arena = site->arena;
    const struct resource *resource = subject->object.resource;
    /* A Job is never updated: it is the same one, or a new run. */
    const struct object *existing = resource_is_workload(resource) && !resource_is(resource, JOBS)
                                        ? store_get(&site->cluster->store, arena, resource->name,
                                                    site->namespace, subject->object.metadata->name)
                                        : NULL;
    if (!existing || !existing->whole || !existing->workload->spec->applied_spec) {
        return;
    }
    const WorkloadSpec *live = existing->workload->spec;
    json_t *manifest = json_deep_copy(subject->json);
    json_t *present = message_to_json(&object_pod_spec(existing)->base);
    json_t *applied = message_to_json(&live->applied_spec->base);
    struct merge merge = {.client_side = live->applied_client_side};
    struct object merged;
    struct error error;
    keep_members(&merge, json_object_get(template_of(manifest), "spec"), present, applied);
    merge.incomplete |=
        affinity_of(manifest) && !json_equal(affinity_of(manifest), affinity_of(subject->json));
    if (merge.kept && object_from_json(arena, resource, true, manifest, &merged, &error)) {
        char *written = subject->object.workload->spec->template_digest;
        if (template_digest_covers(live->template_digest, live->applied_digest, written)) {
            merged.workload->spec->template_digest = written;
        }
        merged.metadata = merged.workload->metadata = subject->object.metadata;
        subject->object = merged;
        subject->json = merge.incomplete ? NULL : manifest;
        subject->keeps_additions = true;
    }
    json_array_append_new(owner, manifest);
    json_decref(present);
    json_decref(applied);
}
