/* The kinds of object that a server offers: the built-in ones, and those that discovery adds. */
#pragma once

#include "api/fields.h"
#include "base/map.h"

/* Names of the resources that the code knows something about. */
#define CLAIMS "persistentvolumeclaims"
#define CONTROLLER_REVISIONS "controllerrevisions.apps"
#define CRON_JOBS "cronjobs.batch"
#define DAEMON_SETS "daemonsets.apps"
#define DEFINITIONS "customresourcedefinitions.apiextensions.k8s.io"
#define DEPLOYMENTS "deployments.apps"
#define DEVICE_CLAIMS "resourceclaims.resource.k8s.io"
#define DEVICE_CLAIM_TEMPLATES "resourceclaimtemplates.resource.k8s.io"
#define DEVICE_CLASSES "deviceclasses.resource.k8s.io"
#define EVENTS "events"
#define JOBS "jobs.batch"
#define LIMIT_RANGES "limitranges"
#define MUTATING_WEBHOOKS "mutatingwebhookconfigurations.admissionregistration.k8s.io"
#define NAMESPACES "namespaces"
#define NODES "nodes"
#define PODS "pods"
#define PRIORITY_CLASSES "priorityclasses.scheduling.k8s.io"
#define QUOTAS "resourcequotas"
#define REPLICA_SETS "replicasets.apps"
#define REPLICATION_CONTROLLERS "replicationcontrollers"
#define RUNTIME_CLASSES "runtimeclasses.node.k8s.io"
#define SECRETS "secrets"
#define SERVICES "services"
#define STATEFUL_SETS "statefulsets.apps"
#define STORAGE_CLASSES "storageclasses.storage.k8s.io"

enum resource_flag {
    RESOURCE_CLUSTER_WIDE = 1,
    RESOURCE_UNLISTABLE = 2, /* lacks list, watch or delete */
    RESOURCE_UNCREATABLE = 4,
    RESOURCE_PROTOBUF = 8, /* our message for it has the server's field numbers */
    RESOURCE_DISCOVERED = 16,
    RESOURCE_GUESSED = 32, /* seen in a file, with its plural made up from its kind */
};

struct resource {
    const char *name; /* "pods", "deployments.apps" */
    const char *version, *kind;
    const char *short_name;                 /* or NULL */
    const ProtobufCMessageDescriptor *type; /* NULL if only metadata is read */
    unsigned flags;
    int since; /* the minor version from which every server has it at `version` */
};

/* Knows the built-in resources when zeroed. */
struct catalog {
    struct arena arena;
    struct map by_name, by_kind;
    bool discovered;             /* then it holds just what the server listed */
    const char *failure;         /* why discovery did not work, if it was tried */
    struct strings stale_groups; /* which discovery could not reach */
};

const char *resource_group(const char *name); /* "" for the core group */
const char *resource_plural(struct arena *arena, const char *name);
const char *resource_api_version(struct arena *arena, const struct resource *resource);
bool resource_is(const struct resource *resource, const char *name);
bool resource_is_namespaced(const struct resource *resource);

/* The URL path of a collection. `namespace` is NULL for all of them. */
const char *resource_path(struct arena *arena, const struct resource *resource,
                          const char *namespace);

/* "deploy/web", as kubectl would take it. */
const char *resource_label(struct arena *arena, const char *kind, const char *name);

const struct resource *resource_builtin(const char *name);

/* Whether only Kubernetes itself can define resources in the group. */
bool resource_group_is_builtin(const char *group);

/* Whether it was guessed from a kind such as "pod" or "Deploymnt", which no server has. */
bool resource_is_misspelt(const struct resource *resource);

const struct resource *catalog_find(const struct catalog *catalog, const char *name);
const struct resource *catalog_find_kind(const struct catalog *catalog, const char *api_version,
                                         const char *kind);

/* By plural, kind or short name, with or without the group, as kubectl's TYPE argument. */
const struct resource *catalog_find_typed(const struct catalog *catalog, const char *typed);

/* Copies the resource, and gives it the message type of the built-in one of its name. A name that
 * the catalog has already is left as it is. */
const struct resource *catalog_add(struct catalog *catalog, struct resource resource);

/* The resource of a kind that a file holds, guessed and added if it is unknown. */
const struct resource *catalog_need_kind(struct catalog *catalog, const char *api_version,
                                         const char *kind);

struct resources {
    LIST_OF(const struct resource *);
};

struct resources catalog_all(struct arena *arena, const struct catalog *catalog);
void catalog_free(struct catalog *catalog);
