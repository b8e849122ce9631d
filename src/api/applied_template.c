#include "api/applied_template.h"

#include <stdlib.h>

#include "api/object.h"
#include "base/text.h"

/* A set of fields is a tree whose keys are "f:MEMBER", or "k:{...}" for the list element that has
 * those members. */

static json_t *spec_field(const json_t *fields, const char *field)
{
    return json_object_get(json_object_get(fields, "f:spec"), field);
}

/* The next apply can remove what such a manager has set. Only the creator sets the selector. */
static bool applies_manifests(const json_t *entry)
{
    const json_t *fields = json_object_get(entry, "fieldsV1");
    const json_t *annotations =
        json_object_get(json_object_get(fields, "f:metadata"), "f:annotations");
    return text_equal(json_text(entry, "operation"), "Apply") ||
           text_equal(json_text(entry, "manager"), "helm") || spec_field(fields, "f:selector") ||
           json_object_get(annotations, "f:kubectl.kubernetes.io/last-applied-configuration");
}

/* The members by which a list's elements are known, or NULL. The caller owns the result. */
static json_t *key_members(json_t *fields)
{
    const char *field;
    json_t *below;
    json_object_foreach (fields, field, below) {
        if (text_after(field, "k:")) {
            return json_loads(text_after(field, "k:"), 0, NULL);
        }
    }
    return NULL;
}

static const char *element_field(struct arena *arena, json_t *element, json_t *members)
{
    json_object_update_existing(members, element);
    char *key = json_dumps(members, JSON_COMPACT | JSON_SORT_KEYS);
    const char *field = arena_printf(arena, "k:%s", text_or(key, ""));
    free(key);
    return field;
}

static void remove_fields(json_t *json, json_t *foreign, const json_t *own);

/* Takes out of a value what only others have set. False if that is all of it. */
static bool trim(json_t *value, const char *field, const json_t *foreign, const json_t *own)
{
    json_t *theirs = json_object_get(foreign, field);
    const json_t *ours = json_object_get(own, field);
    if (theirs && ours) {
        remove_fields(value, theirs, ours);
    }
    return !theirs || ours;
}

static void remove_fields(json_t *json, json_t *foreign, const json_t *own)
{
    struct arena scratch = {0};
    const char *member;
    json_t *value;
    void *next;
    json_object_foreach_safe (json, next, member, value) {
        if (!trim(value, arena_printf(&scratch, "f:%s", member), foreign, own)) {
            json_object_del(json, member);
        }
    }
    json_t *members = json_is_array(json) ? key_members(foreign) : NULL;
    for (size_t index = json_array_size(json); members && index--;) {
        value = json_array_get(json, index);
        if (!trim(value, element_field(&scratch, value, members), foreign, own)) {
            json_array_remove(json, index);
        }
    }
    json_decref(members);
    arena_free(&scratch);
}

/* The union of the template's fields over the managers of one sort. */
static json_t *template_fields(const json_t *entries, bool appliers)
{
    json_t *fields = json_object();
    size_t index;
    json_t *entry;
    json_array_foreach (entries, index, entry) {
        if (applies_manifests(entry) == appliers) {
            json_t *copy =
                json_deep_copy(spec_field(json_object_get(entry, "fieldsV1"), "f:template"));
            json_object_update_recursive(fields, copy);
            json_decref(copy);
        }
    }
    return fields;
}

json_t *applied_template(const json_t *workload)
{
    const json_t *entries = json_object_get(json_object_get(workload, "metadata"), "managedFields");
    json_t *foreign = template_fields(entries, false);
    json_t *own = json_object_size(foreign) ? template_fields(entries, true) : NULL;
    json_t *template = NULL;
    if (json_object_size(own)) {
        template = json_deep_copy(json_object_get(json_object_get(workload, "spec"), "template"));
        remove_fields(template, foreign, own);
    }
    json_decref(own);
    json_decref(foreign);
    return template;
}
