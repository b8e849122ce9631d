#include "api/resource.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "base/text.h"

enum {
    CLUSTER = RESOURCE_CLUSTER_WIDE,
    PROTOBUF = RESOURCE_PROTOBUF,
    NAME_SIZE = 512,
};

/* These need no discovery, which would cost a round trip. */
static const struct resource BUILTIN[] = {
    {PODS, "v1", "Pod", "po", &pod__descriptor, PROTOBUF, 0},
    {SERVICES, "v1", "Service", "svc", &service__descriptor, PROTOBUF, 0},
    {CLAIMS, "v1", "PersistentVolumeClaim", "pvc", &claim__descriptor, PROTOBUF, 0},
    {QUOTAS, "v1", "ResourceQuota", "quota", &resource_quota__descriptor, PROTOBUF, 0},
    {LIMIT_RANGES, "v1", "LimitRange", "limits", &limit_range__descriptor, PROTOBUF, 0},
    {REPLICATION_CONTROLLERS, "v1", "ReplicationController", "rc", &workload__descriptor, 0, 0},
    {EVENTS, "v1", "Event", "ev", &event__descriptor, 0, 0},
    {SECRETS, "v1", "Secret", NULL, NULL, 0, 0},
    {"configmaps", "v1", "ConfigMap", "cm", NULL, 0, 0},
    {"endpoints", "v1", "Endpoints", "ep", NULL, 0, 0},
    {"podtemplates", "v1", "PodTemplate", NULL, NULL, 0, 0},
    {"serviceaccounts", "v1", "ServiceAccount", "sa", NULL, 0, 0},
    {"bindings", "v1", "Binding", NULL, NULL, RESOURCE_UNLISTABLE, 0},
    {NAMESPACES, "v1", "Namespace", "ns", NULL, CLUSTER, 0},
    {NODES, "v1", "Node", "no", &node__descriptor, CLUSTER | PROTOBUF, 0},
    {"persistentvolumes", "v1", "PersistentVolume", "pv", NULL, CLUSTER, 0},
    {DEPLOYMENTS, "v1", "Deployment", "deploy", &workload__descriptor, 0, 9},
    {REPLICA_SETS, "v1", "ReplicaSet", "rs", &workload__descriptor, 0, 9},
    {STATEFUL_SETS, "v1", "StatefulSet", "sts", &workload__descriptor, 0, 9},
    {DAEMON_SETS, "v1", "DaemonSet", "ds", &workload__descriptor, 0, 9},
    {CONTROLLER_REVISIONS, "v1", "ControllerRevision", NULL, NULL, 0, 9},
    {JOBS, "v1", "Job", NULL, &workload__descriptor, 0, 0},
    {CRON_JOBS, "v1", "CronJob", "cj", &workload__descriptor, 0, 21},
    {"horizontalpodautoscalers.autoscaling", "v1", "HorizontalPodAutoscaler", "hpa", NULL, 0, 0},
    {"poddisruptionbudgets.policy", "v1", "PodDisruptionBudget", "pdb", NULL, 0, 21},
    {"ingresses.networking.k8s.io", "v1", "Ingress", "ing", NULL, 0, 19},
    {"networkpolicies.networking.k8s.io", "v1", "NetworkPolicy", "netpol", NULL, 0, 8},
    {"ingressclasses.networking.k8s.io", "v1", "IngressClass", NULL, NULL, CLUSTER, 19},
    {"endpointslices.discovery.k8s.io", "v1", "EndpointSlice", NULL, NULL, 0, 21},
    {"leases.coordination.k8s.io", "v1", "Lease", NULL, NULL, 0, 14},
    {"events.events.k8s.io", "v1", "Event", NULL, NULL, 0, 19},
    {"roles.rbac.authorization.k8s.io", "v1", "Role", NULL, NULL, 0, 8},
    {"rolebindings.rbac.authorization.k8s.io", "v1", "RoleBinding", NULL, NULL, 0, 8},
    {"clusterroles.rbac.authorization.k8s.io", "v1", "ClusterRole", NULL, NULL, CLUSTER, 8},
    {"clusterrolebindings.rbac.authorization.k8s.io", "v1", "ClusterRoleBinding", NULL, NULL,
     CLUSTER, 8},
    {"localsubjectaccessreviews.authorization.k8s.io", "v1", "LocalSubjectAccessReview", NULL, NULL,
     RESOURCE_UNLISTABLE, 0},
    {DEVICE_CLAIMS, "v1", "ResourceClaim", NULL, &device_claim__descriptor, 0, 34},
    {DEVICE_CLAIM_TEMPLATES, "v1", "ResourceClaimTemplate", NULL,
     &device_claim_template__descriptor, 0, 34},
    {DEVICE_CLASSES, "v1", "DeviceClass", NULL, &device_class__descriptor, CLUSTER, 34},
    {PRIORITY_CLASSES, "v1", "PriorityClass", "pc", &priority_class__descriptor, CLUSTER, 14},
    {RUNTIME_CLASSES, "v1", "RuntimeClass", NULL, &runtime_class__descriptor, CLUSTER, 20},
    {STORAGE_CLASSES, "v1", "StorageClass", "sc", NULL, CLUSTER, 6},
    {"csistoragecapacities.storage.k8s.io", "v1", "CSIStorageCapacity", NULL, NULL, 0, 24},
    {"volumeattributesclasses.storage.k8s.io", "v1", "VolumeAttributesClass", "vac", NULL, CLUSTER,
     34},
    {MUTATING_WEBHOOKS, "v1", "MutatingWebhookConfiguration", NULL,
     &webhook_configuration__descriptor, CLUSTER, 16},
    {"validatingwebhookconfigurations.admissionregistration.k8s.io", "v1",
     "ValidatingWebhookConfiguration", NULL, NULL, CLUSTER, 16},
    {DEFINITIONS, "v1", "CustomResourceDefinition", "crd", NULL, CLUSTER, 16},
};

#define BUILTIN_EACH(each)                                                                         \
    for (const struct resource *(each) = BUILTIN; (each) < BUILTIN + COUNT_OF(BUILTIN); (each)++)

const char *resource_group(const char *name)
{
    const char *dot = strchr(name, '.');
    return dot ? dot + 1 : "";
}

const char *resource_plural(struct arena *arena, const char *name)
{
    return arena_strndup(arena, name, strcspn(name, "."));
}

const char *resource_api_version(struct arena *arena, const struct resource *resource)
{
    const char *group = resource_group(resource->name);
    return *group ? arena_printf(arena, "%s/%s", group, resource->version) : resource->version;
}

bool resource_is(const struct resource *resource, const char *name)
{
    return resource && strcmp(resource->name, name) == 0;
}

bool resource_is_namespaced(const struct resource *resource)
{
    return !(resource->flags & RESOURCE_CLUSTER_WIDE);
}

const char *resource_path(struct arena *arena, const struct resource *resource,
                          const char *namespace)
{
    const char *group = resource_group(resource->name);
    bool inside = namespace && resource_is_namespaced(resource);
    return arena_printf(arena, "%s%s/%s%s%s/%s", *group ? "/apis/" : "/api",
                        text_url_part(arena, group), text_url_part(arena, resource->version),
                        inside ? "/namespaces/" : "", inside ? text_url_part(arena, namespace) : "",
                        text_url_part(arena, resource_plural(arena, resource->name)));
}

const char *resource_label(struct arena *arena, const char *kind, const char *name)
{
    const char *type = text_lower(arena, kind);
    BUILTIN_EACH (each) {
        /* "po", "cj" and "cm" are too terse to read in a sentence. */
        if (text_equal(each->kind, kind) && each->short_name && strlen(kind) > 6 &&
            (each->type || strlen(each->short_name) > 2) && !resource_is(each, CRON_JOBS)) {
            type = each->short_name;
        }
    }
    return arena_printf(arena, "%s/%s", type, name);
}

const struct resource *resource_builtin(const char *name)
{
    BUILTIN_EACH (each) {
        if (resource_is(each, name)) {
            return each;
        }
    }
    return NULL;
}

bool resource_group_is_builtin(const char *group)
{
    BUILTIN_EACH (each) {
        if (text_equal(resource_group(each->name), group)) {
            return true;
        }
    }
    return !strchr(group, '.');
}

bool resource_is_misspelt(const struct resource *resource)
{
    if (!(resource->flags & RESOURCE_GUESSED)) {
        return false;
    }
    for (const char *letter = resource->kind; *letter; letter++) {
        if (!isascii(*letter) || !(isalnum(*letter) || *letter == '-')) {
            return true;
        }
    }
    BUILTIN_EACH (each) {
        if (text_equal(resource_group(each->name), resource_group(resource->name)) &&
            !text_equal(each->kind, resource->kind) &&
            text_distance(each->kind, resource->kind) <= 1) {
            return true;
        }
    }
    return false;
}

const struct resource *catalog_find(const struct catalog *catalog, const char *name)
{
    const struct resource *added = map_get(&catalog->by_name, name);
    return added || catalog->discovered ? added : resource_builtin(name);
}

static int group_length(const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return slash ? (int)(slash - api_version) : 0;
}

const struct resource *catalog_find_kind(const struct catalog *catalog, const char *api_version,
                                         const char *kind)
{
    char key[NAME_SIZE];
    snprintf(key, sizeof key, "%s.%.*s", kind, group_length(api_version), api_version);
    const struct resource *added = map_get(&catalog->by_kind, key);
    if (added || catalog->discovered) {
        return added;
    }
    BUILTIN_EACH (each) {
        if (text_equal(each->kind, kind) &&
            text_equal(resource_group(each->name), resource_group(key))) {
            return each;
        }
    }
    return NULL;
}

static bool same_word(const char *typed, size_t length, const char *word)
{
    return word && strcspn(word, ".") == length && strncasecmp(typed, word, length) == 0;
}

const struct resource *catalog_find_typed(const struct catalog *catalog, const char *typed)
{
    size_t length = strcspn(typed, ".");
    const char *qualifier = resource_group(typed);
    BUILTIN_EACH (each) {
        const char *group = resource_group(each->name);
        if ((same_word(typed, length, each->name) || same_word(typed, length, each->kind) ||
             same_word(typed, length, each->short_name)) &&
            (!*qualifier || text_equal(qualifier, group) ||
             (*group && text_equal(resource_group(qualifier), group)))) {
            return catalog_find(catalog, each->name);
        }
    }
    return catalog_find(catalog, typed);
}

const struct resource *catalog_add(struct catalog *catalog, struct resource resource)
{
    const struct resource *known = map_get(&catalog->by_name, resource.name);
    if (known) {
        return known;
    }
    struct arena *arena = &catalog->arena;
    const struct resource *builtin = resource_builtin(resource.name);
    struct resource *added = ARENA_NEW(arena, struct resource);
    *added = builtin ? *builtin : (struct resource){.name = arena_strdup(arena, resource.name)};
    added->version = arena_strdup(arena, resource.version);
    added->kind = arena_strdup(arena, resource.kind);
    added->flags =
        resource.flags | (added->flags & RESOURCE_PROTOBUF) | (builtin ? 0 : RESOURCE_DISCOVERED);
    added->since = 0;
    map_put(arena, &catalog->by_name, added->name, added);
    map_put(arena, &catalog->by_kind,
            arena_printf(arena, "%s.%s", added->kind, resource_group(added->name)), added);
    return added;
}

static const char *guess_plural(struct arena *arena, const char *kind)
{
    const char *word = text_lower(arena, kind);
    size_t length = strlen(word);
    if (length > 1 && word[length - 1] == 'y' && !strchr("aeiou", word[length - 2])) {
        return arena_printf(arena, "%.*sies", (int)length - 1, word);
    }
    bool hisses = text_ends_with(word, "s") || text_ends_with(word, "x") ||
                  text_ends_with(word, "ch") || text_ends_with(word, "sh");
    return arena_printf(arena, "%s%s", word, hisses ? "es" : "s");
}

const struct resource *catalog_need_kind(struct catalog *catalog, const char *api_version,
                                         const char *kind)
{
    const struct resource *known = catalog_find_kind(catalog, api_version, kind);
    if (known) {
        return known;
    }
    int length = group_length(api_version);
    const char *name =
        arena_printf(&catalog->arena, "%s%s%.*s", guess_plural(&catalog->arena, kind),
                     length ? "." : "", length, api_version);
    if (catalog_find(catalog, name) || resource_builtin(name)) {
        /* Another spelling of a real kind, such as "pod", must not be taken for it. */
        name = arena_printf(&catalog->arena, "%s.%.*s", kind, length, api_version);
    }
    return catalog_add(catalog, (struct resource){.name = name,
                                                  .version = api_version + length + (length > 0),
                                                  .kind = kind,
                                                  .flags = RESOURCE_GUESSED});
}

struct resources catalog_all(struct arena *arena, const struct catalog *catalog)
{
    struct resources all = {0};
    BUILTIN_EACH (each) {
        if (catalog_find(catalog, each->name) == each) {
            LIST_PUSH(arena, all, each);
        }
    }
    struct strings names = map_sorted_keys(arena, &catalog->by_name);
    LIST_EACH (name, names) {
        LIST_PUSH(arena, all, map_get(&catalog->by_name, *name));
    }
    return all;
}

void catalog_free(struct catalog *catalog)
{
    arena_free(&catalog->arena);
    *catalog = (struct catalog){0};
}
