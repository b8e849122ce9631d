/* A live pod template as its last manifest had it, as far as we can tell.
 *
 * Its spec lacks what others have added, as `kubectl set resources` and reloading tools do, and
 * which survives the next apply. A field that has a default stays, because the manifest may restore
 * that. Of the labels and annotations, it has those that the next apply would remove if its
 * manifest lacked them. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* The caller owns the result. NULL if nothing tells who wrote what. `server_side` is set if that is
 * how manifests are applied to this workload. */
json_t *applied_template(const json_t *workload, bool *server_side);
