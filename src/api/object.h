/* One Kubernetes object, the same whether it came as protobuf, as JSON or from a file. */
#pragma once

#include <jansson.h>

#include "api/resource.h"
#include "base/error.h"

#define ANNOTATION_STORAGE_CLASS "volume.beta.kubernetes.io/storage-class"
#define ANNOTATION_DEFAULT_CLASS "storageclass.kubernetes.io/is-default-class"
#define ANNOTATION_BETA_DEFAULT_CLASS "storageclass.beta.kubernetes.io/is-default-class"
#define ANNOTATION_EXTENDED_CLAIM "resource.kubernetes.io/extended-resource-claim"
#define ANNOTATION_REVISION "deployment.kubernetes.io/revision"
#define ANNOTATION_TEMPLATE_GENERATION "deprecated.daemonset.template.generation"

/* `metadata`, `spec`, `status` and `template` are never NULL, at any depth. */
struct object {
    const struct resource *resource;
    ObjectMeta *metadata;
    bool whole; /* the union holds the resource's own type, and not just its metadata */
    union {
        ProtobufCMessage *message;
        Pod *pod;
        Service *service;
        Claim *claim;
        ResourceQuota *quota;
        LimitRange *limit_range;
        Node *node;
        Workload *workload;
        DeviceClaim *device_claim;
        DeviceClaimTemplate *device_claim_template;
        DeviceClass *device_class;
        PriorityClass *priority_class;
        RuntimeClass *runtime_class;
        WebhookConfiguration *webhooks;
        Event *event;
    };
};

struct objects {
    LIST_OF(struct object);
};

/* A member that is a string, or "". */
NEVER_NULL const char *json_text(const json_t *json, const char *member);

/* A member of a member, or NULL. */
json_t *json_inside(const json_t *json, const char *outer, const char *inner);

/* Members of objects that no message of ours has, which a file reader may pass over. */
extern const char *const OBJECT_UNREAD_MEMBERS[];

/* With `whole` false, or for a resource that has no type, only the metadata is read. */
bool object_from_wire(struct arena *arena, const struct resource *resource, bool whole,
                      const void *bytes, size_t size, struct object *object, struct error *error);
bool object_from_json(struct arena *arena, const struct resource *resource, bool whole,
                      const json_t *json, struct object *object, struct error *error);

/* Adds the resource that a CustomResourceDefinition defines. */
void catalog_add_definition(struct catalog *catalog, const json_t *definition);

/* The caller owns the result. */
json_t *object_to_json(const struct object *object);

/* Wraps a message whose first field is its metadata. */
struct object object_of(struct arena *arena, const struct resource *resource, void *message);
struct object object_clone(struct arena *arena, const struct object *object);

/* Drops what no rule reads, above all annotations, which can hold whole Secrets. */
void object_prune(struct object *object);

/* The spec of a pod, or of the pods that a workload creates; NULL for other kinds. */
const PodSpec *object_pod_spec(const struct object *object);

const char *object_label(const struct object *object, const char *key);
const char *object_annotation(const struct object *object, const char *key);

/* The controlling owner, or NULL. */
const OwnerReference *object_controller(const struct object *object);
bool object_is_controlled_by(const struct object *object, const struct object *owner);
int64_t object_created(const struct object *object);
