/* Telling drift from a create in flight, over successive audits of one namespace: a difference is
 * drift only once it has lasted. Times are in milliseconds on any steady clock. */
#pragma once

#include "analysis/audit.h"

/* The differences that the last audit had. Empty when zeroed. */
struct suspects {
    struct arena arena;
    struct map by_row;
};

struct look {
    int64_t now;
    /* The last moment at which the store is known to have had all changes to the resource. */
    int64_t (*known_until)(void *context, const char *resource);
    void *context;
};

/* Call between audit_count_store and audit_diagnose. Rows whose difference has yet to last become
 * `changing`. Tells whether there are any, which calls for another audit soon. */
bool suspects_review(struct suspects *suspects, struct audit *audit, const struct look *look);
void suspects_free(struct suspects *suspects);
