#include "source/rounds.h"

#include "analysis/suspects.h"
#include "base/moment.h"
#include "base/text.h"
#include "quota/pod.h"

enum {
    /* A create changes a quota and then an object. By this time both have usually come. */
    GATHER_MS = 60,
    LOOK_AGAIN_MS = 260,
    REST_FACTOR = 4,
    LONGEST_REST_MS = 500,
    LONGEST_GRACE_WAIT_S = 3600,
};

struct round {
    const char *namespace;
    int64_t due, rest_until;
    bool has_dying_pods;
    struct suspects suspects;
};

static struct round *need_round(struct rounds *rounds, const char *namespace)
{
    struct round *round = map_get(&rounds->namespaces, namespace);
    if (!round) {
        round = ARENA_NEW(&rounds->arena, struct round);
        round->namespace = arena_strdup(&rounds->arena, namespace);
        round->due = INT64_MAX;
        map_put(&rounds->arena, &rounds->namespaces, round->namespace, round);
    }
    return round;
}

static void schedule(struct round *round, int64_t delay)
{
    int64_t due = steady_milliseconds() + delay;
    round->due = due < round->due ? due : round->due;
}

void rounds_request(struct rounds *rounds, const char *namespace, int64_t delay)
{
    schedule(need_round(rounds, namespace), delay);
}

static void on_change(void *context, const char *namespace, const struct object *object)
{
    struct rounds *rounds = context;
    if (!namespace) {
        rounds->all_changed = true;
        return;
    }
    struct round *round = need_round(rounds, namespace);
    const struct gap *gap =
        store_gap(&rounds->mirror.source->cluster.store, object->resource->name, namespace);
    round->has_dying_pods |= resource_is(object->resource, PODS) && pod_grace_end(object->pod);
    /* Nothing reads a list that is still coming, and its end changes every namespace. */
    if (!gap) {
        schedule(round, GATHER_MS);
    }
}

bool rounds_open(struct rounds *rounds, struct error *error)
{
    struct mirror *mirror = &rounds->mirror;
    mirror->context = rounds;
    mirror->on_change = on_change;
    if (!mirror_open(mirror, error)) {
        return false;
    }
    struct strings namespaces =
        store_namespaces(&mirror->source->cluster.store, &rounds->arena, QUOTAS);
    LIST_EACH (namespace, namespaces) {
        rounds_request(rounds, *namespace, 0);
    }
    return true;
}

const char *rounds_next(struct rounds *rounds, int64_t *due)
{
    const char *first = NULL;
    *due = INT64_MAX;
    MAP_EACH (entry, &rounds->namespaces) {
        struct round *round = entry->value;
        if (rounds->all_changed) {
            schedule(round, GATHER_MS);
        }
        int64_t ready = round->due > round->rest_until ? round->due : round->rest_until;
        if (ready < *due) {
            *due = ready;
            first = round->namespace;
        }
    }
    rounds->all_changed = false;
    return *due <= steady_milliseconds() ? first : NULL;
}

struct deathwatch {
    struct round *round;
    int64_t now;
};

/* No event marks the moment at which a deleted pod stops being charged. */
static void await_grace(void *context, const struct object *pod)
{
    const struct deathwatch *watch = context;
    int64_t end = pod_grace_end(pod->pod);
    if (end > watch->now) {
        int64_t left = end - watch->now;
        watch->round->has_dying_pods = true;
        schedule(watch->round, 1000 * (left < LONGEST_GRACE_WAIT_S ? left : LONGEST_GRACE_WAIT_S));
    }
}

static int64_t known_until(void *mirror, const char *resource)
{
    return mirror_known_until(mirror, resource);
}

void rounds_audit(struct rounds *rounds, const char *namespace, struct audit *audit)
{
    struct source *source = rounds->mirror.source;
    struct round *round = need_round(rounds, namespace);
    struct selection selection = rounds->mirror.selection;
    selection.namespace = round->namespace;
    mirror_provide(&rounds->mirror, &selection);
    round->due = INT64_MAX;
    audit->cluster = &source->cluster;
    audit_count_store(audit, &selection);
    struct look look = {steady_milliseconds(), known_until, &rounds->mirror};
    if (source->http && suspects_review(&round->suspects, audit, &look)) {
        schedule(round, LOOK_AGAIN_MS);
    }
    if (round->has_dying_pods) {
        round->has_dying_pods = false;
        store_visit(&source->cluster.store, PODS, namespace, await_grace,
                    &(struct deathwatch){round, source->cluster.now});
    }
    if (!rounds->gates_read && audit_wants_gates(audit)) {
        rounds->gates_read = true;
        source_read_gates(source);
    }
    audit_diagnose(audit);
}

void rounds_rest(struct rounds *rounds, const char *namespace, int64_t cost_ms)
{
    int64_t rest = cost_ms * REST_FACTOR;
    need_round(rounds, namespace)->rest_until =
        steady_milliseconds() + (rest < LONGEST_REST_MS ? rest : LONGEST_REST_MS);
}

void rounds_free(struct rounds *rounds)
{
    mirror_free(&rounds->mirror);
    MAP_EACH (entry, &rounds->namespaces) {
        suspects_free(&((struct round *)entry->value)->suspects);
    }
    arena_free(&rounds->arena);
}
