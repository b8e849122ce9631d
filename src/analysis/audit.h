/* An audit: one row for each key of each quota, with the stored value beside our recount.
 *
 * audit_store does all of it for objects in memory. A live audit holds no objects, so it takes the
 * steps itself: add the quotas and bind them; take a look (tally.h) and compare; take further looks
 * at the rows that differ until they are confirmed; and diagnose. */
#pragma once

#include "quota/key.h"
#include "quota/usage.h"

enum row_state {
    ROW_OK,
    ROW_INERT,
    ROW_UNCHECKED,
    ROW_CHANGING, /* also every differing row, until it is confirmed */
    ROW_DRIFT,
    ROW_STATE_COUNT,
};

/* Why a row is as it is. Rows of one quota that have the same cause share one. */
struct cause {
    const char *code, *message;
    const char *effect, *remedy; /* may be NULL */
    const char *suggestion;      /* for an inert key, the one that was probably meant */
    struct strings commands;
};

struct audit_row {
    const char *key;
    struct key meaning;
    const struct resource *resource; /* NULL if there is nothing to count */
    struct quantity hard;            /* spec.hard */
    struct quantity enforced;        /* status.hard */
    struct quantity stored;          /* status.used */
    struct quantity actual;          /* absent if it could not be counted */
    enum row_state state;
    const struct cause *cause;
    uint64_t gates; /* `actual` was counted with the feature gates of these rules the other way */

    bool bound;
    bool open;             /* being counted in this look */
    const struct gap *gap; /* why it could not be counted */
    const char *gap_resource;
    struct evidence *evidence; /* once it has differed */
};

struct audit_quota {
    const char *namespace, *name;
    const char *version; /* metadata.resourceVersion */
    struct scopes scopes;
    bool has_status;
    bool deleted;
    bool quiet; /* unchanged since the look before */
    struct {
        LIST_OF(struct audit_row);
    } rows; /* sorted by key */
    struct strings notes;
};

struct audit_quotas {
    LIST_OF(struct audit_quota *);
};

/* Set `cluster` and zero the rest. The results borrow from the cluster's catalog only. */
struct audit {
    const struct cluster *cluster;
    struct arena arena;
    struct audit_quotas quotas; /* sorted by namespace and name */
    struct map by_namespace;
};

/* Which quotas to audit. Zeroed, it takes all. */
struct selection {
    const char *namespace; /* NULL for all */
    struct strings names;
    const LabelSelector *labels, *namespace_labels;
    struct strings resources; /* only the keys that these serve */
};

void audit_store(struct audit *audit, const struct selection *selection);

/* The same without the diagnosis. Every row that differs is `drift`. */
void audit_count_store(struct audit *audit, const struct selection *selection);

/* Takes the quotas, and the labels of namespaces, from the cluster's store. */
void audit_add_quotas(struct audit *audit, const struct selection *selection);

/* Whether some key names a resource that only discovery can tell about. */
bool audit_wants_discovery(const struct audit *audit);

/* Works out what each key counts, marks the inert ones, and opens the others. */
void audit_bind(struct audit *audit);

/* The same ahead of it, for the keys of the core group, of which discovery has no news. */
void audit_bind_core(struct audit *audit);

/* Ends a look: closes the open rows and gives each its state. */
void audit_compare(struct audit *audit);

/* Starts another look at the rows that differ, or at all rows of their namespaces, and gives those
 * namespaces. */
struct strings audit_reopen(struct audit *audit, bool whole_namespaces);

/* Takes the values of the open rows from the store again. A quota that has gone is dropped, and the
 * rows of one that could not be read stay `changing`. */
void audit_reread(struct audit *audit);

/* Calls it drift where the same difference was seen twice in a quiet quota, or often in a busy
 * one. The caller makes sure that the looks were far enough apart. */
void audit_confirm(struct audit *audit);

/* Whether the cluster's `flipped_gates` could change the diagnosis, and so is worth reading. */
bool audit_wants_gates(const struct audit *audit);

/* Gives a cause to every row that is not ok, and notes to the quotas. */
void audit_diagnose(struct audit *audit);

struct audit_quotas audit_in_namespace(const struct audit *audit, const char *namespace);
struct audit_row *audit_find_row(const struct audit_quota *quota, const char *key);
const char *row_state_name(enum row_state state);

/* Stored minus actual; absent unless both are known. */
struct quantity row_drift(const struct audit_row *row);

/* Use in percent by the recount, or else by the stored value; -1 where that means nothing. */
int row_percent(const struct audit_row *row);

/* For a row without `actual` that is not inert: the reason, as a sentence. */
NEVER_NULL const char *row_why_uncounted(struct arena *arena, const struct audit_row *row);
bool row_is_over(const struct audit_row *row);
bool row_is_ban(const struct audit_row *row);

void audit_free(struct audit *audit);
