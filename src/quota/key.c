#include "quota/key.h"

#include "api/resource.h"
#include "base/text.h"

static const struct {
    const char *text, *resource;
    bool counts_objects;
} FIXED_KEYS[] = {
    {"pods", PODS, false},
    {"cpu", PODS, false},
    {"memory", PODS, false},
    {"ephemeral-storage", PODS, false},
    {"requests.cpu", PODS, false},
    {"requests.memory", PODS, false},
    {"requests.ephemeral-storage", PODS, false},
    {"limits.cpu", PODS, false},
    {"limits.memory", PODS, false},
    {"limits.ephemeral-storage", PODS, false},
    {"services", SERVICES, true},
    {"services.loadbalancers", SERVICES, false},
    {"services.nodeports", SERVICES, false},
    {"persistentvolumeclaims", CLAIMS, true},
    {"requests.storage", CLAIMS, false},
    {"configmaps", "configmaps", true},
    {"secrets", SECRETS, true},
    {"replicationcontrollers", REPLICATION_CONTROLLERS, true},
    {"resourcequotas", QUOTAS, true},
};

bool resource_name_is_extended(const char *name)
{
    return strchr(name, '/') && !strstr(name, "kubernetes.io/");
}

bool resource_name_is_hugepages(const char *name)
{
    return text_after(name, "hugepages-") != NULL;
}

struct key key_classify(const char *text, const struct rules *rules)
{
    for (size_t index = 0; index < COUNT_OF(FIXED_KEYS); index++) {
        if (text_equal(FIXED_KEYS[index].text, text)) {
            return (struct key){FIXED_KEYS[index].resource, FIXED_KEYS[index].counts_objects,
                                false};
        }
    }
    const char *counted = text_after(text, "count/");
    const char *requested = text_after(text, "requests.");
    if (counted) {
        return (struct key){.resource = counted, .counts_objects = true};
    }
    if (text_ends_with(text, KEY_STORAGE_CLASS "requests.storage") ||
        text_ends_with(text, KEY_STORAGE_CLASS "persistentvolumeclaims")) {
        return (struct key){.resource = CLAIMS};
    }
    if (text_ends_with(text, KEY_DEVICE_CLASS)) {
        /* Where a gate decides, the server has ResourceClaims just if it is on. */
        return (struct key){.resource = rules_allow(rules, RULE_DEVICES) ? DEVICE_CLAIMS : NULL};
    }
    if (resource_name_is_hugepages(requested ? requested : text)) {
        return (struct key){.resource = PODS};
    }
    if (requested &&
        (resource_name_is_extended(requested) || (rules_have(rules, RULE_DEVICE_EXTENDED) &&
                                                  text_after(requested, IMPLICIT_DEVICE_PREFIX)))) {
        return (struct key){.resource = PODS, .extended = true};
    }
    return (struct key){0};
}

bool key_is_served_by(struct key key, const char *resource, const struct rules *rules)
{
    return (key.resource && text_equal(key.resource, resource)) ||
           (key.extended && rules_have(rules, RULE_DEVICE_EXTENDED) &&
            text_equal(resource, DEVICE_CLAIMS));
}

bool key_resource_is_ignored(const char *resource, const struct rules *rules)
{
    return text_equal(resource, EVENTS) || text_equal(resource, "bindings") ||
           (text_equal(resource, "events.events.k8s.io") &&
            rules_have(rules, RULE_NEW_EVENTS_IGNORED)) ||
           (text_equal(resource_group(resource), "authorization.k8s.io") &&
            rules_have(rules, RULE_ACCESS_REVIEWS_IGNORED));
}

const char *key_measured_resource(const char *text, bool *is_limit)
{
    const char *limited = text_after(text, "limits.");
    const char *requested = text_after(text, "requests.");
    *is_limit = limited != NULL;
    if (text_ends_with(text, KEY_STORAGE_CLASS "requests.storage")) {
        return "storage";
    }
    if (limited || requested) {
        return limited ? limited : requested;
    }
    bool bare = text_equal(text, "cpu") || text_equal(text, "memory") ||
                text_equal(text, "ephemeral-storage") || resource_name_is_hugepages(text);
    return bare ? text : NULL;
}
