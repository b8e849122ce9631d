/* Getting an explanation from a source: reading what it needs, cross-checking with the server, and
 * confirming drift before it is blamed. */
#pragma once

#include "explain/explanation.h"
#include "explain/message.h"
#include "source/recount.h"

/* Set the first three members and zero the rest. The explanations last until it is freed. */
struct hearing {
    struct source *source;
    bool dry_run;
    int64_t settle_ms;

    struct explanations explanations;
    struct strings unseen; /* why something that could be blocked was not looked at */

    struct arena arena;
    struct {
        LIST_OF(struct sitting *);
    } sittings;
};

bool hearing_of_bundle(struct hearing *hearing, const struct subjects *subjects,
                       struct error *error);

/* `targets` are like "deploy/web". */
bool hearing_of_workloads(struct hearing *hearing, const char *namespace,
                          const struct strings *targets, struct error *error);

/* Everything that quota blocks now. A NULL namespace means all. */
bool hearing_of_blocked(struct hearing *hearing, const char *namespace, struct error *error);
bool hearing_of_messages(struct hearing *hearing, const char *namespace,
                         const struct messages *messages, struct error *error);
void hearing_free(struct hearing *hearing);
