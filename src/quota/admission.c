#include "quota/admission.h"

#include "base/text.h"
#include "quota/key.h"

struct admission admission_begin(struct arena *arena, const struct cluster *cluster,
                                 struct object *object)
{
    struct admission admission = {.evaluation = {arena, cluster, &cluster->rules},
                                  .object = object};
    const char *namespace = object->metadata->namespace_;
    if (scope_subject_of(object->resource->name) != SUBJECT_NONE) {
        admission.limit_ranges = store_list(&cluster->store, arena, LIMIT_RANGES, namespace);
        if (store_gap(&cluster->store, LIMIT_RANGES, namespace)) {
            LIST_PUSH(arena, admission.unseen, LIMIT_RANGES);
        }
    }
    return admission;
}

void resources_set(struct arena *arena, Resources **resources, enum side side, const char *name,
                   struct quantity quantity)
{
    if (!*resources) {
        *resources = message_new(arena, &resources__descriptor);
    }
    Amount ***amounts = side == LIMITS ? &(*resources)->limits : &(*resources)->requests;
    size_t *count = side == LIMITS ? &(*resources)->n_limits : &(*resources)->n_requests;
    Amount *amount = amount_new(arena, name, quantity_text(arena, quantity));
    for (size_t index = 0; index < *count; index++) {
        if (text_equal((*amounts)[index]->key, name)) {
            (*amounts)[index] = amount;
            return;
        }
    }
    *amounts = field_with(arena, *amounts, (*count)++, amount);
}

/* Sets those of `values` that are missing; `origin` says where and why. */
static void fill(struct admission *admission, Resources **resources, struct amounts values,
                 struct filled origin)
{
    struct arena *arena = admission->evaluation.arena;
    struct amounts present = resources_side(arena, *resources, origin.side);
    LIST_EACH (value, values) {
        if (!amounts_find(&present, value->name).present) {
            resources_set(arena, resources, origin.side, value->name, value->quantity);
            origin.resource = value->name;
            LIST_PUSH(arena, admission->filled, origin);
        }
    }
}

static struct pod_containers containers_of(const struct admission *admission)
{
    return pod_containers(admission->evaluation.arena, admission->object->pod,
                          admission->evaluation.rules);
}

void admission_default_requests(struct admission *admission)
{
    struct pod_containers containers = containers_of(admission);
    LIST_EACH (each, containers) {
        Resources **resources = &each->container->resources;
        fill(admission, resources, resources_side(admission->evaluation.arena, *resources, LIMITS),
             (struct filled){.container = each->container->name, .side = REQUESTS});
    }
}

static void default_pod_level(struct admission *admission)
{
    struct arena *arena = admission->evaluation.arena;
    const struct rules *rules = admission->evaluation.rules;
    Pod *pod = admission->object->pod;
    Resources **resources = &pod->spec->resources;
    if (!*resources || !((*resources)->n_limits + (*resources)->n_requests)) {
        return;
    }
    struct amounts limits = pod_container_total(arena, pod, LIMITS, rules);
    struct amounts requests = pod_container_total(arena, pod, REQUESTS, rules);
    struct amounts hugepages = {0};
    struct amounts compute = {0};
    LIST_EACH (each, limits) {
        if (resource_name_is_hugepages(each->name) &&
            !amounts_get(FIELD(*resources, requests), each->name)) {
            LIST_PUSH(arena, hugepages, *each);
        }
    }
    LIST_EACH (each, requests) {
        if (text_equal(each->name, "cpu") || text_equal(each->name, "memory")) {
            LIST_PUSH(arena, compute, *each);
        }
    }
    if (rules_have(rules, RULE_POD_LEVEL_HUGEPAGES)) {
        fill(admission, resources, hugepages, (struct filled){.side = LIMITS});
    }
    if ((*resources)->n_limits) {
        fill(admission, resources, compute, (struct filled){.side = REQUESTS});
        fill(admission, resources, pod_level_amounts(arena, pod, LIMITS, rules),
             (struct filled){.side = REQUESTS});
    }
}

static void apply_limit_range(struct admission *admission, const struct object *range)
{
    struct arena *arena = admission->evaluation.arena;
    struct pod_containers containers = containers_of(admission);
    const LimitRangeSpec *spec = range->limit_range->spec;
    /* Within one LimitRange, the last item wins. */
    for (size_t index = spec->n_limits; index-- > 0;) {
        const LimitRangeItem *item = spec->limits[index];
        if (!text_equal(item->type, "Container")) {
            continue;
        }
        LIST_EACH (each, containers) {
            struct filled origin = {each->container->name, LIMITS, NULL, range->metadata->name};
            fill(admission, &each->container->resources,
                 amounts_parse(arena, FIELD(item, default_)), origin);
            origin.side = REQUESTS;
            fill(admission, &each->container->resources,
                 amounts_parse(arena, FIELD(item, default_request)), origin);
        }
    }
}

void admission_refuse(struct admission *admission, const char *message)
{
    LIST_PUSH(admission->evaluation.arena, admission->refusals,
              {.reason = REFUSAL_OTHER, .message = message});
}

/* Cluster-wide objects; false, with the resource marked as unseen, if they could not be listed. */
static bool list_classes(struct admission *admission, const char *resource, struct objects *classes)
{
    const struct store *store = &admission->evaluation.cluster->store;
    *classes = store_list(store, admission->evaluation.arena, resource, "");
    const struct gap *gap = store_gap(store, resource, "");
    if (gap && gap->kind != GAP_NOT_FOUND) {
        LIST_PUSH(admission->evaluation.arena, admission->unseen, resource);
    }
    return !gap;
}

static void apply_priority(struct admission *admission)
{
    struct arena *arena = admission->evaluation.arena;
    PodSpec *spec = admission->object->pod->spec;
    const char *named = spec->priority_class_name;
    struct objects classes;
    bool complete = list_classes(admission, PRIORITY_CLASSES, &classes);
    const PriorityClass *chosen = NULL;
    LIST_EACH (each, classes) {
        const PriorityClass *class = each->priority_class;
        if (*named ? text_equal(each->metadata->name, named)
                   : class->global_default && (!chosen || class->value < chosen->value)) {
            chosen = class;
        }
    }
    if (chosen && !*named) {
        spec->priority_class_name = chosen->metadata->name;
        LIST_PUSH(arena, admission->defaults,
                  arena_printf(arena, "it gets the default PriorityClass \"%s\"",
                               chosen->metadata->name));
    }
    int value = chosen ? chosen->value : 0;
    if (complete && *named && !chosen) {
        admission_refuse(admission,
                         arena_printf(arena, "no PriorityClass with name %s was found", named));
    } else if (complete && spec->has_priority && spec->priority != value) {
        admission_refuse(admission,
                         arena_printf(arena,
                                      "the integer value of priority (%d) must not be provided in "
                                      "pod spec; priority admission controller computed %d from "
                                      "the given PriorityClass name",
                                      spec->priority, value));
    }
}

static void apply_runtime_class(struct admission *admission)
{
    struct arena *arena = admission->evaluation.arena;
    PodSpec *spec = admission->object->pod->spec;
    const char *name = spec->runtime_class_name;
    struct objects classes;
    bool complete = !*name || list_classes(admission, RUNTIME_CLASSES, &classes);
    const struct object *class =
        store_get(&admission->evaluation.cluster->store, arena, RUNTIME_CLASSES, "", name);
    const Overhead *overhead = class ? class->runtime_class->overhead : NULL;
    if (!class && !complete) {
        return;
    }
    if (*name && !class) {
        admission_refuse(admission,
                         arena_printf(arena, "pod rejected: RuntimeClass \"%s\" not found", name));
    } else if (!overhead && spec->n_overhead) {
        admission_refuse(admission,
                         "pod rejected: Pod Overhead set without corresponding RuntimeClass "
                         "defined Overhead");
    } else if (overhead) {
        struct amounts written = amounts_parse(arena, FIELD(spec, overhead));
        struct amounts defined = amounts_parse(arena, FIELD(overhead, pod_fixed));
        if (written.count &&
            (written.count != defined.count || !amounts_equal(&written, &defined))) {
            admission_refuse(
                admission,
                "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead");
        }
        spec->overhead = overhead->pod_fixed;
        spec->n_overhead = overhead->n_pod_fixed;
    }
}

static void mutate_pod(struct admission *admission)
{
    const struct rules *rules = admission->evaluation.rules;
    Pod *pod = admission->object->pod;
    /* The status is reset, except that a qosClass in the manifest stays. */
    char *qos_class = pod->status->qos_class;
    pod_status__init(pod->status);
    pod->status->qos_class = qos_class;
    if (!rules_have(rules, RULE_POD_LEVEL)) {
        pod->spec->resources = NULL;
    }
    admission_default_requests(admission);
    if (!rules_have(rules, RULE_POD_LEVEL_DEFAULTS_LAST)) {
        default_pod_level(admission);
    }
    LIST_EACH (range, admission->limit_ranges) {
        apply_limit_range(admission, range);
    }
    apply_priority(admission);
    apply_runtime_class(admission);
    if (rules_have(rules, RULE_POD_LEVEL_DEFAULTS_LAST)) {
        default_pod_level(admission);
    }
}

static void mutate_claim(struct admission *admission)
{
    struct arena *arena = admission->evaluation.arena;
    Claim *claim = admission->object->claim;
    claim_status__init(claim->status);
    if (claim->spec->storage_class_name ||
        object_annotation(admission->object, ANNOTATION_STORAGE_CLASS)) {
        return;
    }
    struct objects classes;
    list_classes(admission, STORAGE_CLASSES, &classes);
    const struct object *chosen = NULL;
    int defaults = 0;
    LIST_EACH (class, classes) {
        if (text_equal(object_annotation(class, ANNOTATION_DEFAULT_CLASS), "true") ||
            text_equal(object_annotation(class, ANNOTATION_BETA_DEFAULT_CLASS), "true")) {
            chosen = !chosen || object_created(class) > object_created(chosen) ? class : chosen;
            defaults++;
        }
    }
    if (defaults > 1 && !rules_have(admission->evaluation.rules, RULE_SEVERAL_DEFAULT_CLASSES)) {
        admission_refuse(admission,
                         arena_printf(arena,
                                      "Internal error occurred: %d default StorageClasses "
                                      "were found",
                                      defaults));
    } else if (chosen) {
        claim->spec->storage_class_name = chosen->metadata->name;
        LIST_PUSH(
            arena, admission->defaults,
            arena_printf(arena, "it gets the default StorageClass \"%s\"", chosen->metadata->name));
    }
}

void admission_mutate(struct admission *admission)
{
    admission->object->metadata->deletion_timestamp = NULL;
    if (resource_is(admission->object->resource, PODS)) {
        mutate_pod(admission);
    } else if (resource_is(admission->object->resource, CLAIMS)) {
        mutate_claim(admission);
    }
}
