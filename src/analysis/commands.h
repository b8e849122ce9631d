/* kubectl commands that we suggest and never run, quoted for a POSIX shell. */
#pragma once

#include "quota/cluster.h"

/* Takes ownership of the patch. `type` is "merge" or "strategic". */
NEVER_NULL const char *command_patch(struct arena *arena, const struct cluster *cluster,
                                     const char *namespace, const char *target, const char *type,
                                     json_t *patch);

/* Takes ownership of `limits`, the part of spec.hard to change. */
NEVER_NULL const char *command_set_limits(struct arena *arena, const struct cluster *cluster,
                                          const char *namespace, const char *quota, json_t *limits);

/* Adds a harmless key and removes it again, which makes the controller recount at once. */
struct strings commands_recount(struct arena *arena, const struct cluster *cluster,
                                const char *namespace, const char *quota);
