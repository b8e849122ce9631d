#include "api/applied_template.h"

#include "api/managers.h"
#include "api/object.h"
#include "api/template_digest.h"
#include "api/template_shape.h"
#include "base/text.h"

/* A set of fields is a tree of JSON objects, whose keys are members' names and elements' keys.
 * `true` stands for all fields. */
static const json_t *part(const json_t *fields, const char *name)
{
    return json_is_true(fields) && name ? fields : json_object_get(fields, name);
}

static json_t *branch(json_t *fields, const char *name)
{
    if (name && !json_object_get(fields, name)) {
        json_object_set_new_nocheck(fields, name, json_object());
    }
    return json_object_get(fields, name);
}

/* In managedFields, "f:NAME" is a member, and "k:{...}" the element that has those members.
 * Here and below, `name` is that of the map or list at hand. */
static void add_managed(struct arena *arena, json_t *fields, const char *name, json_t *managed)
{
    const char *step;
    json_t *below;
    json_object_foreach (managed, step, below) {
        json_t *key = text_after(step, "k:") ? json_loads(text_after(step, "k:"), 0, NULL) : NULL;
        const char *member = text_after(step, "f:");
        add_managed(arena, branch(fields, key ? template_element_key(arena, name, key) : member),
                    member, below);
        json_decref(key);
    }
}

static void add_present(struct arena *arena, json_t *fields, const char *name, json_t *value)
{
    const char *member;
    size_t index;
    json_t *below;
    json_object_foreach (value, member, below) {
        add_present(arena, branch(fields, member), member, below);
    }
    json_array_foreach (value, index, below) {
        add_present(arena, branch(fields, template_element_key(arena, name, below)), NULL, below);
    }
}

/* The fields of the managers that apply manifests, or of the others. The caller owns the result. */
static json_t *managed_by(struct arena *arena, const json_t *entries, bool appliers)
{
    json_t *fields = json_object();
    size_t index;
    json_t *entry;
    json_array_foreach (entries, index, entry) {
        if (manager_applies_manifests(entry) == appliers) {
            add_managed(arena, branch(fields, "spec"), NULL,
                        json_inside(entry, "fieldsV1", "f:spec"));
        }
    }
    return fields;
}

static void remove_foreign(struct arena *arena, const char *name, json_t *value,
                           const json_t *foreign, const json_t *own)
{
    const char *member;
    json_t *below;
    void *next;
    json_object_foreach_safe (value, next, member, below) {
        if (part(own, member)) {
            remove_foreign(arena, member, below, part(foreign, member), part(own, member));
        }
        /* A creator manages the empty `resources` that the server adds, as if it had written it. */
        bool empty = !json_is_true(foreign) && json_is_object(below) && !json_object_size(below);
        if (empty || (part(foreign, member) && !part(own, member) &&
                      !template_member_has_default(value, member))) {
            json_object_del(value, member);
        }
    }
    size_t kept = 0;
    size_t index;
    json_array_foreach (value, index, below) {
        const char *key = template_element_key(arena, name, below);
        const json_t *theirs = part(foreign, key);
        const json_t *mine = part(own, key);
        if (mine && template_list_merges_elements(name)) {
            remove_foreign(arena, NULL, below, theirs, mine);
        }
        if (mine || !theirs) {
            json_array_set(value, kept++, below);
        }
    }
    while (json_array_size(value) > kept) {
        json_array_remove(value, json_array_size(value) - 1);
    }
}

/* Client-side apply removes what it applied last, whoever has set it since, and nothing else. */
static void remove_unapplied(json_t *spec, json_t *applied)
{
    struct arena scratch = {0};
    json_t *own = json_object();
    add_present(&scratch, own, NULL, applied);
    remove_foreign(&scratch, NULL, spec, json_true(), own);
    json_decref(own);
    arena_free(&scratch);
}

static void remove_managed_by_others(json_t *spec, const json_t *entries)
{
    struct arena scratch = {0};
    json_t *others = managed_by(&scratch, entries, false);
    json_t *appliers = managed_by(&scratch, entries, true);
    remove_foreign(&scratch, NULL, spec, json_object_get(template_of(others), "spec"),
                   json_object_get(template_of(appliers), "spec"));
    json_decref(appliers);
    json_decref(others);
    arena_free(&scratch);
}

static void keep_applied_keys(json_t *template, const char *member, const json_t *last,
                              const json_t *declared)
{
    struct arena scratch = {0};
    json_t *map = json_inside(template, "metadata", member);
    const json_t *fields = json_object_get(declared, arena_printf(&scratch, "f:%s", member));
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (map, next, key, value) {
        if (!json_object_get(json_inside(last, "metadata", member), key) &&
            !json_object_get(fields, arena_printf(&scratch, "f:%s", key))) {
            json_object_del(map, key);
        }
    }
    arena_free(&scratch);
}

json_t *applied_template(const json_t *workload, bool *server_side)
{
    const json_t *entries = json_inside(workload, "metadata", "managedFields");
    struct managers managers = managers_read(entries);
    json_t *manifest = json_loads(
        json_text(json_inside(workload, "metadata", "annotations"), LAST_APPLIED), 0, NULL);
    const json_t *last = template_of(manifest);
    json_t *template = last || managers.amended || managers.declared_metadata
                           ? json_deep_copy(template_of(workload))
                           : NULL;
    /* Beside a declarative manager, the annotation is left over from before. */
    if (last && !managers.declarative) {
        remove_unapplied(json_object_get(template, "spec"), json_object_get(last, "spec"));
    } else if (managers.amended) {
        remove_managed_by_others(json_object_get(template, "spec"), entries);
    }
    if (template) {
        keep_applied_keys(template, "labels", last, managers.declared_metadata);
        keep_applied_keys(template, "annotations", last, managers.declared_metadata);
    }
    json_decref(manifest);
    *server_side = managers.server_side;
    return template;
}
