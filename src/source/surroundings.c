#include "source/surroundings.h"

#include "base/text.h"
#include "explain/workload.h"

const char *const ADMISSION_RESOURCES[] = {
    LIMIT_RANGES, PRIORITY_CLASSES, RUNTIME_CLASSES, STORAGE_CLASSES, MUTATING_WEBHOOKS, NULL,
};

void surroundings_want_admission(struct source *source, const struct strings *namespaces)
{
    surroundings_want_for_pods(source, namespaces);
    source_want(source, RUNTIME_CLASSES, NULL, true);
    source_want(source, STORAGE_CLASSES, NULL, true);
}

void surroundings_want_for_pods(struct source *source, const struct strings *namespaces)
{
    source_want_in(source, LIMIT_RANGES, namespaces, true);
    source_want_in(source, PRIORITY_CLASSES, namespaces, true);
    source_want_in(source, MUTATING_WEBHOOKS, namespaces, true);
    if (namespaces->count == 1) {
        source_want_namespace(source, namespaces->items[0]);
    } else if (namespaces->count) {
        source_want(source, NAMESPACES, NULL, false);
    }
}

static void want_for_kind(struct source *source, const char *resource,
                          const struct strings *namespaces, bool whole)
{
    source_want_in(source, PODS, namespaces, true);
    source_want_in(source, resource, namespaces, whole);
    if (text_equal(resource, DEPLOYMENTS)) {
        source_want_in(source, REPLICA_SETS, namespaces, whole);
    } else if (text_equal(resource, CRON_JOBS)) {
        source_want_in(source, JOBS, namespaces, true);
    } else if (text_equal(resource, STATEFUL_SETS)) {
        source_want_in(source, CLAIMS, namespaces, true);
    }
}

void surroundings_want_for_workload(struct source *source, const char *resource,
                                    const struct strings *namespaces)
{
    want_for_kind(source, resource, namespaces, true);
}

void surroundings_want_beside_family(struct source *source, const char *resource,
                                     const struct strings *namespaces)
{
    want_for_kind(source, resource, namespaces, false);
}

bool surroundings_involve_claims(const struct object *object)
{
    const PodSpec *pod = object_pod_spec(object);
    return pod && (pod->n_volumes || resource_is(object->resource, STATEFUL_SETS));
}

static void want_for_templates(struct source *source, const struct object *object,
                               const struct strings *namespaces, bool live)
{
    const PodSpec *pod = object_pod_spec(object);
    if (pod && pod->n_resource_claims) {
        source_want_in(source, DEVICE_CLAIM_TEMPLATES, namespaces, true);
    }
    if (pod && *pod->runtime_class_name) {
        source_want(source, RUNTIME_CLASSES, NULL, true);
    }
    if (surroundings_involve_claims(object)) {
        source_want_in(source, CLAIMS, namespaces, true);
        source_want(source, STORAGE_CLASSES, NULL, true);
    }
    /* A live DaemonSet's status says how many nodes it has. */
    if (resource_is(object->resource, DAEMON_SETS) && !live) {
        source_want(source, NODES, NULL, true);
    }
}

void surroundings_want_for(struct source *source, const struct object *manifest,
                           const struct strings *namespaces)
{
    const struct resource *resource = manifest->resource;
    if (resource_is_workload(resource)) {
        surroundings_want_for_workload(source, resource->name, namespaces);
    } else if (resource->flags & RESOURCE_PROTOBUF) {
        source_want_in(source, resource->name, namespaces, true);
    }
    want_for_templates(source, manifest, namespaces, false);
    if (!resource_is(resource, QUOTAS)) {
        return;
    }
    FIELD_EACH (limit, manifest->quota->spec, hard) {
        const char *counted = key_classify((*limit)->key, &source->cluster.rules).resource;
        if (counted) {
            source_want_in(source, counted, namespaces, true);
        }
    }
}

void surroundings_want_for_live(struct source *source, const struct subjects *subjects,
                                const struct strings *namespaces)
{
    LIST_EACH (subject, *subjects) {
        want_for_templates(source, &subject->object, namespaces, true);
    }
}

void surroundings_want_everything(struct source *source, const char *namespace)
{
    static const char *const OTHERS[] = {
        PODS,           CLAIMS, SERVICES, EVENTS, NODES, DEVICE_CLAIMS, DEVICE_CLAIM_TEMPLATES,
        DEVICE_CLASSES, NULL,
    };
    const char *const *const lists[] = {OTHERS, WORKLOAD_RESOURCES, ADMISSION_RESOURCES};
    for (size_t index = 0; index < COUNT_OF(lists); index++) {
        for (const char *const *resource = lists[index]; *resource; resource++) {
            source_want(source, *resource, namespace, true);
        }
    }
    if (namespace) {
        source_want_namespace(source, namespace);
    } else {
        source_want(source, NAMESPACES, NULL, false);
    }
}

void surroundings_note_unseen(struct arena *arena, const struct store *store, const char *namespace,
                              struct strings *reasons)
{
    for (const char *const *resource = WORKLOAD_RESOURCES; *resource; resource++) {
        const struct gap *gap = store_gap(store, *resource, namespace);
        if (gap && gap->kind != GAP_NOT_FOUND) {
            strings_add_once(arena, reasons, gap_describe(arena, gap, *resource));
        }
    }
}
