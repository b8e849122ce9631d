#include "source/surroundings.h"

const char *const WORKLOAD_RESOURCES[] = {
    DEPLOYMENTS, REPLICA_SETS, REPLICATION_CONTROLLERS, STATEFUL_SETS, DAEMON_SETS, JOBS,
    CRON_JOBS,   NULL,
};

const char *const ADMISSION_RESOURCES[] = {
    LIMIT_RANGES, PRIORITY_CLASSES, RUNTIME_CLASSES, STORAGE_CLASSES, MUTATING_WEBHOOKS, NULL,
};

void surroundings_want_admission(struct source *source, const struct strings *namespaces)
{
    for (const char *const *resource = ADMISSION_RESOURCES; *resource; resource++) {
        source_want_in(source, *resource, namespaces, true);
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
