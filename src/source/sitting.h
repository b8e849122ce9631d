/* The part of a hearing that rests on one recount: working its explanations out, as often as dry
 * runs and further looks at drift bring news. */
#pragma once

#include "source/family.h"
#include "source/hearing.h"

struct sitting {
    struct recount recount;
    struct strings namespaces;
    struct subjects subjects;
    const struct messages *messages;
    void (*explain)(const struct sitting *sitting, const struct inquiry *inquiry,
                    struct explanations *explanations);
    struct family family;

    struct hearing *hearing;
    struct probes probes;
    json_t *fetched;
    struct arena arena; /* of the latest explanations */
    struct explanations explanations;
};

/* A NULL namespace means all. The caller sets `explain`, and the hearing frees the result. */
struct sitting *sitting_open(struct hearing *hearing, const char *namespace);

/* Gets what a dry run needs of the live subjects, and waits for the lists under way. */
void sitting_fetch_subjects(struct sitting *sitting);

/* Gets all of each workload that a manifest has to be merged with. The lists must be in. */
void sitting_fetch_amended(struct sitting *sitting);

/* Sends the subjects' dry runs beside the lists that are under way, and waits for both. */
void sitting_probe_early(struct sitting *sitting);

/* Adds the explanations to the hearing's. */
void sitting_conclude(struct sitting *sitting);

void sitting_free(struct sitting *sitting);
