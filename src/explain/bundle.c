/* Manifests, charged one after another. Controllers keep trying, so what they create is judged by
 * the rules and the room that the whole bundle leaves, wherever it stands in the files. */
#include "base/text.h"
#include "explain/apply.h"
#include "explain/helm.h"
#include "explain/judgement.h"
#include "explain/overlay.h"

/* Subjects are judged stage by stage, and within a stage in their own order. */
enum stage {
    STAGE_RULES,     /* up to the last quota or LimitRange, except for workloads */
    STAGE_HOOKS,     /* Jobs that end before the rest is applied */
    STAGE_SHRINKING, /* workloads that give room back */
    STAGE_REST,
    STAGE_PASSING, /* Jobs that come later and go again, and so compete with no other */
    STAGE_COUNT,   /* judged already */
};

struct bundle {
    struct site site;
    struct overlay overlay;
    struct subjects subjects; /* of this namespace */
    enum stage *stages;       /* one for each */
    struct map names;         /* "Kind/name" of each */
    struct explanations *explanations;
};

static struct explanation passed_over(struct arena *arena, const struct subject *subject,
                                      const char *why)
{
    const struct object *object = &subject->object;
    const char *kind = object->resource->kind;
    const char *name = object->metadata->name;
    return (struct explanation){
        kind,
        object->metadata->namespace_,
        name,
        subject->position,
        VERDICT_ADMITTED,
        .summary = arena_printf(arena, "%s %s.", resource_label(arena, kind, name), why)};
}

struct explanation explain_cluster_wide(struct arena *arena, const struct subject *subject)
{
    return passed_over(arena, subject, "belongs to no namespace, so no quota applies");
}

/* Every namespace is given these as soon as it exists. */
static void book_namespace_furniture(struct site *site)
{
    static const char *const RESOURCES[] = {"configmaps", "serviceaccounts"};
    for (size_t index = 0; index < COUNT_OF(RESOURCES); index++) {
        struct request request = {.usage = {.resource = resource_builtin(RESOURCES[index])}};
        LIST_PUSH(site->arena, site->bookings, {ARENA_CLONE(site->arena, &request), 1});
    }
}

static void note_autoscaler(struct site *site, const json_t *autoscaler)
{
    const json_t *spec = json_object_get(autoscaler, "spec");
    const json_t *target = json_object_get(spec, "scaleTargetRef");
    int64_t least = json_integer_value(json_object_get(spec, "minReplicas"));
    map_put(site->arena, &site->least_replicas,
            site_key(site, json_text(target, "kind"), json_text(target, "name")),
            ARENA_CLONE(site->arena, &least));
}

/* What pods refer to, and what decides their number. */
static void take_prerequisite(struct bundle *bundle, const struct subject *subject)
{
    static char *const CLASSES[] = {PRIORITY_CLASSES, RUNTIME_CLASSES, STORAGE_CLASSES};
    struct site *site = &bundle->site;
    const struct object *object = &subject->object;
    const char *resource = object->resource->name;
    if (text_equal(resource, NAMESPACES) && text_equal(object->metadata->name, site->namespace)) {
        enum overlay_effect effect = overlay_put(&bundle->overlay, object);
        site->rules_changed |= effect != OVERLAY_UNCHANGED;
        if (effect == OVERLAY_ADDED &&
            !store_gap(&site->cluster->store, NAMESPACES, site->namespace)) {
            book_namespace_furniture(site);
        }
    } else if (values_contain(CLASSES, COUNT_OF(CLASSES), resource)) {
        site->rules_changed |= overlay_put(&bundle->overlay, object) != OVERLAY_UNCHANGED;
    } else if (text_equal(resource, "serviceaccounts")) {
        site_note_bundled(site, object);
    } else if (text_equal(resource, "horizontalpodautoscalers.autoscaling")) {
        note_autoscaler(site, subject->json);
    }
}

static bool sets_rules(const struct resource *resource)
{
    return resource_is(resource, QUOTAS) || resource_is(resource, LIMIT_RANGES) ||
           resource_is(resource, DEVICE_CLAIM_TEMPLATES);
}

static void take_effect(struct bundle *bundle, struct judgement *judgement)
{
    struct site *site = &bundle->site;
    const struct object *object = &judgement->demand.subject->object;
    site_note_bundled(site, object);
    if (!sets_rules(object->resource) ||
        overlay_put(&bundle->overlay, object) == OVERLAY_UNCHANGED) {
        return;
    }
    /* It is in the store now, where a later quota's recount finds it. */
    site->bookings.count -= judgement->demand.own != NULL;
    site->rules_changed |= resource_is(object->resource, LIMIT_RANGES);
    if (resource_is(object->resource, QUOTAS)) {
        site_adopt_quota(site, object->metadata->name);
        LIST_PUSH(
            site->arena, judgement->explanation.notes,
            "The rest is judged by this quota as it is written here. Applying it takes a right "
            "that the edit and admin roles lack.");
    }
}

/* Why the subject costs nothing, or NULL. */
static const char *reason_to_pass_over(const struct bundle *bundle, const struct object *object)
{
    const OwnerReference *owner = object_controller(object);
    if (helm_hook(object) == HOOK_UNUSED) {
        return "is a Helm hook that no install or upgrade creates, so it is not charged";
    }
    if (owner && map_get(&bundle->names, site_key(&bundle->site, owner->kind, owner->name))) {
        return "is charged as part of its owner";
    }
    return NULL;
}

static void judge_subject(struct bundle *bundle, size_t index)
{
    struct site *site = &bundle->site;
    const struct subject *subject = &bundle->subjects.items[index];
    enum stage stage = bundle->stages[index];
    const char *why = reason_to_pass_over(bundle, &subject->object);
    bundle->stages[index] = STAGE_COUNT;
    if (why) {
        LIST_PUSH(site->arena, *bundle->explanations, passed_over(site->arena, subject, why));
        return;
    }
    struct ledger stretched = ledger_clone(site->arena, &site->stretched);
    struct judgement judgement = judge(site, subject);
    const struct step *own = judgement.demand.own;
    if (stage == STAGE_HOOKS || stage == STAGE_PASSING) {
        ledger_rewind(&site->ledger, &judgement.before);
        ledger_rewind(&site->stretched, &stretched);
        if (own) {
            ledger_charge(&site->ledger, &own->request);
            ledger_charge(&site->stretched, &own->request);
        }
    }
    if (!judgement.outcome.refusals.count) {
        take_effect(bundle, &judgement);
    }
    LIST_PUSH(site->arena, *bundle->explanations, judgement.explanation);
}

static bool gives_room_back(struct site *site, const struct subject *subject)
{
    const struct object *object = &subject->object;
    if (!resource_is_workload(object->resource) ||
        !site_has(site, object->resource->name, object->metadata->name)) {
        return false;
    }
    struct demand demand = demand_plan(site, subject, NULL, NULL);
    struct ledger after = ledger_clone(site->arena, &site->ledger);
    return demand.leaving.count && !demand_play(site, &demand, &after, PLAY_TRIAL).refusals.count &&
           ledger_has_more_room(&after, &site->ledger);
}

static void assign_stages(struct bundle *bundle)
{
    bundle->stages = ARENA_ARRAY(bundle->site.arena, enum stage, bundle->subjects.count);
    bool rules_follow = false;
    for (size_t index = bundle->subjects.count; index-- > 0;) {
        const struct object *object = &bundle->subjects.items[index].object;
        enum hook hook = resource_is(object->resource, JOBS) ? helm_hook(object) : HOOK_NONE;
        rules_follow |= sets_rules(object->resource);
        bundle->stages[index] =
            hook == HOOK_BEFORE                                              ? STAGE_HOOKS
            : hook == HOOK_AFTER || resource_is(object->resource, CRON_JOBS) ? STAGE_PASSING
            : rules_follow && !resource_is_workload(object->resource)        ? STAGE_RULES
                                                                             : STAGE_REST;
    }
}

static void judge_stage(struct bundle *bundle, enum stage stage)
{
    for (size_t index = 0; index < bundle->subjects.count; index++) {
        if (stage == STAGE_SHRINKING
                ? bundle->stages[index] == STAGE_REST &&
                      gives_room_back(&bundle->site, &bundle->subjects.items[index])
                : bundle->stages[index] == stage) {
            judge_subject(bundle, index);
        }
    }
}

void explain_bundle(const struct inquiry *inquiry, const char *namespace,
                    const struct subjects *subjects, struct explanations *explanations)
{
    struct arena *arena = inquiry->arena;
    struct bundle bundle = {site_open(inquiry, namespace),
                            {.arena = arena, .cluster = inquiry->cluster},
                            .explanations = explanations};
    size_t first = explanations->count;
    json_t *merged = json_array();
    LIST_EACH (subject, *subjects) {
        const struct object *object = &subject->object;
        bool here = text_equal(object->metadata->namespace_, namespace);
        if (here || !*object->metadata->namespace_) {
            take_prerequisite(&bundle, subject);
        }
        if (here) {
            LIST_PUSH(arena, bundle.subjects, *subject);
            apply_keep_additions(&bundle.site, LIST_LAST(bundle.subjects), merged);
            map_put(arena, &bundle.names,
                    site_key(&bundle.site, object->resource->kind, object->metadata->name),
                    &bundle);
        }
    }
    assign_stages(&bundle);
    for (enum stage stage = STAGE_RULES; stage < STAGE_COUNT; stage++) {
        judge_stage(&bundle, stage);
    }
    for (size_t index = first; index < explanations->count; index++) {
        fixes_add_raise(&bundle.site, &explanations->items[index], NULL);
    }
    overlay_undo(&bundle.overlay);
    json_decref(merged);
}
