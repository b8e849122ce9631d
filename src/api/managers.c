#include "api/managers.h"

#include "api/object.h"
#include "base/text.h"

static bool is_named(const json_t *entry, const char *manager)
{
    return text_equal(json_text(entry, "manager"), manager);
}

/* Only a whole manifest sets the selector or the schedule, though Helm may have adopted the object.
 * No apply removes what `kubectl create` wrote; another creator is likely to write it all again. */
bool manager_applies_manifests(const json_t *entry)
{
    const json_t *spec = json_inside(entry, "fieldsV1", "f:spec");
    bool whole = json_object_get(spec, "f:selector") || json_object_get(spec, "f:schedule");
    return (whole && !is_named(entry, "kubectl-create")) || is_named(entry, "helm") ||
           json_inside(json_inside(entry, "fieldsV1", "f:metadata"), "f:annotations",
                       "f:" LAST_APPLIED);
}

struct managers managers_read(const json_t *entries)
{
    struct managers managers = {0};
    bool applier = false;
    bool other = false;
    bool replaced = false;
    size_t index;
    json_t *entry;
    json_array_foreach (entries, index, entry) {
        const json_t *spec = json_inside(entry, "fieldsV1", "f:spec");
        bool applies = manager_applies_manifests(entry);
        bool server_side = applies && text_equal(json_text(entry, "operation"), "Apply");
        bool declarative = server_side || is_named(entry, "helm");
        managers.server_side |= server_side;
        managers.declarative |= declarative;
        if (declarative && !managers.declared_metadata && json_object_get(spec, "f:selector")) {
            managers.declared_metadata = json_inside(spec, "f:template", "f:metadata");
        }
        applier |= applies || is_named(entry, "kubectl-create");
        other |= !applies && (json_inside(spec, "f:template", "f:spec") ||
                              json_object_get(spec, "f:jobTemplate"));
        replaced |= is_named(entry, "kubectl-replace");
    }
    managers.amended = applier && other && !replaced;
    return managers;
}
