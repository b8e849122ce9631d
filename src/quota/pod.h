/* The parts of a pod's charge, for those who check or explain it. */
#pragma once

#include "quota/usage.h"

enum pod_life {
    POD_LIVE,
    POD_FINISHED,
    POD_PAST_GRACE, /* still stored, but no longer charged */
};

enum pod_life pod_life(const Pod *pod, int64_t now);

/* The moment after which a deleted pod is not charged, or 0. */
int64_t pod_grace_end(const Pod *pod);

enum container_role {
    CONTAINER_APP,
    CONTAINER_SIDECAR,
    CONTAINER_INIT,
};

struct pod_container {
    Container *container;
    enum container_role role;
    size_t index; /* in spec.containers or spec.initContainers */
};

struct pod_containers {
    LIST_OF(struct pod_container);
};

/* App containers, and then init containers, each in their order. */
struct pod_containers pod_containers(struct arena *arena, const Pod *pod,
                                     const struct rules *rules);

/* Those whose names the other pod lacks. */
struct pod_containers pod_containers_beyond(struct arena *arena, struct pod_containers all,
                                            const Pod *other, const struct rules *rules);

/* "spec.initContainers[0]" */
NEVER_NULL const char *pod_container_path(struct arena *arena, const struct pod_container *each);

enum side {
    REQUESTS,
    LIMITS,
};

/* `resources` may be NULL. */
struct amounts resources_side(struct arena *arena, const Resources *resources, enum side side);

/* What one container counts for, with a resize in progress taken into account. */
struct amounts pod_container_amounts(struct arena *arena, const Pod *pod,
                                     const struct pod_container *each, enum side side,
                                     const struct rules *rules);

/* The pod's total by its containers alone, and with its pod-level values in their place. Neither
 * has the overhead. */
struct amounts pod_container_total(struct arena *arena, const Pod *pod, enum side side,
                                   const struct rules *rules);
struct amounts pod_total(struct arena *arena, const Pod *pod, enum side side,
                         const struct rules *rules);

/* The entries of spec.resources that the server heeds. */
struct amounts pod_level_amounts(struct arena *arena, const Pod *pod, enum side side,
                                 const struct rules *rules);
