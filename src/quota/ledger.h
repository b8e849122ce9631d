/* The quota step of admission: a namespace's quotas, to which requests are charged in turn. */
#pragma once

#include "quota/key.h"
#include "quota/refusal.h"
#include "quota/usage.h"

/* One key of status.hard, which is all that admission reads. */
struct ledger_entry {
    const char *key;
    struct key meaning;
    struct quantity hard;
    struct quantity stored, actual; /* at the start; either may be absent */
    struct quantity charged;        /* since the start */
    /* What will be given back, which only those who try again get to use; and the part of `charged`
     * that is theirs, and so may come after it. */
    struct quantity freed, charged_patiently;
    bool raised;
};

struct ledger_quota {
    const char *name;
    struct scopes scopes;
    bool proposed; /* in a manifest */
    struct {
        LIST_OF(struct ledger_entry);
    } entries; /* sorted by key */
};

struct ledger {
    const struct rules *rules;
    struct {
        LIST_OF(struct ledger_quota);
    } quotas;
};

struct request {
    struct usage usage;
    const struct usage *old; /* for an update */
    const Pod *pod;          /* for a pod, whose containers must specify what a quota limits */
    bool patient;            /* it comes from a controller, which tries again */
};

/* Appends every reason to refuse, in the server's order of precedence, and says if there is none.
 * `refusals` may be NULL. */
bool ledger_check(struct arena *arena, const struct ledger *ledger, const struct request *request,
                  struct refusals *refusals);
void ledger_charge(struct ledger *ledger, const struct request *request);

/* Gives back the charge of an object that goes away. */
void ledger_release(struct ledger *ledger, const struct usage *usage);

/* Forgets what was charged and freed since `earlier` was cloned from it. Raised limits stay. */
void ledger_rewind(struct ledger *ledger, const struct ledger *earlier);

/* Whether any key has more room than in the ledger that this one was cloned from. */
bool ledger_has_more_room(const struct ledger *ledger, const struct ledger *earlier);

/* Raises each limit that the request exceeds by just enough. */
void ledger_make_room(struct ledger *ledger, const struct request *request);

struct ledger_quota *ledger_find_quota(const struct ledger *ledger, const char *name);
struct ledger_entry *ledger_find_entry(const struct ledger_quota *quota, const char *key);
struct ledger ledger_clone(struct arena *arena, const struct ledger *ledger);
