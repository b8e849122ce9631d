#include "explain/judgement.h"

#include "base/moment.h"
#include "base/text.h"
#include "quota/readable.h"

enum {
    ROOT_CAUSES_NAMED = 3,
};

const char *verdict_name(enum verdict verdict)
{
    static const char *const NAMES[] = {"admitted", "unknown", "refused"};
    return NAMES[verdict];
}

enum verdict explanations_verdict(const struct explanations *explanations)
{
    enum verdict worst = VERDICT_ADMITTED;
    LIST_EACH (explanation, *explanations) {
        worst = explanation->verdict > worst ? explanation->verdict : worst;
    }
    return worst;
}

struct outcome judgement_try(const struct judgement *judgement, const struct variation *variation,
                             const struct ledger *ledger, enum play play, struct demand *varied)
{
    struct site *site = judgement->site;
    struct ledger copy = ledger_clone(site->arena, ledger);
    *varied = demand_plan(site, judgement->demand.subject, &judgement->demand, variation);
    return demand_play(site, varied, &copy, play);
}

static void add_note(struct judgement *judgement, const char *note)
{
    if (note) {
        strings_add_once(judgement->site->arena, &judgement->explanation.notes, note);
    }
}

/* A key of which one pod needs more than the whole limit, or NULL. */
static const struct shortfall *hopeless_key(const struct outcome *outcome, const struct step *pod)
{
    LIST_EACH (blocked, outcome->blocked) {
        LIST_EACH (refusal, blocked->refusals) {
            LIST_EACH (key, refusal->shortfalls) {
                if (blocked->step == pod && refusal->reason == REFUSAL_EXCEEDED &&
                    key->requested.value > key->hard.value) {
                    return key;
                }
            }
        }
    }
    return NULL;
}

static const char *describe_hopeless(struct arena *arena, const struct shortfall *key)
{
    return arena_printf(arena, "needs %s %s against a limit of %s, so it can never fit", key->key,
                        readable(arena, key->key, key->requested),
                        readable(arena, key->key, key->hard));
}

/* Jobs whose pods never fit never finish, and so use up the quota's room for Jobs. */
static const struct strings *stuck_jobs(struct site *site)
{
    struct arena *arena = site->arena;
    if (site->stuck_jobs) {
        return site->stuck_jobs;
    }
    struct probes *probes = site->probes;
    site->probes = NULL;
    site->stuck_jobs = ARENA_NEW(arena, struct strings);
    const struct objects *jobs = site_objects(site, JOBS);
    LIST_EACH (job, *jobs) {
        if (!job->whole || site->stuck_jobs->count == ROOT_CAUSES_NAMED) {
            continue;
        }
        struct subject subject = {*job, .live = true};
        struct demand demand = demand_plan(site, &subject, NULL, NULL);
        struct ledger ledger = ledger_clone(arena, &site->start);
        struct outcome outcome = demand_play(site, &demand, &ledger, PLAY_TRIAL);
        const struct shortfall *key = demand.pod ? hopeless_key(&outcome, demand.pod) : NULL;
        const OwnerReference *owner = object_controller(job);
        if (key) {
            strings_add_once(
                arena, site->stuck_jobs,
                arena_printf(arena,
                             "The root cause is %s: its pod %s. Its Jobs get no pods, never "
                             "finish, and keep their places in the quota.",
                             owner
                                 ? resource_label(arena, owner->kind, owner->name)
                                 : resource_label(arena, job->resource->kind, job->metadata->name),
                             describe_hopeless(arena, key)));
        }
    }
    site->probes = probes;
    return site->stuck_jobs;
}

static void note_refusals(struct judgement *judgement)
{
    struct arena *arena = judgement->site->arena;
    const struct demand *demand = &judgement->demand;
    const struct shortfall *hopeless =
        demand->pod ? hopeless_key(&judgement->outcome, demand->pod) : NULL;
    bool jobs_are_full = false;
    LIST_EACH (obstacle, judgement->explanation.obstacles) {
        jobs_are_full |= text_equal(obstacle->key, "count/" JOBS);
    }
    if (jobs_are_full) {
        const struct strings *causes = stuck_jobs(judgement->site);
        LIST_EACH (cause, *causes) {
            add_note(judgement, *cause);
        }
    }
    if (hopeless && !jobs_are_full) {
        add_note(judgement,
                 arena_printf(arena, "Even one pod %s.", describe_hopeless(arena, hopeless)));
    }
    LIST_EACH (refusal, judgement->outcome.refusals) {
        LIST_EACH (key, refusal->shortfalls) {
            if (refusal->reason == REFUSAL_EXCEEDED && !key->requested.value) {
                add_note(judgement,
                         arena_printf(arena,
                                      "It asks for no %s at all, but this server refuses even a "
                                      "charge of 0 while a quota is over its limit "
                                      "(kubernetes#97451, fixed in %s).",
                                      key->key, rules_releases(arena, RULE_ZERO_CHARGES_DROPPED)));
            }
        }
    }
    if (judgement->outcome.deadlock && judgement->outcome.grown) {
        add_note(judgement,
                 arena_printf(
                     arena,
                     "A Deployment is scaled before it is rolled out, so it first gets %lld "
                     "more old pod%s. Changing the template first, and the replicas later, "
                     "avoids that.",
                     (long long)judgement->outcome.grown, text_plural(judgement->outcome.grown)));
    }
    if (judgement->outcome.deadlock &&
        resource_is(demand->subject->object.resource, STATEFUL_SETS)) {
        add_note(judgement,
                 "The rollout is deadlocked: one pod is gone, and no new one fits in its place.");
    } else if (judgement->outcome.deadlock) {
        add_note(judgement,
                 arena_printf(arena,
                              "The rollout is deadlocked: with maxSurge %lld and maxUnavailable "
                              "%lld, no more old pods may leave until a new one is ready, and no "
                              "new one fits.",
                              (long long)demand->surge, (long long)demand->unavailable));
    }
}

/* A dead limit that was meant for this object is worth a word, since it is why it gets in. */
static void note_inert_keys(struct judgement *judgement, const struct step *step)
{
    const struct site *site = judgement->site;
    const struct usage *usage = &step->request.usage;
    struct audit_quotas quotas = audit_in_namespace(site->audit, site->namespace);
    LIST_EACH (quota, quotas) {
        LIST_EACH (row, (*quota)->rows) {
            const char *meant = row->state == ROW_INERT ? row->cause->suggestion : NULL;
            struct key key = meant ? key_classify(meant, site->start.rules) : (struct key){0};
            if (key_is_served_by(key, usage->resource->name, site->start.rules) &&
                usage_charge(usage, meant, key.counts_objects).value) {
                add_note(judgement, arena_printf(site->arena, "In quota %s, %s", (*quota)->name,
                                                 row->cause->message));
            }
        }
    }
}

/* Whether the server charged the pod more than we can see in it. */
static bool charged_more(const struct step *pod, const struct message *reported)
{
    bool more = false;
    LIST_EACH (key, reported->keys) {
        struct quantity ours = amounts_find(&pod->request.usage.amounts, key->key);
        more |= ours.present && key->requested.value > ours.value;
    }
    return more && !step_is_verified(pod);
}

static void note_waiting(struct judgement *judgement)
{
    struct site *site = judgement->site;
    struct explanation *explanation = &judgement->explanation;
    const struct demand *demand = &judgement->demand;
    int64_t when = 0;
    const struct message *reported = reported_refusal(site, &demand->subject->object, &when);
    if (!reported) {
        return;
    }
    const char *age = when ? arena_printf(site->arena, " %s ago",
                                          duration_format(site->arena, site->cluster->now - when))
                           : "";
    add_note(judgement,
             arena_printf(site->arena, "Its controller reported%s: %s", age, reported->text));
    if (demand->pod && charged_more(demand->pod, reported)) {
        explanation->verdict = VERDICT_UNKNOWN;
        add_note(judgement,
                 "That is more than its template asks for. Either the template was lowered since, "
                 "or a webhook adds to each pod, which only a server dry run would show.");
    }
    explanation->waiting = explanation->verdict == VERDICT_ADMITTED &&
                           !resource_is(demand->subject->object.resource, CRON_JOBS);
    if (explanation->waiting) {
        add_note(judgement,
                 "That no longer holds. Controllers wait longer after each failure, up to "
                 "about 17 minutes.");
    }
}

static const char *refuser(const struct explanation *explanation)
{
    bool quota = false;
    bool limit_range = false;
    bool drift_only = true;
    LIST_EACH (refusal, explanation->refusals) {
        quota |= refusal->quota != NULL;
        limit_range |= refusal->reason == REFUSAL_LIMIT_RANGE;
        drift_only &= refusal->drift_only;
    }
    return drift_only    ? "Drift alone"
           : quota       ? "Quota"
           : limit_range ? "A LimitRange"
                         : "The server, not quota,";
}

static const char *summarize_workload(const struct judgement *judgement, const char *label)
{
    struct arena *arena = judgement->site->arena;
    const struct explanation *explanation = &judgement->explanation;
    const struct demand *demand = &judgement->demand;
    long long wanted = explanation->wanted;
    long long fit = explanation->fit;
    bool live = demand->subject->live && !resource_is(demand->subject->object.resource, CRON_JOBS);
    const char *pods = arena_printf(arena, "%spod%s", demand->workload->old.count ? "new " : "",
                                    text_plural(wanted));
    const char *state = live ? arena_printf(arena, "%s has %lld of %lld %s", label,
                                            (long long)demand->have, wanted, pods)
                             : arena_printf(arena, "%s needs %lld %s", label, wanted, pods);
    if (explanation->verdict == VERDICT_UNKNOWN) {
        return arena_printf(arena, "%s, but whether it fits is unknown.", state);
    }
    if (explanation->verdict == VERDICT_ADMITTED) {
        return arena_printf(
            arena, "%s%s", state,
            explanation->waiting
                ? ". The rest would fit now; its controller is only waiting to retry."
            : !live       ? ", and fits."
            : demand->pod ? ", and quota has room for the rest."
                          : ", and quota blocks nothing.");
    }
    const struct step *first = judgement->outcome.blocked.items[0].step;
    if (first != demand->pod) {
        return arena_printf(arena, "%s. %s refuses %s %s.", state, refuser(explanation),
                            first == demand->own ? "the" : "its", step_unit(first));
    }
    const char *which = wanted == 1 ? "it"
                        : !fit      ? "them all"
                        : live && fit == demand->have
                            ? arena_printf(arena, "the other %lld", wanted - fit)
                            : arena_printf(arena, "%lld of them", wanted - fit);
    return arena_printf(arena, "%s. %s refuses %s.", state, refuser(explanation), which);
}

static const char *summarize(const struct judgement *judgement)
{
    struct arena *arena = judgement->site->arena;
    const struct explanation *explanation = &judgement->explanation;
    const char *label = resource_label(arena, explanation->kind, explanation->name);
    if (judgement->demand.workload) {
        return summarize_workload(judgement, label);
    }
    if (explanation->verdict != VERDICT_REFUSED) {
        return arena_printf(arena,
                            explanation->verdict == VERDICT_UNKNOWN ? "Whether %s fits is unknown."
                                                                    : "%s fits.",
                            label);
    }
    const struct step *first = judgement->outcome.blocked.items[0].step;
    return arena_printf(arena, "%s refuses %s%s.", refuser(explanation),
                        first != judgement->demand.own ? "the claim of "
                        : judgement->demand.existing   ? "the change to "
                                                       : "",
                        label);
}

struct judgement judge(struct site *site, const struct subject *subject)
{
    const struct object *object = &subject->object;
    struct judgement judgement = {site, demand_plan(site, subject, NULL, NULL),
                                  .before = ledger_clone(site->arena, &site->ledger)};
    const struct demand *demand = &judgement.demand;
    const struct outcome *outcome = &judgement.outcome;
    struct explanation *explanation = &judgement.explanation;
    judgement.outcome = demand_play(site, demand, &site->ledger, PLAY_FOR_REAL);
    demand_play(site, demand, &site->stretched, PLAY_STRETCHING);
    *explanation =
        (struct explanation){object->resource->kind,
                             site->namespace,
                             text_or(object->metadata->name, object->metadata->generate_name),
                             subject->position,
                             outcome->refusals.count ? VERDICT_REFUSED : VERDICT_ADMITTED,
                             .has_replicas = demand->workload != NULL,
                             .wanted = demand->workload ? demand->workload->wanted : 0,
                             .have = demand->have,
                             .fit = outcome->fit,
                             .refusals = outcome->refusals};
    LIST_EACH (blocked, outcome->blocked) {
        LIST_EACH (refusal, blocked->refusals) {
            obstacles_add(site, explanation, refusal, blocked->step, blocked->waiting);
        }
    }
    note_refusals(&judgement);
    add_note(&judgement, demand->workload ? demand->workload->remark : NULL);
    if (subject->additions.notable && demand->pod) {
        add_note(&judgement,
                 "Its live pod template has settings that the manifest lacks, as after kubectl set "
                 "resources. An apply keeps them, so they are charged here.");
    }
    LIST_EACH (step, demand->steps) {
        LIST_EACH (note, (*step)->notes) {
            add_note(&judgement, *note);
        }
        note_inert_keys(&judgement, *step);
    }
    doubts_weigh(&judgement);
    if (subject->live && demand_is_pending(demand) && explanation->verdict != VERDICT_REFUSED) {
        note_waiting(&judgement);
    }
    if (outcome->refusals.count && !site->draft) {
        fixes_add_recounts(site, explanation);
        fixes_suggest(&judgement);
    }
    explanation->summary = summarize(&judgement);
    return judgement;
}
