/* The smallest changes to an object that would get it admitted. Each one that has numbers is played
 * against the quotas before it is offered. */
#include "analysis/causes.h"
#include "analysis/commands.h"
#include "base/text.h"
#include "explain/judgement.h"
#include "quota/readable.h"

static const char *label_of(const struct judgement *judgement)
{
    return resource_label(judgement->site->arena, judgement->explanation.kind,
                          judgement->explanation.name);
}

/* A live object can be patched; a manifest has to be edited. */
static void offer(struct judgement *judgement, struct fix fix, json_t *patch)
{
    const struct site *site = judgement->site;
    if (patch && judgement->demand.subject->live) {
        LIST_PUSH(site->arena, fix.commands,
                  command_patch(site->arena, site->cluster, site->namespace, label_of(judgement),
                                "strategic", json_incref(patch)));
    }
    json_decref(patch);
    LIST_PUSH(site->arena, judgement->explanation.fixes, fix);
}

/* Whether the variation is admitted; then `fix` gets its edits. */
static bool works(const struct judgement *judgement, const struct variation *variation,
                  struct fix *fix, struct demand *varied)
{
    if (judgement_try(judgement, variation, &judgement->before, PLAY_TRIAL, varied)
            .refusals.count) {
        return false;
    }
    LIST_EACH (step, varied->steps) {
        LIST_EACH (edit, (*step)->changes.edits) {
            LIST_PUSH(judgement->site->arena, fix->edits, *edit);
        }
    }
    return true;
}

static bool key_is_capped_by(const char *key, const struct cap *cap)
{
    bool is_limit;
    return text_equal(key_measured_resource(key, &is_limit), cap->resource) &&
           is_limit == (cap->side == LIMITS);
}

/* The highest ceiling, in steps, with which the keys about that one value have room; 0 if none. */
static struct quantity search_cap(const struct judgement *judgement, struct cap cap,
                                  const char *key)
{
    struct arena *arena = judgement->site->arena;
    struct ledger ledger = ledger_clone(arena, &judgement->before);
    LIST_EACH (quota, ledger.quotas) {
        LIST_EACH (entry, quota->entries) {
            entry->hard = key_is_capped_by(entry->key, &cap) ? entry->hard : quantity_of("1e40");
        }
    }
    struct quantity step = readable_step(key);
    millis steps = cap.most.value / step.value;
    int64_t fits = 0;
    for (int64_t fails = steps < INT32_MAX ? (int64_t)steps + 1 : INT32_MAX; fails - fits > 1;) {
        int64_t middle = fits + (fails - fits) / 2;
        struct demand varied;
        cap.most = quantity_times(step, middle);
        struct outcome outcome = judgement_try(judgement, &(struct variation){.caps = {&cap, 1, 1}},
                                               &ledger, PLAY_QUOTA_ONLY, &varied);
        *(outcome.refusals.count ? &fails : &fits) = middle;
    }
    return quantity_times(step, fits);
}

/* Nests the value under each step of a path such as "spec.template.". */
static json_t *nest(struct arena *arena, const char *path, json_t *value)
{
    struct strings steps = text_split(arena, path, ".");
    while (steps.count) {
        value = json_pack("{so}", steps.items[--steps.count], value);
    }
    return value;
}

static json_t *edited_resources(struct arena *arena, const struct step *pod,
                                const struct pod_container *each)
{
    static const char *const SIDES[] = {"requests", "limits"};
    json_t *resources = json_object();
    for (size_t side = 0; side < COUNT_OF(SIDES); side++) {
        const char *prefix = arena_printf(arena, "%s%s.resources.%s.", pod->path,
                                          pod_container_path(arena, each), SIDES[side]);
        LIST_EACH (edit, pod->changes.edits) {
            const char *name = text_after(edit->path, prefix);
            json_t *one = name ? json_pack("{s{ss}}", SIDES[side], name, edit->value) : NULL;
            json_object_update_recursive(resources, one);
            json_decref(one);
        }
    }
    return resources;
}

/* The pod's edits as a patch to its workload. Names the containers that they touch. */
static json_t *containers_patch(struct arena *arena, const struct step *pod, struct strings *names)
{
    json_t *spec = json_object();
    struct pod_containers containers =
        pod_containers(arena, pod->request.pod, pod->admission.evaluation.rules);
    LIST_EACH (each, containers) {
        const char *list = each->role == CONTAINER_APP ? "containers" : "initContainers";
        json_t *resources = edited_resources(arena, pod, each);
        if (json_object_size(resources)) {
            if (!json_object_get(spec, list)) {
                json_object_set_new(spec, list, json_array());
            }
            json_array_append_new(
                json_object_get(spec, list),
                json_pack("{ss sO}", "name", each->container->name, "resources", resources));
            LIST_PUSH(arena, *names, arena_printf(arena, "\"%s\"", each->container->name));
        }
        json_decref(resources);
    }
    return nest(arena, arena_printf(arena, "%sspec", pod->path), spec);
}

static void suggest_smaller(struct judgement *judgement)
{
    struct arena *arena = judgement->site->arena;
    struct variation variation = {0};
    struct strings parts = {0};
    LIST_EACH (obstacle, judgement->explanation.obstacles) {
        bool is_limit;
        const char *resource = key_measured_resource(obstacle->key, &is_limit);
        bool known = false;
        LIST_EACH (cap, variation.caps) {
            known |= key_is_capped_by(obstacle->key, cap);
        }
        if (!resource || known) {
            continue;
        }
        const struct step *own = judgement->demand.own;
        struct cap cap = {is_limit ? LIMITS : REQUESTS, resource, obstacle->each};
        if (own && own->request.old) {
            cap.most = amounts_find(&own->request.usage.amounts, obstacle->key);
        }
        cap.most = search_cap(judgement, cap, obstacle->key);
        if (!cap.most.value) {
            return;
        }
        LIST_PUSH(arena, variation.caps, cap);
        LIST_PUSH(arena, parts,
                  arena_printf(arena, "the %s %s to %s", resource, is_limit ? "limit" : "request",
                               quantity_text(arena, cap.most)));
    }
    struct fix fix = {0};
    struct demand varied;
    if (!parts.count || !works(judgement, &variation, &fix, &varied) || !fix.edits.count) {
        return;
    }
    const struct step *pod = varied.pod ? varied.pod : varied.own;
    struct strings names = {0};
    json_t *patch = pod && pod->request.pod ? containers_patch(arena, pod, &names) : NULL;
    fix.description = arena_printf(arena, "lower %s%s%s", words_join(arena, &parts),
                                   names.count ? " for " : "", words_join(arena, &names));
    /* The server lets nobody change a Job's pod or a StatefulSet's claims. */
    bool patchable = pod && pod->changes.edits.count == fix.edits.count &&
                     !resource_is(varied.subject->object.resource, JOBS);
    if (!patchable && varied.existing && varied.workload) {
        fix.description = arena_printf(arena, "%s, which means creating it again", fix.description);
    }
    fix.edits.count = varied.subject->additions.containers ? 0 : fix.edits.count;
    offer(judgement, fix, patchable ? json_incref(patch) : NULL);
    json_decref(patch);
}

static void suggest_no_surge(struct judgement *judgement)
{
    struct arena *arena = judgement->site->arena;
    struct fix fix = {0};
    struct demand varied;
    if (!judgement->outcome.deadlock || !judgement->demand.surge ||
        !works(judgement, &(struct variation){.no_surge = true}, &fix, &varied)) {
        return;
    }
    const char *path = resource_is(varied.subject->object.resource, DEPLOYMENTS)
                           ? "spec.strategy.rollingUpdate"
                           : "spec.updateStrategy.rollingUpdate";
    const char *unavailable = arena_printf(arena, "%lld", (long long)varied.unavailable);
    fix.description = arena_printf(
        arena, "set maxSurge to 0 and maxUnavailable to %s, so that old pods leave first",
        unavailable);
    LIST_PUSH(arena, fix.edits, {arena_printf(arena, "%s.maxSurge", path), "0"});
    LIST_PUSH(arena, fix.edits, {arena_printf(arena, "%s.maxUnavailable", path), unavailable});
    offer(judgement, fix,
          nest(arena, path,
               json_pack("{si sI}", "maxSurge", 0, "maxUnavailable",
                         (json_int_t)varied.unavailable)));
}

static void suggest_no_node_ports(struct judgement *judgement)
{
    const struct step *own = judgement->demand.own;
    struct fix fix = {.description =
                          "take no node ports, if your load balancer can reach pods directly"};
    struct demand varied;
    if (own && resource_is(own->admission.object->resource, SERVICES) &&
        text_equal(own->admission.object->service->spec->type, "LoadBalancer") &&
        works(judgement, &(struct variation){.no_node_ports = true}, &fix, &varied)) {
        offer(judgement, fix, NULL);
    }
}

static void suggest_fewer(struct judgement *judgement)
{
    struct arena *arena = judgement->site->arena;
    const struct demand *demand = &judgement->demand;
    const struct resource *resource = demand->subject->object.resource;
    long long fit = judgement->outcome.fit;
    if (!demand->workload || !fit || fit >= demand->workload->wanted ||
        resource_is(resource, DAEMON_SETS)) {
        return;
    }
    struct judgement smaller = *judgement;
    struct workload workload = *demand->workload;
    struct fix fix = {.description =
                          arena_printf(arena, "run only %lld pod%s", fit, text_plural(fit))};
    struct demand varied;
    workload.wanted = fit;
    smaller.demand.workload = &workload;
    if (demand->leaving.count || !works(&smaller, &(struct variation){0}, &fix, &varied)) {
        return;
    }
    const char *path = resource_is(resource, JOBS)        ? "spec.parallelism"
                       : resource_is(resource, CRON_JOBS) ? "spec.jobTemplate.spec.parallelism"
                                                          : "spec.replicas";
    LIST_PUSH(arena, fix.edits, {path, arena_printf(arena, "%lld", fit)});
    offer(judgement, fix, nest(arena, path, json_integer(fit)));
}

static void suggest_specifying(struct judgement *judgement)
{
    struct arena *arena = judgement->site->arena;
    struct strings fields = {0};
    bool merged = judgement->demand.subject->additions.containers;
    LIST_EACH (blocked, judgement->outcome.blocked) {
        LIST_EACH (refusal, blocked->refusals) {
            LIST_EACH (field, refusal->missing_fields) {
                strings_add_once(arena, &fields,
                                 arena_printf(arena, "%s%s", blocked->step->path, *field));
            }
        }
    }
    if (fields.count) {
        offer(judgement,
              (struct fix){.description = arena_printf(
                               arena, "set %s%s", words_join(arena, &fields),
                               merged ? ", counting the containers that others have added" : "")},
              NULL);
        offer(judgement,
              (struct fix){.description = "add a LimitRange that supplies defaults for them"},
              NULL);
    }
}

void fixes_suggest(struct judgement *judgement)
{
    LIST_EACH (refusal, judgement->outcome.refusals) {
        if (refusal->limit_range) {
            offer(judgement,
                  (struct fix){
                      .description = arena_printf(
                          judgement->site->arena,
                          "set values within the bounds of LimitRange \"%s\", or have it changed",
                          refusal->limit_range)},
                  NULL);
        }
    }
    suggest_specifying(judgement);
    if (judgement->explanation.obstacles.count) {
        suggest_no_surge(judgement);
        suggest_no_node_ports(judgement);
        suggest_smaller(judgement);
        suggest_fewer(judgement);
    }
}
