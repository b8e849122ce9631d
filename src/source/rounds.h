/* Auditing the namespaces of a mirror again as they change, or as time alone changes the result. */
#pragma once

#include "source/mirror.h"

/* Set the mirror's source and selection, and zero the rest. It must stay in place. */
struct rounds {
    struct mirror mirror;
    struct arena arena;
    struct map namespaces;
    bool all_changed, gates_read;
};

bool rounds_open(struct rounds *rounds, struct error *error);

/* The namespace that has been due for longest, or NULL. `due` is when it is, or the next will be.
 * The name lasts as long as the rounds. */
const char *rounds_next(struct rounds *rounds, int64_t *due);

/* Makes it due within so many milliseconds. */
void rounds_request(struct rounds *rounds, const char *namespace, int64_t delay);

/* Fills in a zeroed audit. Differences are `changing` until they have lasted. */
void rounds_audit(struct rounds *rounds, const char *namespace, struct audit *audit);

/* Keeps a busy namespace from taking all the time, given what the work on it has just cost. */
void rounds_rest(struct rounds *rounds, const char *namespace, int64_t cost_ms);
void rounds_free(struct rounds *rounds);
