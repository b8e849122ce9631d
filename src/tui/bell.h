/* A pipe that wakes a thread which waits on file descriptors. */
#pragma once

#include "base/error.h"

struct bell {
    int heard, rung; /* its two ends */
};

bool bell_open(struct bell *bell, struct error *error);

/* Safe in a signal handler. */
void bell_ring(const struct bell *bell);
void bell_silence(const struct bell *bell);
void bell_close(const struct bell *bell);
