/* Who holds each resource of a quota. The holders of a row add up to its `actual`. */
#pragma once

#include "analysis/audit.h"

struct grouping {
    enum {
        BY_OWNER, /* the topmost owner that the store can lead to */
        BY_OBJECT,
        BY_LABEL,
    } by;
    const char *label;
    size_t most; /* if it is not 0, two or more holders past this many are summed as one */
};

/* Ways in which quota can be held for nothing. */
enum idleness {
    IDLE_FINISHED,
    IDLE_DELETING,
    IDLE_UNMOUNTED,
    IDLENESS_COUNT,
};

struct holder {
    const char *kind, *name; /* by label: "Label" and "KEY=VALUE", or "KEY" alone if it is unset */
    const char *owner_kind, *owner_name; /* by object: what it would be listed under by owner */
    size_t objects;
    struct quantity amount;
    size_t idle_objects[IDLENESS_COUNT];
    struct quantity idle_amount;
};

struct holding {
    const struct audit_quota *quota;
    const struct audit_row *row;
    struct {
        LIST_OF(struct holder *);
    } holders;     /* largest first; none if the row was not counted */
    size_t summed; /* how many the last one stands for, if it is such a sum */
};

struct holdings {
    LIST_OF(struct holding);
};

/* Fills in the holders of each holding from the cluster's store. Holdings of one namespace must be
 * next to each other. */
void holders_collect(struct arena *arena, const struct cluster *cluster, struct grouping grouping,
                     struct holdings *holdings);

/* The holders of one row. */
struct holding holders_of_row(struct arena *arena, const struct cluster *cluster,
                              struct grouping grouping, const struct audit_quota *quota,
                              const struct audit_row *row);

/* "deploy/web", or the label. */
NEVER_NULL const char *holder_label(struct arena *arena, const struct holder *holder);

/* "2 finished, 1 being deleted", or NULL if nothing is easy to free. */
const char *holder_idleness(struct arena *arena, const struct holder *holder);
