#include "explain/demand.h"

#include <stdlib.h>

#include "base/text.h"

struct planner {
    struct site *site;
    struct demand *demand;
    const struct variation *variation;
};

static struct step *add_step(const struct planner *planner, struct step_input input)
{
    struct site *site = planner->site;
    const struct subject *subject = planner->demand->subject;
    input.probe_name =
        arena_printf(site->arena, "%s %zu %s", site->namespace, subject->position, input.path);
    struct step *step = step_prepare(site, input, planner->variation);
    LIST_PUSH(site->arena, planner->demand->steps, step);
    return step;
}

/* The JSON at a path such as "spec.template." or "spec.volumeClaimTemplates[0].", or NULL. */
static const json_t *json_at(struct arena *arena, const json_t *json, const char *path)
{
    struct strings steps = text_split(arena, path, ".[]");
    LIST_EACH (step, steps) {
        json = json_is_array(json) ? json_array_get(json, strtoul(*step, NULL, 10))
                                   : json_object_get(json, *step);
    }
    return json;
}

/* A step for an object that a controller makes from the template at `path`. */
static struct step *add_templated(const struct planner *planner, const char *resource_name,
                                  const void *template, const char *path)
{
    struct arena *arena = planner->site->arena;
    const struct subject *subject = planner->demand->subject;
    const struct resource *resource = resource_builtin(resource_name);
    const char *owner = text_or(subject->object.metadata->name, "pod");
    struct object object = object_of(arena, resource, message_clone(arena, template));
    object.metadata->name = (char *)owner;
    const json_t *written = planner->site->probes ? json_at(arena, subject->json, path) : NULL;
    json_t *body = written ? probe_body_from_template(resource, written, owner) : NULL;
    if (body && resource_is(resource, PODS)) {
        probe_body_add_claims(body, json_at(arena, subject->json, "spec.volumeClaimTemplates"));
    }
    struct step_input input = {&object, .path = path, .body = body, .patient = true};
    if (resource_is(resource, PODS)) {
        input.injected = planner->demand->workload->injected;
    }
    return add_step(planner, input);
}

/* An ephemeral volume's place among all volumes, of which the store keeps only some. */
static size_t volume_position(const struct planner *planner, const char *pod_path,
                              const Volume *volume, size_t fallback)
{
    struct arena *arena = planner->site->arena;
    size_t index;
    json_t *each;
    json_array_foreach (json_at(arena, planner->demand->subject->json,
                                arena_printf(arena, "%sspec.volumes", pod_path)),
                        index, each) {
        if (text_equal(json_text(each, "name"), volume->name)) {
            return index;
        }
    }
    return fallback;
}

static int64_t pods_lacking_claim(const struct planner *planner, const Volume *volume)
{
    const struct workload *workload = planner->demand->workload;
    int64_t lacking = 0;
    if (workload && planner->demand->have && !site_gap(planner->site, CLAIMS)) {
        LIST_EACH (pod, workload->current) {
            lacking += !site_has(
                planner->site, CLAIMS,
                arena_printf(planner->site->arena, "%s-%s", pod->metadata->name, volume->name));
        }
    }
    return lacking;
}

static void add_companions(const struct planner *planner, const Pod *pod, const char *path)
{
    struct site *site = planner->site;
    struct arena *arena = site->arena;
    FIELD_EACH (volume, pod->spec, volumes) {
        const VolumeSource *source = (*volume)->volume_source;
        if (source && source->ephemeral && source->ephemeral->volume_claim_template) {
            const char *place = arena_printf(
                arena, "%sspec.volumes[%zu].ephemeral.volumeClaimTemplate.", path,
                volume_position(planner, path, *volume, (size_t)(volume - pod->spec->volumes)));
            LIST_PUSH(
                arena, planner->demand->companions,
                {add_templated(planner, CLAIMS, source->ephemeral->volume_claim_template, place),
                 NULL, pods_lacking_claim(planner, *volume)});
        }
    }
    FIELD_EACH (claim, pod->spec, resource_claims) {
        const struct object *template =
            store_get(&site->cluster->store, arena, DEVICE_CLAIM_TEMPLATES, site->namespace,
                      (*claim)->resource_claim_template_name);
        if (template && template->whole) {
            LIST_PUSH(arena, planner->demand->companions,
                      {.step = add_templated(planner, DEVICE_CLAIMS,
                                             template->device_claim_template->spec,
                                             "ResourceClaimTemplate.")});
        }
    }
}

static void add_own(const struct planner *planner)
{
    struct demand *demand = planner->demand;
    const struct subject *subject = demand->subject;
    const struct object *object = &subject->object;
    if (demand->existing) {
        struct object merged = update_merge(planner->site->arena, object, demand->existing);
        if (!update_needs_checking(planner->site, &merged, demand->existing)) {
            return;
        }
    }
    bool probed = planner->site->probes && (object->resource->flags & RESOURCE_PROTOBUF);
    demand->own = add_step(
        planner, (struct step_input){object, demand->existing, .path = "",
                                     .body = probed ? json_deep_copy(subject->json) : NULL});
    if (!demand->existing && resource_is(object->resource, PODS)) {
        add_companions(planner, object->pod, "");
    }
}

static void add_leaving(const struct planner *planner, const struct objects *pods, size_t from)
{
    for (size_t index = from; index < pods->count; index++) {
        LIST_PUSH(planner->site->arena, planner->demand->leaving,
                  site_usage(planner->site, &pods->items[index]));
    }
}

static void add_workload(const struct planner *planner)
{
    struct arena *arena = planner->site->arena;
    struct demand *demand = planner->demand;
    const struct workload *workload = demand->workload;
    const struct variation *variation = planner->variation;
    bool rolls = variation && variation->caps.count && workload->replaces_pods;
    int64_t current = (int64_t)workload->current.count;
    demand->have = rolls ? 0 : current < workload->wanted ? current : workload->wanted;
    demand->surge = variation && variation->no_surge ? 0 : workload->surge;
    demand->unavailable =
        variation && variation->no_surge && !workload->unavailable ? 1 : workload->unavailable;
    demand->scales_first = workload->scales_first && !(variation && variation->no_scaling_first);
    add_leaving(planner, &workload->old, 0);
    add_leaving(planner, &workload->current, (size_t)demand->have);
    if (workload->revisions && (workload->needs_revision || rolls)) {
        struct object revision = object_of(arena, resource_builtin(workload->revisions),
                                           message_new(arena, &partial_object__descriptor));
        demand->revision =
            add_step(planner, (struct step_input){&revision, .path = "revision.", .patient = true});
    }
    if (demand->have < workload->wanted) {
        const WorkloadSpec *spec = workload->object->workload->spec;
        for (size_t index = 0; index < spec->n_volume_claim_templates; index++) {
            const Claim *template = spec->volume_claim_templates[index];
            LIST_PUSH(arena, demand->companions,
                      {add_templated(planner, CLAIMS, template,
                                     arena_printf(arena, "spec.volumeClaimTemplates[%zu].", index)),
                       arena_printf(arena, "%s-%s-", template->metadata->name,
                                    workload->object->metadata->name),
                       0});
        }
        demand->pod = add_templated(planner, PODS, workload->template, workload->template_path);
    }
    add_companions(planner, workload->template, workload->template_path);
}

struct demand demand_plan(struct site *site, const struct subject *subject,
                          const struct demand *basis, const struct variation *variation)
{
    const struct object *object = &subject->object;
    struct demand demand = {.subject = subject};
    struct planner planner = {site, &demand, variation};
    if (basis) {
        demand.existing = basis->existing;
        demand.workload = basis->workload;
    } else {
        demand.existing =
            subject->live ? object
                          : store_get(&site->cluster->store, site->arena, object->resource->name,
                                      site->namespace, object->metadata->name);
    }
    if (!basis && resource_is_workload(object->resource)) {
        struct workload workload = workload_read(site, subject, demand.existing);
        demand.workload = ARENA_CLONE(site->arena, &workload);
    }
    if (!subject->live) {
        add_own(&planner);
    }
    if (demand.workload) {
        add_workload(&planner);
    }
    return demand;
}

bool demand_is_pending(const struct demand *demand)
{
    bool pending = demand->own || demand->revision || demand->pod;
    LIST_EACH (companion, demand->companions) {
        pending |= companion->overdue > 0;
    }
    return pending;
}
