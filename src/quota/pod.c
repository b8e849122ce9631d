#include "quota/pod.h"

#include "base/text.h"
#include "quota/key.h"

int64_t pod_grace_end(const Pod *pod)
{
    const ObjectMeta *metadata = pod->metadata;
    int64_t end;
    if (!metadata->deletion_timestamp || !metadata->has_deletion_grace_period_seconds ||
        __builtin_add_overflow(metadata->deletion_timestamp->seconds,
                               metadata->deletion_grace_period_seconds, &end)) {
        return 0;
    }
    return end;
}

enum pod_life pod_life(const Pod *pod, int64_t now)
{
    if (text_equal(pod->status->phase, "Succeeded") || text_equal(pod->status->phase, "Failed")) {
        return POD_FINISHED;
    }
    /* `now` is rounded down to a second, so the server's clock is past an equal end. */
    return pod_grace_end(pod) && now >= pod_grace_end(pod) ? POD_PAST_GRACE : POD_LIVE;
}

static bool resize_is_infeasible(const Pod *pod)
{
    const Condition *pending = conditions_find(FIELD(pod->status, conditions), "PodResizePending");
    return pending && text_equal(pending->reason, "Infeasible");
}

struct pod_containers pod_containers(struct arena *arena, const Pod *pod, const struct rules *rules)
{
    struct pod_containers all = {0};
    for (size_t index = 0; index < pod->spec->n_containers; index++) {
        LIST_PUSH(arena, all, {pod->spec->containers[index], CONTAINER_APP, index});
    }
    for (size_t index = 0; index < pod->spec->n_init_containers; index++) {
        Container *container = pod->spec->init_containers[index];
        bool sidecar =
            rules_have(rules, RULE_SIDECARS) && text_equal(container->restart_policy, "Always");
        LIST_PUSH(arena, all, {container, sidecar ? CONTAINER_SIDECAR : CONTAINER_INIT, index});
    }
    return all;
}

struct pod_containers pod_containers_beyond(struct arena *arena, struct pod_containers all,
                                            const Pod *other, const struct rules *rules)
{
    struct map known = {0};
    struct pod_containers beyond = {0};
    struct pod_containers others = pod_containers(arena, other, rules);
    LIST_EACH (each, others) {
        map_put(arena, &known, each->container->name, each);
    }
    LIST_EACH (each, all) {
        if (!map_get(&known, each->container->name)) {
            LIST_PUSH(arena, beyond, *each);
        }
    }
    return beyond;
}

const char *pod_container_path(struct arena *arena, const struct pod_container *each)
{
    return arena_printf(arena, "spec.%s[%zu]",
                        each->role == CONTAINER_APP ? "containers" : "initContainers", each->index);
}

struct amounts resources_side(struct arena *arena, const Resources *resources, enum side side)
{
    if (!resources) {
        return (struct amounts){0};
    }
    return side == LIMITS ? amounts_parse(arena, FIELD(resources, limits))
                          : amounts_parse(arena, FIELD(resources, requests));
}

static const ContainerStatus *status_of(const Pod *pod, const struct pod_container *each)
{
    bool app = each->role == CONTAINER_APP;
    ContainerStatus *const *statuses =
        app ? pod->status->container_statuses : pod->status->init_container_statuses;
    size_t count = app ? pod->status->n_container_statuses : pod->status->n_init_container_statuses;
    for (size_t index = 0; index < count; index++) {
        if (text_equal(statuses[index]->name, each->container->name)) {
            return statuses[index];
        }
    }
    return NULL;
}

/* A resize passes through these in order. */
enum view {
    VIEW_SPEC,
    VIEW_ALLOCATED,
    VIEW_RUNNING,
    VIEW_LARGEST, /* of the three, container by container */
};

static struct amounts largest_view(struct arena *arena, const Pod *pod,
                                   const struct pod_container *each, enum side side,
                                   const struct rules *rules)
{
    bool reads_sidecars = rules_have(rules, RULE_RESIZE_READS_SIDECARS);
    bool reads_resources = rules_have(rules, RULE_RESIZE_READS_RESOURCES);
    bool resizable =
        rules_have(rules, RULE_RESIZE) &&
        (each->role == CONTAINER_APP || (each->role == CONTAINER_SIDECAR && reads_sidecars));
    const ContainerStatus *status = resizable ? status_of(pod, each) : NULL;
    struct amounts amounts = resources_side(arena, each->container->resources, side);
    if (!status || (reads_resources ? !status->resources : side == LIMITS)) {
        return amounts;
    }
    if (reads_sidecars ? resize_is_infeasible(pod)
                       : text_equal(pod->status->resize, "Infeasible")) {
        amounts.count = 0;
    }
    if (reads_resources) {
        struct amounts running = resources_side(arena, status->resources, side);
        amounts_raise_to(arena, &amounts, &running);
    }
    if (side == REQUESTS && (reads_sidecars || !reads_resources)) {
        struct amounts allocated = amounts_parse(arena, FIELD(status, allocated_resources));
        amounts_raise_to(arena, &amounts, &allocated);
    }
    return amounts;
}

static struct amounts container_view(struct arena *arena, const Pod *pod,
                                     const struct pod_container *each, enum side side,
                                     const struct rules *rules, enum view view)
{
    if (view == VIEW_LARGEST) {
        return largest_view(arena, pod, each, side, rules);
    }
    const ContainerStatus *status = status_of(pod, each);
    struct amounts amounts = {0};
    if (status && view >= VIEW_RUNNING) {
        amounts = resources_side(arena, status->resources, side);
    }
    if (status && view >= VIEW_ALLOCATED && side == REQUESTS && !amounts.count) {
        amounts = amounts_parse(arena, FIELD(status, allocated_resources));
    }
    return amounts.count || resize_is_infeasible(pod)
               ? amounts
               : resources_side(arena, each->container->resources, side);
}

struct amounts pod_container_amounts(struct arena *arena, const Pod *pod,
                                     const struct pod_container *each, enum side side,
                                     const struct rules *rules)
{
    return largest_view(arena, pod, each, side, rules);
}

static struct amounts total_of_view(struct arena *arena, const Pod *pod, enum side side,
                                    const struct rules *rules, enum view view)
{
    struct amounts running = {0};
    struct amounts sidecars = {0};
    struct amounts starting = {0};
    struct pod_containers containers = pod_containers(arena, pod, rules);
    LIST_EACH (each, containers) {
        struct amounts amounts = container_view(arena, pod, each, side, rules, view);
        if (each->role == CONTAINER_INIT) {
            amounts_add_all(arena, &amounts, &sidecars);
            amounts_raise_to(arena, &starting, &amounts);
            continue;
        }
        amounts_add_all(arena, &running, &amounts);
        if (each->role == CONTAINER_SIDECAR) {
            amounts_add_all(arena, &sidecars, &amounts);
        }
    }
    amounts_raise_to(arena, &running, &starting);
    return running;
}

struct amounts pod_container_total(struct arena *arena, const Pod *pod, enum side side,
                                   const struct rules *rules)
{
    if (!rules_have(rules, RULE_RESIZE_MAX_OF_SUMS)) {
        return total_of_view(arena, pod, side, rules, VIEW_LARGEST);
    }
    struct amounts largest = {0};
    for (enum view view = VIEW_SPEC; view <= VIEW_RUNNING; view++) {
        struct amounts total = total_of_view(arena, pod, side, rules, view);
        amounts_raise_to(arena, &largest, &total);
    }
    return largest;
}

struct amounts pod_level_amounts(struct arena *arena, const Pod *pod, enum side side,
                                 const struct rules *rules)
{
    struct amounts heeded = {0};
    struct amounts all = resources_side(arena, pod->spec->resources, side);
    LIST_EACH (each, all) {
        if (rules_have(rules, RULE_POD_LEVEL) &&
            (text_equal(each->name, "cpu") || text_equal(each->name, "memory") ||
             (resource_name_is_hugepages(each->name) &&
              rules_have(rules, RULE_POD_LEVEL_HUGEPAGES)))) {
            LIST_PUSH(arena, heeded, *each);
        }
    }
    return heeded;
}

struct amounts pod_total(struct arena *arena, const Pod *pod, enum side side,
                         const struct rules *rules)
{
    struct amounts total = pod_container_total(arena, pod, side, rules);
    struct amounts pod_level = pod_level_amounts(arena, pod, side, rules);
    LIST_EACH (each, pod_level) {
        amounts_set(arena, &total, each->name, each->quantity);
    }
    return total;
}
