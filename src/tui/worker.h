/* The thread that owns the source: it follows the cluster and works out standings, so that neither
 * the network nor a large namespace holds up the keyboard. These calls are for the other thread. */
#pragma once

#include "tui/bell.h"
#include "tui/standing.h"

struct worker;

struct orders {
    struct focus focus;
    bool widen, reread;
};

struct news {
    struct mirror_status status;
    bool wants_terminal; /* for a credential plugin: answer with worker_lend_terminal */
    bool failed;
    struct error error;
};

/* `bell` is rung whenever there is news. NULL is failure. */
struct worker *worker_start(struct source *source, const struct selection *selection,
                            const struct bell *bell, struct error *error);
void worker_order(struct worker *worker, const struct orders *orders);

/* Moves the new standings into the map. */
struct news worker_collect(struct worker *worker, struct map *standings);
void worker_lend_terminal(struct worker *worker);

/* Ends and frees it. False if it is stuck waiting for a server or a plugin: it then still uses the
 * source and the bell, and the program should exit without freeing them. */
bool worker_stop(struct worker *worker);
