/* What others have added to a live pod template survives an apply, and is charged to new pods. */
#pragma once

#include "explain/site.h"

/* The workload that the manifest updates, if others have added to its template; else NULL. */
const struct object *apply_find_amended(struct arena *arena, const struct store *store,
                                        const struct object *manifest);

/* Gives a workload's manifest what it would keep of the live template. The subject then refers to
 * JSON that is appended to `owner`. */
void apply_keep_additions(const struct site *site, struct subject *subject, json_t *owner);
