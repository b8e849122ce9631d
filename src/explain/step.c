#include "explain/step.h"

#include "base/text.h"

bool step_is_verified(const struct step *step)
{
    return step->probe && step->probe->outcome == PROBE_ADMITTED;
}

const char *step_unit(const struct step *step)
{
    const struct resource *resource = step->request.usage.resource;
    return resource_is(resource, PODS)     ? "pod"
           : resource_is(resource, CLAIMS) ? "claim"
                                           : resource->kind;
}

static void set_value(struct arena *arena, struct step *step, Resources **resources,
                      const char *owner, enum side side, const struct cap *cap)
{
    resources_set(arena, resources, side, cap->resource, cap->most);
    LIST_PUSH(arena, step->changes.edits,
              {arena_printf(arena, "%s%s.resources.%s.%s", step->path, owner,
                            side == LIMITS ? "limits" : "requests", cap->resource),
               quantity_text(arena, cap->most)});
}

/* `effective` has the defaults, which a cap must override as well. */
static void cap_resources(struct arena *arena, struct step *step, Resources **resources,
                          const Resources *effective, const char *owner,
                          const struct variation *variation)
{
    for (enum side side = REQUESTS; side <= LIMITS; side++) {
        struct amounts values = resources_side(arena, effective, side);
        LIST_EACH (value, values) {
            /* A request cannot exceed its limit, and for some resources the two must be equal. */
            bool tied =
                resource_name_is_extended(value->name) || resource_name_is_hugepages(value->name);
            const struct cap *lowest = NULL;
            LIST_EACH (cap, variation->caps) {
                if (text_equal(cap->resource, value->name) && (cap->side >= side || tied) &&
                    cap->most.value < (lowest ? lowest->most : value->quantity).value) {
                    lowest = cap;
                }
            }
            if (lowest) {
                set_value(arena, step, resources, owner, side, lowest);
            }
        }
    }
}

static void vary(struct site *site, struct step *step, struct object *object,
                 const struct variation *variation)
{
    struct arena *arena = site->arena;
    if (resource_is(object->resource, SERVICES) && variation->no_node_ports) {
        object->service->spec->has_allocate_load_balancer_node_ports = true;
        object->service->spec->allocate_load_balancer_node_ports = false;
        LIST_PUSH(arena, step->changes.edits, {"spec.allocateLoadBalancerNodePorts", "false"});
    } else if (resource_is(object->resource, CLAIMS)) {
        Resources **resources = &object->claim->spec->resources;
        cap_resources(arena, step, resources, *resources, "spec", variation);
    } else if (resource_is(object->resource, PODS) && variation->caps.count) {
        struct object defaulted = object_clone(arena, object);
        struct admission admission = admission_begin(arena, site->cluster, &defaulted);
        admission_mutate(&admission);
        struct pod_containers written = pod_containers(arena, object->pod, &site->cluster->rules);
        struct pod_containers effective =
            pod_containers(arena, defaulted.pod, &site->cluster->rules);
        for (size_t index = 0; index < written.count; index++) {
            cap_resources(arena, step, &written.items[index].container->resources,
                          effective.items[index].container->resources,
                          pod_container_path(arena, &written.items[index]), variation);
        }
    }
}

static void reverse(struct objects *objects)
{
    for (size_t index = 0; index < objects->count / 2; index++) {
        struct object swapped = objects->items[index];
        objects->items[index] = objects->items[objects->count - 1 - index];
        objects->items[objects->count - 1 - index] = swapped;
    }
}

static void refuse_if_terminating(const struct site *site, struct admission *admission)
{
    const struct object *namespace =
        store_get(&site->cluster->store, site->arena, NAMESPACES, "", site->namespace);
    if (namespace && namespace->metadata->deletion_timestamp) {
        admission_refuse(admission, arena_printf(site->arena,
                                                 "unable to create new content in namespace %s "
                                                 "because it is being terminated",
                                                 site->namespace));
    }
}

static void attach_probe(struct site *site, struct step *step, struct step_input input)
{
    /* The dry run of an existing pod is a resize, which ignores a new deadline. */
    bool gains_deadline = input.old && resource_is(input.old->resource, PODS) &&
                          input.object->pod->spec->has_active_deadline_seconds &&
                          !input.old->pod->spec->has_active_deadline_seconds;
    if (!site->probes || site->rules_changed || gains_deadline) {
        json_decref(input.body);
        return;
    }
    /* The dry run would not find a service account that the bundle has yet to create. */
    json_t *spec = json_object_get(input.body, "spec");
    const char *account =
        text_or(json_text(spec, "serviceAccountName"), json_text(spec, "serviceAccount"));
    if (*account && map_get(&site->bundled, site_key(site, "serviceaccounts", account))) {
        json_object_set_new(spec, "serviceAccountName", json_string("default"));
        json_object_del(spec, "serviceAccount");
    }
    step->probe =
        probes_need(site->probes, input.probe_name, input.object->resource, site->namespace,
                    input.old ? input.old->metadata->name : NULL, input.body);
}

static void inject(const struct site *site, struct step *step, struct object *pod,
                   const struct pod_containers *injected)
{
    struct arena *arena = site->arena;
    if (!injected->count) {
        return;
    }
    struct pod_containers missing =
        pod_containers_beyond(arena, *injected, pod->pod, &site->cluster->rules);
    LIST_EACH (each, missing) {
        if (each->role == CONTAINER_APP) {
            FIELD_APPEND(arena, pod->pod->spec, containers, message_clone(arena, each->container));
        } else {
            FIELD_APPEND(arena, pod->pod->spec, init_containers,
                         message_clone(arena, each->container));
        }
        LIST_PUSH(arena, step->injected, each->container->name);
        LIST_PUSH(
            arena, step->notes,
            arena_printf(arena,
                         "Its pods have a container \"%s\" that its template lacks, likely from a "
                         "webhook, and that is charged here.",
                         each->container->name));
    }
}

struct step *step_prepare(struct site *site, struct step_input input,
                          const struct variation *variation)
{
    struct arena *arena = site->arena;
    struct step *step = ARENA_NEW(arena, struct step);
    struct object *object = ARENA_NEW(arena, struct object);
    *object = input.old ? update_merge(arena, input.object, input.old)
                        : object_clone(arena, input.object);
    object->metadata->namespace_ = (char *)site->namespace;
    step->path = input.path;
    if (variation) {
        vary(site, step, object, variation);
    }
    attach_probe(site, step, input);
    if (!step->probe || step->probe->outcome == PROBE_NO_ANSWER) {
        inject(site, step, object, &input.injected);
    }
    step->admission = admission_begin(arena, site->cluster, object);
    if (variation && variation->other_limit_range) {
        reverse(&step->admission.limit_ranges);
    }
    if (input.old) {
        struct usage old = site_usage(site, input.old);
        step->request.old = ARENA_CLONE(arena, &old);
        update_validate(&step->admission, input.old);
    } else {
        refuse_if_terminating(site, &step->admission);
        admission_mutate(&step->admission);
    }
    admission_validate(&step->admission);
    step->request.usage = site_usage(site, object);
    step->request.pod = resource_is(object->resource, PODS) ? object->pod : NULL;
    step->request.patient = input.patient;
    if (step->probe && variation) {
        amounts_add_all(arena, &step->request.usage.amounts, &step->probe->extra);
    } else if (step->probe) {
        step_reconcile(site, step);
    }
    return step;
}
