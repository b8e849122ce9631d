/* The interactive view. This thread reads keys and draws, and a worker follows the cluster. */
#pragma once

#include "analysis/audit.h"
#include "source/source.h"

struct tui_ending {
    bool failed;       /* the error says why */
    int signal;        /* that ended it, or 0 */
    bool source_taken; /* a thread is stuck in it, so exit without closing it */
};

/* Whether there is a terminal that will do. It changes nothing. */
bool tui_check(struct error *error);

/* Runs until the user quits. The terminal is as it was afterwards. */
struct tui_ending tui_run(struct source *source, const struct selection *selection, bool colour,
                          struct error *error);
