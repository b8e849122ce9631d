#include "api/applied_template.h"

#include "api/object.h"
#include "api/template_digest.h"
#include "base/text.h"
#include "document/document.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

/* A set of fields is a tree of JSON objects, whose keys are members' names and elements' keys.
 * `true` stands for all fields. */

static json_t *at(const json_t *json, const char *first, const char *second)
{
    return json_object_get(json_object_get(json, first), second);
}

json_t *template_of(const json_t *workload)
{
    const json_t *job = at(workload, "spec", "jobTemplate");
    return at(job ? job : workload, "spec", "template");
}

const char *template_element_key(struct arena *arena, const char *list, const json_t *element)
{
    static const struct {
        const char *list, *key;
    } KEYS[] = {
        {"claims", "name"},
        {"containers", "name"},
        {"env", "name"},
        {"hostAliases", "ip"},
        {"imagePullSecrets", "name"},
        {"initContainers", "name"},
        {"ports", "containerPort"},
        {"resourceClaims", "name"},
        {"schedulingGates", "name"},
        {"topologySpreadConstraints", "topologyKey"},
        {"volumeDevices", "devicePath"},
        {"volumeMounts", "mountPath"},
        {"volumes", "name"},
    };
    for (size_t index = 0; element && index < COUNT_OF(KEYS); index++) {
        if (text_equal(KEYS[index].list, list)) {
            const json_t *key = json_object_get(element, KEYS[index].key);
            return json_is_number(key) ? document_number_text(arena, key) : json_string_value(key);
        }
    }
    return NULL;
}

bool template_list_merges_elements(const char *list)
{
    return !text_equal(list, "volumes") && !text_equal(list, "resourceClaims");
}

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

static bool is_server_side(const json_t *entry)
{
    return text_equal(json_text(entry, "operation"), "Apply");
}

static bool is_declarative(const json_t *entry)
{
    return is_server_side(entry) || text_equal(json_text(entry, "manager"), "helm");
}

/* Only a whole manifest sets the selector or the schedule. Helm and `kubectl replace` may have
 * come to an object that had them already. */
static bool applies_manifests(const json_t *entry)
{
    const json_t *fields = json_object_get(entry, "fieldsV1");
    return at(fields, "f:spec", "f:selector") || at(fields, "f:spec", "f:schedule") ||
           text_equal(json_text(entry, "manager"), "helm") ||
           text_equal(json_text(entry, "manager"), "kubectl-replace") ||
           json_object_get(at(fields, "f:metadata", "f:annotations"), "f:" LAST_APPLIED);
}

/* The fields of the managers that apply manifests, or of the others. The caller owns the result. */
static json_t *managed_by(struct arena *arena, const json_t *entries, bool appliers)
{
    json_t *fields = json_object();
    size_t index;
    json_t *entry;
    json_array_foreach (entries, index, entry) {
        if (applies_manifests(entry) == appliers) {
            add_managed(arena, branch(fields, "spec"), NULL, at(entry, "fieldsV1", "f:spec"));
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
        if (empty ||
            (part(foreign, member) && !part(own, member) && !template_member_has_default(member))) {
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

/* Returns whether there is an applier, and another who manages fields of the spec. */
static bool remove_managed_by_others(json_t *spec, const json_t *entries)
{
    struct arena scratch = {0};
    json_t *others = managed_by(&scratch, entries, false);
    const json_t *foreign = json_object_get(template_of(others), "spec");
    json_t *appliers = foreign ? managed_by(&scratch, entries, true) : NULL;
    bool shared = json_object_size(appliers);
    if (shared) {
        remove_foreign(&scratch, NULL, spec, foreign,
                       json_object_get(template_of(appliers), "spec"));
    }
    json_decref(appliers);
    json_decref(others);
    arena_free(&scratch);
    return shared;
}

/* Server-side apply and Helm keep no annotation, but remove what they have created. */
static const json_t *declared_metadata(const json_t *entries)
{
    size_t index;
    json_t *entry;
    json_array_foreach (entries, index, entry) {
        const json_t *spec = at(entry, "fieldsV1", "f:spec");
        if (is_declarative(entry) && json_object_get(spec, "f:selector")) {
            return at(spec, "f:template", "f:metadata");
        }
    }
    return NULL;
}

static void keep_applied_keys(json_t *template, const char *member, const json_t *last,
                              const json_t *declared)
{
    struct arena scratch = {0};
    json_t *map = at(template, "metadata", member);
    const json_t *fields = json_object_get(declared, arena_printf(&scratch, "f:%s", member));
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (map, next, key, value) {
        if (!json_object_get(at(last, "metadata", member), key) &&
            !json_object_get(fields, arena_printf(&scratch, "f:%s", key))) {
            json_object_del(map, key);
        }
    }
    arena_free(&scratch);
}

static bool any_applier(const json_t *entries, bool (*test)(const json_t *entry))
{
    bool found = false;
    size_t index;
    json_t *entry;
    json_array_foreach (entries, index, entry) {
        found |= test(entry) && applies_manifests(entry);
    }
    return found;
}

json_t *applied_template(const json_t *workload, bool *server_side)
{
    const json_t *entries = at(workload, "metadata", "managedFields");
    const json_t *declared = declared_metadata(entries);
    json_t *manifest =
        json_loads(json_text(at(workload, "metadata", "annotations"), LAST_APPLIED), 0, NULL);
    const json_t *last = template_of(manifest);
    json_t *template = json_deep_copy(template_of(workload));
    json_t *spec = json_object_get(template, "spec");
    *server_side = any_applier(entries, is_server_side);
    /* Beside a declarative manager, the annotation is left over from before. */
    bool by_kubectl = last && !any_applier(entries, is_declarative);
    if (by_kubectl) {
        remove_unapplied(spec, json_object_get(last, "spec"));
    }
    if (by_kubectl || remove_managed_by_others(spec, entries) || declared) {
        keep_applied_keys(template, "labels", last, declared);
        keep_applied_keys(template, "annotations", last, declared);
    } else {
        json_decref(template);
        template = NULL;
    }
    json_decref(manifest);
    return template;
}
