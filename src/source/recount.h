/* Running an audit against a source: the first look, and the further ones that confirm drift. */
#pragma once

#include "analysis/audit.h"
#include "source/source.h"

#define SETTLE_DEFAULT_MS 3000

/* Set the members before `audit` and zero the rest. It must stay in place until it is freed. */
struct recount {
    struct source *source;
    struct selection selection;
    bool keep;    /* leave the objects in the store; otherwise each is dropped once it is counted */
    bool lenient; /* quotas that we may not list, or that a dump lacks, are no error */
    bool reads_all;      /* the caller lists the namespaces without quotas too */
    bool may_be_missing; /* nor is it one if the namespace does not exist */

    struct audit audit;
    bool namespace_unverified; /* it has no quotas, and we may not ask whether it exists */

    struct arena arena;
    struct {
        LIST_OF(struct listing *);
    } listings;
    struct map listed; /* the resources that this look has asked for */
    int64_t first_look_ms;
};

/* Reads the quotas and starts the lists that they need, beside which the caller may start others.
 * Fails if the quotas cannot be read, or the selection names something that does not exist. */
bool recount_start(struct recount *recount, struct error *error);

/* Its two halves, for a caller that may not need the second. */
bool recount_read_quotas(struct recount *recount, struct error *error);
void recount_list(struct recount *recount);

/* Between the two, for a live source: keeps only the keys that these resources serve. */
void recount_narrow(struct recount *recount, struct strings resources);

/* Fails, for a user who may not list the namespace's quotas. */
bool recount_refuse_access(const char *namespace, struct error *error);

/* Fails as recount_start would, for a caller that has tried to read the quotas itself. */
bool recount_check(struct source *source, const struct selection *selection, struct error *error);

/* Waits for the lists. Rows that differ are then `changing`, unless they come from files. */
void recount_count(struct recount *recount);

/* Looks again at the rows that differ, for about `settle_ms` at most, and diagnoses the audit.
 * With a negative time it only diagnoses. */
void recount_finish(struct recount *recount, int64_t settle_ms);

void recount_free(struct recount *recount);
