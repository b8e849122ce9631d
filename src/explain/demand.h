/* Everything that one subject would have created or updated, and playing that against a ledger. */
#pragma once

#include "explain/step.h"
#include "explain/workload.h"

/* A claim that goes with each pod. */
struct companion {
    struct step *step;
    const char *prefix; /* a StatefulSet's claim is this and the ordinal, and comes before the pod;
                           NULL for one that comes after it */
    int64_t overdue;    /* pods that exist without theirs */
};

struct demand {
    const struct subject *subject;
    const struct object *existing;   /* or NULL */
    const struct workload *workload; /* or NULL */

    struct step *own;      /* the subject itself, or NULL if quota does not see it */
    struct step *revision; /* a ReplicaSet, ControllerRevision or Job, or NULL */
    struct step *pod;      /* or NULL */
    struct {
        LIST_OF(struct companion);
    } companions;
    struct {
        LIST_OF(struct step *);
    } steps; /* all of the above */

    int64_t have;
    struct {
        LIST_OF(struct usage);
    } leaving; /* old pods, and those beyond what is wanted */
    int64_t surge, unavailable;
    bool scales_first; /* see workload.h */
};

/* `variation` may be NULL. Given an earlier demand for the same subject, `basis` saves work. */
struct demand demand_plan(struct site *site, const struct subject *subject,
                          const struct demand *basis, const struct variation *variation);

/* Whether any create or update is called for. */
bool demand_is_pending(const struct demand *demand);

struct blocked_step {
    const struct step *step;
    struct refusals refusals;
    int64_t waiting;
};

struct outcome {
    int64_t fit;
    bool deadlock; /* no new pod fits, and no old one may leave */
    int64_t grown; /* old pods that were added before the rollout */
    struct refusals refusals;
    struct {
        LIST_OF(struct blocked_step);
    } blocked;
};

enum play {
    PLAY_FOR_REAL,   /* on the site's own ledger, and recorded there */
    PLAY_TRIAL,      /* the same, without a record */
    PLAY_QUOTA_ONLY, /* a trial that passes over refusals from before the quota check */
    PLAY_STRETCHING, /* raising limits as little as will get everything admitted */
};

struct outcome demand_play(struct site *site, const struct demand *demand, struct ledger *ledger,
                           enum play play);
