/* Playing a demand against a ledger, in the order in which the controllers would. New pods are
 * taken to become ready. */
#include "base/text.h"
#include "explain/demand.h"

struct player {
    struct site *site;
    const struct demand *demand;
    struct ledger *ledger;
    enum play play;
    struct outcome outcome;

    int64_t made;       /* pods, with those that it had */
    int64_t ordinal;    /* of a StatefulSet's next pod */
    size_t claims_made; /* for that pod, which a second try must not make again */
    struct map vouched; /* paths of the steps for which the server's word has been used up */
};

static void record(struct player *player, const struct step *step)
{
    struct site *site = player->site;
    if (site->bookings.count && LIST_LAST(site->bookings)->request == &step->request) {
        LIST_LAST(site->bookings)->count++;
    } else {
        LIST_PUSH(site->arena, site->bookings, {&step->request, 1});
    }
}

/* `insist` lets a stretching play raise limits. */
static bool attempt(struct player *player, const struct step *step, bool insist)
{
    struct arena *arena = player->site->arena;
    bool stretching = player->play == PLAY_STRETCHING;
    bool admitted = (!step->admission.refusals.count || player->play >= PLAY_QUOTA_ONLY) &&
                    ledger_check(arena, player->ledger, &step->request, NULL);
    if (!admitted && step->server_admits && !map_get(&player->vouched, step->path)) {
        map_put(arena, &player->vouched, step->path, player);
        admitted = true;
    } else if (!admitted && stretching && insist) {
        ledger_make_room(player->ledger, &step->request);
        admitted = true;
    }
    if (admitted) {
        ledger_charge(player->ledger, &step->request);
    }
    if (admitted && player->play == PLAY_FOR_REAL) {
        record(player, step);
    }
    return admitted;
}

/* Notes why the step is refused now, if it is. */
static void note_blocked(struct player *player, const struct step *step, int64_t waiting)
{
    struct arena *arena = player->site->arena;
    struct outcome *outcome = &player->outcome;
    LIST_EACH (blocked, outcome->blocked) {
        if (blocked->step == step) {
            blocked->waiting += waiting;
            return;
        }
    }
    struct refusals found = {0};
    struct refusals own = {0}; /* those that no other step has brought up */
    if (player->play != PLAY_QUOTA_ONLY) {
        LIST_EACH (refusal, step->admission.refusals) {
            LIST_PUSH(arena, found, *refusal);
        }
    }
    ledger_check(arena, player->ledger, &step->request, &found);
    LIST_EACH (refusal, found) {
        if (!refusals_contain(&outcome->refusals, refusal->message)) {
            LIST_PUSH(arena, outcome->refusals, *refusal);
            LIST_PUSH(arena, own, *refusal);
        }
    }
    if (found.count) {
        LIST_PUSH(arena, outcome->blocked, {step, own, waiting});
    }
}

static bool attempt_once(struct player *player, const struct step *step)
{
    bool admitted = attempt(player, step, true);
    if (!admitted) {
        note_blocked(player, step, 1);
    }
    return admitted;
}

/* A refused claim of this sort leaves its pod pending, but the pod exists. */
static void make_claims_after_pod(struct player *player)
{
    LIST_EACH (companion, player->demand->companions) {
        if (!companion->prefix) {
            attempt_once(player, companion->step);
        }
    }
}

static bool has_numbered(const struct player *player, const char *resource, const char *prefix,
                         const char *separator)
{
    struct arena scratch = {0};
    bool exists =
        site_has(player->site, resource,
                 arena_printf(&scratch, "%s%s%lld", prefix, separator, (long long)player->ordinal));
    arena_free(&scratch);
    return exists;
}

/* The first claim that the StatefulSet's next pod lacks, or NULL. Claims outlive their pods, and a
 * pod that replaces another uses the same ones. */
static const struct companion *next_claim(struct player *player)
{
    const struct demand *demand = player->demand;
    const struct object *object = demand->workload->object;
    const Ordinals *ordinals = object->workload->spec->ordinals;
    int64_t end = (ordinals ? ordinals->start : 0) + demand->workload->wanted;
    if (!object->workload->spec->n_volume_claim_templates) {
        return NULL;
    }
    while (player->ordinal < end && has_numbered(player, PODS, object->metadata->name, "-")) {
        player->ordinal++;
    }
    for (; player->ordinal < end && player->claims_made < demand->companions.count;
         player->claims_made++) {
        const struct companion *companion = &demand->companions.items[player->claims_made];
        if (companion->prefix && !has_numbered(player, CLAIMS, companion->prefix, "")) {
            return companion;
        }
    }
    return NULL;
}

static bool make_pod(struct player *player, bool insist)
{
    for (const struct companion *claim; (claim = next_claim(player)); player->claims_made++) {
        if (!attempt(player, claim->step, insist)) {
            return false;
        }
    }
    if (!attempt(player, player->demand->pod, insist)) {
        return false;
    }
    player->made++;
    player->ordinal++;
    player->claims_made = 0;
    make_claims_after_pod(player);
    return true;
}

static void note_pod_blocked(struct player *player)
{
    int64_t waiting = player->demand->workload->wanted - player->made;
    for (const struct companion *claim; (claim = next_claim(player)); player->claims_made++) {
        note_blocked(player, claim->step, waiting);
    }
    note_blocked(player, player->demand->pod, waiting);
}

/* Adds pods like the first old one, up to those that the rollout must keep. A higher limit would
 * let more of them in, so a stretching play makes room for them all. */
static int64_t grow_old(struct player *player, int64_t wanted)
{
    const struct demand *demand = player->demand;
    struct request request = {demand->leaving.items[0], .patient = true};
    int64_t grown = 0;
    for (; grown < wanted - demand->unavailable - (int64_t)demand->leaving.count; grown++) {
        if (player->play == PLAY_STRETCHING) {
            ledger_make_room(player->ledger, &request);
        }
        if (!ledger_check(player->site->arena, player->ledger, &request, NULL)) {
            break;
        }
        ledger_charge(player->ledger, &request);
    }
    return grown;
}

/* New pods come as far as the surge allows, and old ones go as far as availability allows. */
static void roll(struct player *player)
{
    const struct demand *demand = player->demand;
    int64_t wanted =
        demand->workload->wanted < MOST_REPLICAS ? demand->workload->wanted : MOST_REPLICAS;
    int64_t grown = player->outcome.grown = demand->scales_first ? grow_old(player, wanted) : 0;
    int64_t old = (int64_t)demand->leaving.count + grown;
    for (bool progress = true; progress;) {
        int64_t before = player->made - old;
        int64_t needed = wanted - demand->unavailable - player->made;
        while (old > 0 && old > needed) {
            old--;
            ledger_release(player->ledger, &demand->leaving.items[old > grown ? old - grown : 0]);
        }
        int64_t allowed = demand->surge < old ? wanted + demand->surge - old : wanted;
        while (player->made < allowed && make_pod(player, false)) {
        }
        progress =
            player->made - old > before ||
            (player->made < allowed && player->play == PLAY_STRETCHING && make_pod(player, true));
    }
    if (player->made < wanted) {
        note_pod_blocked(player);
        player->outcome.deadlock = old > 0;
    }
}

struct outcome demand_play(struct site *site, const struct demand *demand, struct ledger *ledger,
                           enum play play)
{
    struct player player = {site, demand, ledger, play, .made = demand->have};
    bool started = (!demand->own || attempt_once(&player, demand->own));
    if (!demand->workload) {
        if (started) {
            make_claims_after_pod(&player);
        }
        return player.outcome;
    }
    const Ordinals *ordinals = demand->workload->object->workload->spec->ordinals;
    player.ordinal = ordinals ? ordinals->start : 0;
    if (demand->revision && started) {
        started = attempt_once(&player, demand->revision);
    } else if (demand->revision) {
        note_blocked(&player, demand->revision, 1);
    }
    LIST_EACH (companion, demand->companions) {
        for (int64_t count = 0; count < companion->overdue; count++) {
            attempt_once(&player, companion->step);
        }
    }
    if (started) {
        roll(&player);
    } else if (demand->pod) {
        note_pod_blocked(&player); /* It would be the next obstacle. */
    }
    player.outcome.fit = player.made;
    return player.outcome;
}
