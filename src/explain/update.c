/* What a manifest does to an object that exists already. */
#include "base/text.h"
#include "explain/step.h"

static void merge_resources(struct arena *arena, Resources **target, const Resources *written)
{
    for (enum side side = REQUESTS; side <= LIMITS; side++) {
        struct amounts values = resources_side(arena, written, side);
        LIST_EACH (value, values) {
            resources_set(arena, target, side, value->name, value->quantity);
        }
    }
}

static void merge_containers(struct arena *arena, Container **targets, size_t target_count,
                             Container *const *written, size_t written_count)
{
    for (size_t target = 0; target < target_count; target++) {
        for (size_t index = 0; index < written_count; index++) {
            if (text_equal(targets[target]->name, written[index]->name)) {
                merge_resources(arena, &targets[target]->resources, written[index]->resources);
            }
        }
    }
}

static void merge_pod(struct arena *arena, PodSpec *spec, const PodSpec *written)
{
    merge_containers(arena, FIELD(spec, containers), FIELD(written, containers));
    merge_containers(arena, FIELD(spec, init_containers), FIELD(written, init_containers));
    if (written->has_active_deadline_seconds) {
        spec->has_active_deadline_seconds = true;
        spec->active_deadline_seconds = written->active_deadline_seconds;
    }
}

static void merge_service(ServiceSpec *spec, const ServiceSpec *written)
{
    /* A port keeps the node port that it was given, unless the manifest names another. */
    FIELD_EACH (port, written, ports) {
        FIELD_EACH (before, spec, ports) {
            if (!(*port)->node_port && text_equal((*port)->name, (*before)->name)) {
                (*port)->node_port = (*before)->node_port;
            }
        }
    }
    if (written->n_ports) {
        spec->ports = written->ports;
        spec->n_ports = written->n_ports;
    }
    spec->type = *written->type ? written->type : spec->type;
    /* Applying a load balancer's manifest that has dropped this field restores the default. */
    if (written->has_allocate_load_balancer_node_ports ||
        text_equal(written->type, "LoadBalancer")) {
        spec->has_allocate_load_balancer_node_ports =
            written->has_allocate_load_balancer_node_ports;
        spec->allocate_load_balancer_node_ports = written->allocate_load_balancer_node_ports;
    }
}

static void merge_claim(struct arena *arena, ClaimSpec *spec, const ClaimSpec *written)
{
    merge_resources(arena, &spec->resources, written->resources);
    if (written->storage_class_name) {
        spec->storage_class_name = written->storage_class_name;
    }
    if (written->volume_attributes_class_name) {
        spec->volume_attributes_class_name = written->volume_attributes_class_name;
    }
}

struct object update_merge(struct arena *arena, const struct object *manifest,
                           const struct object *old)
{
    struct object merged = object_clone(arena, old);
    struct object written = object_clone(arena, manifest);
    if (!old->whole) {
        return merged;
    }
    if (resource_is(old->resource, PODS)) {
        merge_pod(arena, merged.pod->spec, written.pod->spec);
    } else if (resource_is(old->resource, SERVICES)) {
        merge_service(merged.service->spec, written.service->spec);
    } else if (resource_is(old->resource, CLAIMS)) {
        merge_claim(arena, merged.claim->spec, written.claim->spec);
    } else if (resource_is(old->resource, STATEFUL_SETS)) {
        return written;
    }
    return merged;
}

static bool same_resources(struct arena *arena, const Resources *left, const Resources *right)
{
    for (enum side side = REQUESTS; side <= LIMITS; side++) {
        struct amounts before = resources_side(arena, left, side);
        struct amounts after = resources_side(arena, right, side);
        if (!amounts_equal(&before, &after)) {
            return false;
        }
    }
    return true;
}

static bool same_claim_templates(struct arena *arena, const WorkloadSpec *left,
                                 const WorkloadSpec *right)
{
    bool same = left->n_volume_claim_templates == right->n_volume_claim_templates;
    for (size_t index = 0; same && index < left->n_volume_claim_templates; index++) {
        const ClaimSpec *one = left->volume_claim_templates[index]->spec;
        const ClaimSpec *other = right->volume_claim_templates[index]->spec;
        same = same_resources(arena, one->resources, other->resources) &&
               text_equal(one->storage_class_name, other->storage_class_name);
    }
    return same;
}

static bool is_resized(struct arena *arena, const Pod *pod, const Pod *old,
                       const struct rules *rules)
{
    struct pod_containers before = pod_containers(arena, old, rules);
    struct pod_containers after = pod_containers(arena, pod, rules);
    bool resized = false;
    for (size_t index = 0; index < before.count; index++) {
        resized |= !same_resources(arena, before.items[index].container->resources,
                                   after.items[index].container->resources);
    }
    return resized;
}

bool update_needs_checking(const struct site *site, const struct object *merged,
                           const struct object *old)
{
    const struct rules *rules = &site->cluster->rules;
    if (!old->whole) {
        return false;
    }
    if (resource_is(old->resource, STATEFUL_SETS)) {
        return !same_claim_templates(site->arena, merged->workload->spec, old->workload->spec);
    }
    if (!resource_is(old->resource, PODS)) {
        return resource_is(old->resource, SERVICES) || resource_is(old->resource, CLAIMS);
    }
    return is_resized(site->arena, merged->pod, old->pod, rules) ||
           (rules_have(rules, RULE_DEADLINE_UPDATES) &&
            merged->pod->spec->has_active_deadline_seconds &&
            !old->pod->spec->has_active_deadline_seconds);
}

static void validate_claim(struct admission *admission, const Claim *old)
{
    struct arena *arena = admission->evaluation.arena;
    const Claim *claim = admission->object->claim;
    bool resized = !same_resources(arena, old->spec->resources, claim->spec->resources);
    bool reclassed = old->spec->storage_class_name &&
                     !text_equal(old->spec->storage_class_name, claim->spec->storage_class_name);
    bool modified = !text_equal(old->spec->volume_attributes_class_name,
                                claim->spec->volume_attributes_class_name);
    if (reclassed || ((resized || modified) && !text_equal(old->status->phase, "Bound"))) {
        admission_refuse(
            admission,
            arena_printf(arena,
                         "PersistentVolumeClaim \"%s\" is invalid: spec: Forbidden: spec "
                         "is immutable after creation except resources.requests and "
                         "volumeAttributesClassName for bound claims",
                         claim->metadata->name));
    }
}

void update_validate(struct admission *admission, const struct object *old)
{
    struct arena *arena = admission->evaluation.arena;
    const char *name = old->metadata->name;
    if (resource_is(old->resource, CLAIMS)) {
        validate_claim(admission, old->claim);
    } else if (resource_is(old->resource, STATEFUL_SETS)) {
        admission_refuse(
            admission,
            arena_printf(
                arena,
                "StatefulSet.apps \"%s\" is invalid: spec: Forbidden: updates to statefulset spec "
                "for "
                "fields other than 'replicas', 'ordinals', 'template', 'updateStrategy', "
                "'revisionHistoryLimit', "
                "'persistentVolumeClaimRetentionPolicy' and 'minReadySeconds' are forbidden",
                name));
    } else if (resource_is(old->resource, PODS)) {
        if (!rules_have(admission->evaluation.rules, RULE_RESIZE) &&
            is_resized(arena, admission->object->pod, old->pod, admission->evaluation.rules)) {
            admission_refuse(
                admission,
                arena_printf(arena,
                             "Pod \"%s\" is invalid: spec: Forbidden: pod updates may not change "
                             "fields other than `spec.containers[*].image`",
                             name));
        }
        admission_default_requests(admission);
    }
}
