#include "api/template_shape.h"

#include "api/object.h"
#include "base/text.h"
#include "document/document.h"

json_t *template_of(const json_t *workload)
{
    const json_t *job = json_inside(workload, "spec", "jobTemplate");
    return json_inside(job ? job : workload, "spec", "template");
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
