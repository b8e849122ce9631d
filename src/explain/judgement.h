/* One subject, played out, while its explanation is put together. */
#pragma once

#include "explain/demand.h"
#include "explain/message.h"

struct judgement {
    struct site *site;
    struct demand demand;
    struct ledger before; /* the site's ledger before this subject */
    struct outcome outcome;
    struct explanation explanation;
};

/* Plays the subject on the site's ledgers, and explains the result. The fix that raises limits is
 * left to fixes_add_raise, since later subjects can add to it. */
struct judgement judge(struct site *site, const struct subject *subject);

/* The subject with a change, on a copy of a ledger. */
struct outcome judgement_try(const struct judgement *judgement, const struct variation *variation,
                             const struct ledger *ledger, enum play play, struct demand *varied);

/* Notes what could not be seen, and makes the verdict unknown where that could change it. */
void doubts_weigh(struct judgement *judgement);

/* The changes to the subject itself that would get it admitted. */
void fixes_suggest(struct judgement *judgement);

/* These serve pasted messages too, which have no subject. `step` may be NULL. */
void obstacles_add(struct site *site, struct explanation *explanation,
                   const struct refusal *refusal, const struct step *step, int64_t waiting);
void fixes_add_recounts(const struct site *site, struct explanation *explanation);

/* `headroom` is one more pod, for which a rollout would need room, or NULL. */
void fixes_add_raise(const struct site *site, struct explanation *explanation,
                     const struct step *headroom);

/* The latest quota refusal that the workload's controllers reported, or NULL. */
const struct message *reported_refusal(struct site *site, const struct object *workload,
                                       int64_t *when);
