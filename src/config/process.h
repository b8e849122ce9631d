/* Running another program, without a shell, and taking what it prints. Safe from any thread. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"

struct process {
    const char *program; /* its path */
    struct strings arguments;
    struct strings environment; /* NAME=VALUE, over this program's own; the last of a name wins */
    bool interactive;           /* it gets our standard input */
    bool silent;                /* its standard error is dropped, and it has only a short time */
};

/* Succeeds if the program exits with 0. */
bool process_run(const struct process *process, struct buffer *output, struct error *error);
