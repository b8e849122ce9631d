/* How one namespace stood at one moment. The worker makes it and never touches it again, so the
 * drawing thread reads it without a lock. */
#pragma once

#include "analysis/holders.h"
#include "explain/explanation.h"
#include "source/rounds.h"

/* What the user is looking at, which gets more detail than the rest. Any text may be NULL. */
struct focus {
    const char *namespace;
    const char *row;    /* a row_id, once its objects are listed one by one */
    const char *object; /* a holder_id, once its charge is shown */
    size_t width;       /* for explanations */
};

/* A workload that quota blocks, may block or did block. */
struct blockage {
    const char *id; /* as a holder */
    const char *summary;
    enum verdict verdict;
    int64_t have, wanted; /* pods; both 0 if it has no replicas */
    struct strings rows;  /* that stand in its way */
};

struct container_charge {
    const char *name, *role;
    struct quantity amount;
};

struct standing {
    struct arena arena;
    const char *namespace;
    struct audit audit;
    const struct audit_row *fullest; /* or NULL */
    size_t drifting, flawed;         /* rows; a flaw is any other problem */
    bool loading;

    struct {
        LIST_OF(struct blockage);
    } blockages;
    size_t blocked;        /* of those, the ones that are refused now */
    struct strings unseen; /* why something that could be blocked was not looked at */

    /* The rest is there as far as this focus asks for it. */
    struct focus focus;
    const char *explanations; /* as the explain command prints them in colour */
    struct holdings by_owner;
    struct holding by_object;
    struct {
        LIST_OF(struct container_charge);
    } containers;
    struct strings origin;
};

NEVER_NULL const char *row_id(struct arena *arena, const struct audit_quota *quota,
                              const struct audit_row *row);
NEVER_NULL const char *holder_id(struct arena *arena, const char *kind, const char *name);

struct focus focus_copy(struct arena *arena, const struct focus *focus);
bool focus_equal(const struct focus *left, const struct focus *right);

NEVER_NULL struct standing *standing_make(struct rounds *rounds, const char *namespace,
                                          const struct focus *focus);

/* Whether the row's objects have yet to come. */
bool standing_awaits(const struct standing *standing, const struct audit_row *row);

/* As for --problems, but a row that is loading or changing is none. */
bool standing_faults(const struct standing *standing, const struct audit_quota *quota,
                     const struct audit_row *row);
bool standing_is_blocked_by(const struct standing *standing, const char *row);

/* Adds it to a heap map by namespace, and frees the one that it replaces. */
void standings_put(struct map *standings, struct standing *standing);
void standings_free(struct map *standings);
