/* What an explanation could not see, and whether that could change its verdict. */
#include "api/selector.h"
#include "base/text.h"
#include "explain/judgement.h"

enum {
    MAY_REFUSE = 1,
    MAY_ADMIT = 2,
};

static void doubt(struct judgement *judgement, unsigned directions, const char *note)
{
    struct explanation *explanation = &judgement->explanation;
    if (directions & (judgement->outcome.refusals.count ? MAY_ADMIT : MAY_REFUSE)) {
        explanation->verdict = VERDICT_UNKNOWN;
        strings_add_once(judgement->site->arena, &explanation->notes, note);
    }
}

static void doubt_gap(struct judgement *judgement, unsigned directions, const char *resource,
                      const char *consequence)
{
    struct arena *arena = judgement->site->arena;
    const struct gap *gap = site_gap(judgement->site, resource);
    if (gap) {
        doubt(judgement, directions,
              arena_printf(arena, "%s is unknown: %s.", consequence,
                           gap_describe(arena, gap, resource)));
    }
}

/* Whether some quota has a key that passes the test, and that is charged for this kind. */
static bool any_key(const struct ledger *ledger, const char *resource,
                    bool (*test)(const char *key))
{
    LIST_EACH (quota, ledger->quotas) {
        LIST_EACH (entry, quota->entries) {
            if (key_is_served_by(entry->meaning, resource, ledger->rules) && test(entry->key)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_measured(const char *key)
{
    bool is_limit;
    return key_measured_resource(key, &is_limit) != NULL;
}

static bool is_by_class(const char *key)
{
    return strstr(key, KEY_STORAGE_CLASS) != NULL;
}

static bool any_scope(const struct ledger *ledger, const char *name)
{
    LIST_EACH (quota, ledger->quotas) {
        if (scopes_find(&quota->scopes, name)) {
            return true;
        }
    }
    return false;
}

/* Defaults only ever add to a charge, so a refusal stands if a quota without scopes has too little
 * room, or if the server itself said no. */
static bool refusal_is_firm(const struct judgement *judgement)
{
    LIST_EACH (refusal, judgement->outcome.refusals) {
        const struct ledger_quota *quota = ledger_find_quota(&judgement->before, refusal->quota);
        if (refusal->reason != REFUSAL_MUST_SPECIFY && (!quota || !quota->scopes.count)) {
            return true;
        }
    }
    LIST_EACH (blocked, judgement->outcome.blocked) {
        if (blocked->step->probe && blocked->step->probe->outcome == PROBE_REFUSED) {
            return true;
        }
    }
    return false;
}

static bool only_unspecified(const struct judgement *judgement)
{
    bool only = true;
    LIST_EACH (refusal, judgement->outcome.refusals) {
        only &= refusal->reason == REFUSAL_MUST_SPECIFY;
    }
    return only && !refusal_is_firm(judgement);
}

static bool webhook_matches(const Webhook *webhook, const struct object *pod,
                            const struct object *namespace)
{
    bool for_pods = false;
    FIELD_EACH (rule, webhook, rules) {
        for_pods |= (values_contain(FIELD(*rule, operations), "CREATE") ||
                     values_contain(FIELD(*rule, operations), "*")) &&
                    (values_contain(FIELD(*rule, api_groups), "") ||
                     values_contain(FIELD(*rule, api_groups), "*")) &&
                    (values_contain(FIELD(*rule, resources), PODS) ||
                     values_contain(FIELD(*rule, resources), "*") ||
                     values_contain(FIELD(*rule, resources), "*/*"));
    }
    return for_pods && selector_matches(webhook->object_selector, FIELD(pod->metadata, labels)) &&
           (!namespace ||
            selector_matches(webhook->namespace_selector, FIELD(namespace->metadata, labels)));
}

static void weigh_webhooks(struct judgement *judgement, const struct step *step)
{
    struct site *site = judgement->site;
    const struct object *namespace =
        store_get(&site->cluster->store, site->arena, NAMESPACES, "", site->namespace);
    const struct objects *configurations = site_objects(site, MUTATING_WEBHOOKS);
    LIST_EACH (configuration, *configurations) {
        FIELD_EACH (webhook, configuration->webhooks, webhooks) {
            if (webhook_matches(*webhook, step->admission.object, namespace)) {
                doubt(judgement, MAY_REFUSE | (only_unspecified(judgement) ? MAY_ADMIT : 0),
                      arena_printf(site->arena,
                                   "Mutating webhook %s may change the pod's charge, which "
                                   "only a server dry run would show.",
                                   (*webhook)->name));
            }
        }
    }
}

static void weigh_defaults(struct judgement *judgement, const struct step *step)
{
    const struct ledger *ledger = &judgement->before;
    const struct strings *unseen = &step->admission.unseen;
    const Pod *pod = step->request.pod;
    unsigned either = MAY_REFUSE | (refusal_is_firm(judgement) ? 0 : MAY_ADMIT);
    if (strings_contain(unseen, LIMIT_RANGES)) {
        bool rescopes = !refusal_is_firm(judgement) && any_scope(ledger, "BestEffort");
        doubt_gap(judgement, MAY_REFUSE | (only_unspecified(judgement) || rescopes ? MAY_ADMIT : 0),
                  LIMIT_RANGES, "What LimitRanges would supply or forbid");
    }
    if (pod && !*pod->spec->priority_class_name && any_scope(ledger, "PriorityClass")) {
        doubt_gap(judgement, either, PRIORITY_CLASSES,
                  "Whether the pod gets a default priority class");
    }
    if (pod && strings_contain(unseen, RUNTIME_CLASSES) && any_key(ledger, PODS, is_measured)) {
        doubt_gap(judgement, MAY_REFUSE, RUNTIME_CLASSES,
                  "The overhead of the pod's runtime class");
    }
    if (strings_contain(unseen, STORAGE_CLASSES) && any_key(ledger, CLAIMS, is_by_class)) {
        doubt_gap(judgement, MAY_REFUSE, STORAGE_CLASSES,
                  "Which storage class the claim gets by default");
    }
    if (pod && any_key(ledger, PODS, is_measured)) {
        weigh_webhooks(judgement, step);
    }
}

/* Where two LimitRanges give different defaults, the server picks one at random for each pod. */
static void weigh_limit_range_order(struct judgement *judgement, const struct step *step)
{
    if (step->admission.limit_ranges.count < 2 || !step->request.pod || step->probe) {
        return;
    }
    struct demand varied;
    struct outcome other = judgement_try(judgement, &(struct variation){.other_limit_range = true},
                                         &judgement->before, PLAY_TRIAL, &varied);
    if (!other.refusals.count != !judgement->outcome.refusals.count) {
        doubt(
            judgement, MAY_REFUSE | MAY_ADMIT,
            "Several LimitRanges give different defaults, and the server picks one at random. The "
            "pod fits with one and not with another.");
    }
}

/* An object that holds none of the quota in question cannot be there already. */
static bool may_exist_already(const struct judgement *judgement)
{
    bool held = false;
    LIST_EACH (obstacle, judgement->explanation.obstacles) {
        const struct ledger_quota *quota =
            ledger_find_quota(&judgement->site->start, obstacle->quota);
        const struct ledger_entry *entry = quota ? ledger_find_entry(quota, obstacle->key) : NULL;
        held |= entry && entry->stored.value >= obstacle->each.value;
    }
    const struct step *own = judgement->demand.own;
    return held && own && !judgement->demand.existing &&
           *judgement->demand.subject->object.metadata->name;
}

/* A create is tried only once, so it races the recount that frees what came before it. */
static void weigh_race(struct judgement *judgement)
{
    const struct step *own = judgement->demand.own;
    if (!own || judgement->demand.workload || !judgement->explanation.obstacles.count ||
        !resource_is(own->request.usage.resource, SERVICES)) {
        return;
    }
    struct request patient = own->request;
    patient.patient = true;
    if (ledger_check(judgement->site->arena, &judgement->before, &patient, NULL)) {
        doubt(judgement, MAY_ADMIT,
              "It fits only once the controller has counted what an earlier Service gives "
              "up. Apply again if it is refused.");
    }
}

/* The old ReplicaSet's head start is good for one pod. For any more, it races the new one. */
static void weigh_scaling(struct judgement *judgement)
{
    struct demand varied;
    if (judgement->outcome.grown > 1 && judgement->outcome.refusals.count &&
        !judgement_try(judgement, &(struct variation){.no_scaling_first = true}, &judgement->before,
                       PLAY_TRIAL, &varied)
             .refusals.count) {
        doubt(judgement, MAY_ADMIT, "It fits only if new pods get the room before those old ones.");
    }
}

static void weigh_subject(struct judgement *judgement)
{
    struct site *site = judgement->site;
    const struct demand *demand = &judgement->demand;
    const struct resource *resource = demand->subject->object.resource;
    const struct workload *workload = demand->workload;
    if (may_exist_already(judgement)) {
        doubt_gap(judgement, MAY_ADMIT, resource->name,
                  "Whether it exists already, and so costs nothing,");
    }
    if (workload && workload->blind_to) {
        bool nodes = text_equal(workload->blind_to, NODES);
        bool limited = any_key(&judgement->before, PODS, text_is_set);
        unsigned directions = nodes ? (limited ? MAY_REFUSE : 0)
                                    : MAY_ADMIT | (demand->subject->live ? MAY_REFUSE : 0);
        doubt_gap(judgement, directions, workload->blind_to,
                  nodes ? "How many nodes would run it" : "Which of its pods exist");
    }
    if (workload && workload->wanted > MOST_REPLICAS) {
        doubt(judgement, MAY_REFUSE, "Only the first million pods were tried.");
    }
    if ((resource->flags & RESOURCE_GUESSED) &&
        (site->cluster->catalog.discovered ||
         resource_group_is_builtin(resource_group(resource->name)))) {
        doubt(judgement, MAY_REFUSE,
              arena_printf(site->arena,
                           "No kind %s is known in %s. Check the apiVersion, or install its "
                           "CustomResourceDefinition first.",
                           resource->kind, resource_api_version(site->arena, resource)));
    }
    LIST_EACH (reason, site->uncounted) {
        doubt(judgement, demand_is_pending(demand) ? MAY_REFUSE : 0,
              arena_printf(site->arena, "A quota in these manifests could not be counted: %s.",
                           *reason));
    }
}

static void note_unverified(struct judgement *judgement, const struct step *step)
{
    const struct site *site = judgement->site;
    bool answered = step->probe && step->probe->outcome != PROBE_NO_ANSWER;
    if (answered || scope_subject_of(step->request.usage.resource->name) == SUBJECT_NONE ||
        !demand_is_pending(&judgement->demand) ||
        judgement->explanation.verdict == VERDICT_REFUSED) {
        return;
    }
    const char *why = step->probe ? step->probe->message
                      : site->probes && site->rules_changed
                          ? "it would not see the Namespace, LimitRange or class in these manifests"
                          : NULL;
    strings_add_once(site->arena, &judgement->explanation.notes,
                     arena_printf(site->arena,
                                  "There was no server dry run%s%s, so webhooks, policies and the "
                                  "server's limitedResources setting went unseen.",
                                  why ? ", as " : "", text_or(why, "")));
}

void doubts_weigh(struct judgement *judgement)
{
    struct site *site = judgement->site;
    const struct demand *demand = &judgement->demand;
    bool server_judged_all = demand->steps.count == 1 && step_is_verified(demand->steps.items[0]);
    if (demand_is_pending(demand) && !(server_judged_all && site->bookings.count <= 1)) {
        doubt_gap(judgement, MAY_REFUSE, QUOTAS, "What the quotas allow");
    }
    weigh_subject(judgement);
    weigh_race(judgement);
    weigh_scaling(judgement);
    LIST_EACH (each, demand->steps) {
        const struct step *step = *each;
        note_unverified(judgement, step);
        if (!step_is_verified(step) && demand_is_pending(demand)) {
            weigh_defaults(judgement, step);
        }
        weigh_limit_range_order(judgement, step);
    }
}
