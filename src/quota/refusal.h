/* One reason for which admission says no. */
#pragma once

#include "api/quantity.h"

enum refusal_reason {
    REFUSAL_EXCEEDED,
    REFUSAL_MUST_SPECIFY,
    REFUSAL_STATUS_UNKNOWN,
    REFUSAL_LIMIT_RANGE,
    REFUSAL_OTHER,
};

/* A key that stands in the way. For MustSpecify and StatusUnknown only `key` is sure to be set. */
struct shortfall {
    const char *key;
    struct quantity requested, used, hard;
    struct quantity actual; /* what `used` would be by the recount; absent if unknown */
};

struct refusal {
    enum refusal_reason reason;
    const char *quota;       /* or NULL */
    const char *limit_range; /* or NULL */
    const char *message;     /* the server's, after "is forbidden: " */
    bool drift_only;
    struct {
        LIST_OF(struct shortfall);
    } shortfalls;
    struct strings missing_fields; /* for MustSpecify, as paths in the pod */
};

struct refusals {
    LIST_OF(struct refusal);
};

const char *refusal_reason_name(enum refusal_reason reason);

/* Several errors, joined as the server joins them. */
NEVER_NULL const char *refusal_aggregate(struct arena *arena, const struct strings *errors);
bool refusals_contain(const struct refusals *refusals, const char *message);
