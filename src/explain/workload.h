/* What a workload's controller wants, and what it has already. */
#pragma once

#include "explain/site.h"
#include "quota/pod.h"

#define MOST_REPLICAS 1000000

struct workload {
    const struct object *object;
    const Pod *template;
    const char *template_path; /* "spec.template." */
    int64_t wanted;
    struct objects current; /* live pods that can stay */
    struct objects old;     /* live pods that a rollout replaces */
    int64_t surge, unavailable;
    bool scales_first; /* to `wanted`, with the old template, before its rollout starts */
    struct pod_containers injected; /* that its pods have and their template has not */

    const char *revisions; /* the resource that holds its revisions or runs, or NULL */
    bool needs_revision;
    bool replaces_pods; /* when its template changes */
    const char *remark; /* about what it wants, or NULL */

    const char *blind_to; /* a resource without which `wanted`, `current` or `old` is a guess */
};

bool resource_is_workload(const struct resource *resource);

/* `existing` is the workload in the cluster, or NULL; it may be the subject itself. */
struct workload workload_read(struct site *site, const struct subject *subject,
                              const struct object *existing);

/* How many nodes would run a DaemonSet's pod. */
int64_t nodes_running(const struct objects *nodes, const PodSpec *spec);

/* Whether both would run on the same nodes, whichever there are. */
bool nodes_chosen_alike(const PodSpec *left, const PodSpec *right);
