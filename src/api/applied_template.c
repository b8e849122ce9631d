#include "api/applied_template.h"

#include "api/object.h"
#include "base/text.h"

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

/* A manager's fields are a tree, whose keys are "f:MEMBER", or "k:{...}" for the element of a list
 * that has those members. Sets of variables are JSON objects with their names as keys. */
static const struct {
    const char *member, *field;
} CONTAINER_LISTS[] = {{"containers", "f:containers"}, {"initContainers", "f:initContainers"}};

static json_t *at(const json_t *json, const char *first, const char *second)
{
    return json_object_get(json_object_get(json, first), second);
}

static bool is_declarative(const json_t *entry)
{
    return text_equal(json_text(entry, "operation"), "Apply") ||
           text_equal(json_text(entry, "manager"), "helm");
}

/* The next apply can remove what such a manager has set. Only the creator sets the selector. */
static bool applies_manifests(const json_t *entry)
{
    const json_t *fields = json_object_get(entry, "fieldsV1");
    return is_declarative(entry) || at(fields, "f:spec", "f:selector") ||
           json_object_get(at(fields, "f:metadata", "f:annotations"), "f:" LAST_APPLIED);
}

static void add_keys(json_t *variables, json_t *fields)
{
    const char *field;
    json_t *below;
    json_object_foreach (fields, field, below) {
        json_t *key = text_after(field, "k:") ? json_loads(text_after(field, "k:"), 0, NULL) : NULL;
        if (key) {
            json_object_set_new(variables, json_text(key, "name"), json_true());
        }
        json_decref(key);
    }
}

static void add_managed(json_t *variables, const json_t *entries, bool appliers)
{
    size_t index;
    json_t *entry;
    json_array_foreach (entries, index, entry) {
        const json_t *pod = at(at(entry, "fieldsV1", "f:spec"), "f:template", "f:spec");
        for (size_t list = 0; list < COUNT_OF(CONTAINER_LISTS); list++) {
            const char *key;
            json_t *container;
            json_object_foreach (json_object_get(pod, CONTAINER_LISTS[list].field), key,
                                 container) {
                if (applies_manifests(entry) == appliers) {
                    add_keys(variables, json_object_get(container, "f:env"));
                }
            }
        }
    }
}

/* Each container's list of variables. The caller owns the outer list. */
static json_t *environments(const json_t *template)
{
    json_t *all = json_array();
    for (size_t list = 0; list < COUNT_OF(CONTAINER_LISTS); list++) {
        size_t index;
        json_t *container;
        json_array_foreach (at(template, "spec", CONTAINER_LISTS[list].member), index, container) {
            json_array_append(all, json_object_get(container, "env"));
        }
    }
    return all;
}

/* kubectl removes what it applied last, even if another manager has set the same value. */
static void add_last_applied(json_t *variables, const json_t *last)
{
    json_t *all = environments(last);
    size_t outer;
    size_t inner;
    json_t *environment;
    json_t *variable;
    json_array_foreach (all, outer, environment) {
        json_array_foreach (environment, inner, variable) {
            json_object_set_new(variables, json_text(variable, "name"), json_true());
        }
    }
    json_decref(all);
}

static void remove_variables(json_t *template, const json_t *foreign, const json_t *own)
{
    json_t *all = environments(template);
    size_t outer;
    json_t *environment;
    json_array_foreach (all, outer, environment) {
        for (size_t index = json_array_size(environment); index--;) {
            const char *name = json_text(json_array_get(environment, index), "name");
            if (json_object_get(foreign, name) && !json_object_get(own, name)) {
                json_array_remove(environment, index);
            }
        }
    }
    json_decref(all);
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

json_t *applied_template(const json_t *workload)
{
    const json_t *entries = at(workload, "metadata", "managedFields");
    const json_t *declared = declared_metadata(entries);
    json_t *manifest =
        json_loads(json_text(at(workload, "metadata", "annotations"), LAST_APPLIED), 0, NULL);
    const json_t *last = at(manifest, "spec", "template");
    json_t *foreign = json_object();
    json_t *own = json_object();
    json_t *template = NULL;
    add_managed(foreign, entries, false);
    if (json_object_size(foreign)) {
        add_managed(own, entries, true);
        add_last_applied(own, last);
    }
    if (json_object_size(foreign) || last || declared) {
        template = json_deep_copy(at(workload, "spec", "template"));
        remove_variables(template, foreign, own);
        keep_applied_keys(template, "labels", last, declared);
        keep_applied_keys(template, "annotations", last, declared);
    }
    json_decref(own);
    json_decref(foreign);
    json_decref(manifest);
    return template;
}
