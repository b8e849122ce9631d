/* One look of an audit: adding objects to its open rows, one at a time and in any order. */
#pragma once

#include "analysis/audit.h"

/* A list that some open row needs. */
struct need {
    const struct resource *resource;
    bool whole; /* metadata is not enough */
    struct strings namespaces;
};

struct needs {
    LIST_OF(struct need *);
};

struct needs tally_needs(struct arena *arena, const struct audit *audit);

/* `scratch` is for this one object. */
void tally_object(struct audit *audit, struct arena *scratch, const struct object *object);

/* A list starts over, or has failed. A NULL namespace means all of them. */
void tally_restart(struct audit *audit, const char *resource, const char *namespace);
void tally_fail(struct audit *audit, const char *resource, const char *namespace,
                const struct gap *gap);

/* Meets the needs from the cluster's store: all of them, or those for one resource. */
void tally_store(struct audit *audit, const char *only);

/* What the object adds to a row of a quota whose scopes it matches. */
struct quantity tally_charge(const struct audit_row *row, const struct usage *usage);

/* Whether objects of the resource are charged to the row. */
bool tally_row_counts(const struct audit_row *row, const struct resource *resource,
                      const struct rules *rules);
void tally_reset_row(struct audit_row *row);
