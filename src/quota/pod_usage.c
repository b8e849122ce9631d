/* What a pod is charged, and what scopes can ask about it. */
#include "base/text.h"
#include "quota/key.h"
#include "quota/pod.h"

static bool sets_cpu_or_memory(struct arena *arena, const Resources *resources)
{
    for (enum side side = REQUESTS; side <= LIMITS; side++) {
        struct amounts amounts = resources_side(arena, resources, side);
        if (amounts_find(&amounts, "cpu").value > 0 || amounts_find(&amounts, "memory").value > 0) {
            return true;
        }
    }
    return false;
}

static bool is_best_effort(struct arena *arena, const Pod *pod, const struct rules *rules)
{
    if (*pod->status->qos_class && rules_have(rules, RULE_QOS_FROM_STATUS)) {
        return text_equal(pod->status->qos_class, "BestEffort");
    }
    if (pod->spec->resources && rules_have(rules, RULE_POD_LEVEL)) {
        return !sets_cpu_or_memory(arena, pod->spec->resources);
    }
    struct pod_containers containers = pod_containers(arena, pod, rules);
    LIST_EACH (each, containers) {
        if (sets_cpu_or_memory(arena, each->container->resources)) {
            return false;
        }
    }
    return true;
}

static bool term_crosses(const AffinityTerm *term)
{
    return term && (term->n_namespaces || term->namespace_selector);
}

static bool affinity_crosses(const PodAffinity *affinity)
{
    bool crosses = false;
    if (affinity) {
        FIELD_EACH (term, affinity, required_during_scheduling_ignored_during_execution) {
            crosses |= term_crosses(*term);
        }
        FIELD_EACH (term, affinity, preferred_during_scheduling_ignored_during_execution) {
            crosses |= term_crosses((*term)->pod_affinity_term);
        }
    }
    return crosses;
}

static struct traits pod_traits(struct arena *arena, const Pod *pod, const struct rules *rules)
{
    const Affinity *affinity = pod->spec->affinity;
    return (struct traits){
        .subject = SUBJECT_POD,
        .best_effort = is_best_effort(arena, pod, rules),
        .terminating = pod->spec->has_active_deadline_seconds,
        .cross_namespace = affinity && (affinity_crosses(affinity->pod_affinity) ||
                                        affinity_crosses(affinity->pod_anti_affinity)),
        .classes = {pod->spec->priority_class_name},
        .class_count = text_is_set(pod->spec->priority_class_name),
    };
}

static void charge_side(struct arena *arena, const Pod *pod, enum side side,
                        const struct rules *rules, struct amounts *charge)
{
    static const char *const KEYS[][3] = {
        {"cpu", "requests.cpu", "limits.cpu"},
        {"memory", "requests.memory", "limits.memory"},
        {"ephemeral-storage", "requests.ephemeral-storage", "limits.ephemeral-storage"},
    };
    struct amounts total = pod_total(arena, pod, side, rules);
    struct amounts overhead = amounts_parse(arena, FIELD(pod->spec, overhead));
    LIST_EACH (each, overhead) {
        if (rules_have(rules, RULE_OVERHEAD) &&
            (side == REQUESTS || !rules_have(rules, RULE_OVERHEAD_ON_SET_LIMITS) ||
             amounts_find(&total, each->name).value)) {
            amounts_add(arena, &total, each->name, each->quantity);
        }
    }
    LIST_EACH (each, total) {
        const char *key = NULL;
        for (size_t index = 0; index < COUNT_OF(KEYS) && !key; index++) {
            key = text_equal(each->name, KEYS[index][0]) ? KEYS[index][1 + side] : NULL;
        }
        if (side == REQUESTS && (key || resource_name_is_hugepages(each->name))) {
            LIST_PUSH(arena, *charge, *each);
        }
        /* Which of the other names a quota can hold is key_classify's business. */
        if (side == REQUESTS && !key) {
            key = arena_printf(arena, "requests.%s", each->name);
        }
        if (key) {
            LIST_PUSH(arena, *charge, {key, each->quantity});
        }
    }
}

void pod_evaluate(const struct evaluation *evaluation, const struct object *object,
                  struct usage *usage)
{
    struct arena *arena = evaluation->arena;
    usage->traits = pod_traits(arena, object->pod, evaluation->rules);
    if (pod_life(object->pod, evaluation->cluster->now) == POD_LIVE) {
        amounts_set(arena, &usage->amounts, "pods", quantity_whole(1));
        charge_side(arena, object->pod, REQUESTS, evaluation->rules, &usage->amounts);
        charge_side(arena, object->pod, LIMITS, evaluation->rules, &usage->amounts);
    }
}
