/* The cause of each sort of drift: its evidence, what it does to users, and the remedy. */
#pragma once

#include "analysis/audit.h"

/* In the order in which they are tried. */
enum drift_kind {
    DRIFT_NO_STATUS,
    DRIFT_STALE_LIMIT,
    DRIFT_NEVER_COUNTED,
    DRIFT_NOT_COUNTED_YET,
    DRIFT_USED_MISSING,
    DRIFT_PRIORITY_SCOPE_BUG,
    DRIFT_UNINITIALIZED,
    DRIFT_PAST_GRACE,
    DRIFT_RESIZE,
    DRIFT_HIGH,
    DRIFT_LOW,
};

enum drift_kind drift_kind_of(const struct audit *audit, const struct audit_quota *quota,
                              const struct audit_row *row);

struct rows {
    LIST_OF(struct audit_row *);
};

/* One cause for rows of a quota that have the same kind of drift and of object. */
struct cause drift_cause(struct audit *audit, const struct audit_quota *quota,
                         const struct rows *rows, enum drift_kind kind);

/* Whether a controller that has stopped would leave drift of this kind behind. */
bool drift_fits_stalled_controller(enum drift_kind kind);

/* "a, b and c" */
NEVER_NULL const char *words_join(struct arena *arena, const struct strings *words);
