/* A live pod template as its last manifest had it, in the two respects in which we can tell.
 *
 * It lacks the environment variables that others have added, as `kubectl set env` and reloading
 * tools do: they survive the next apply, and cost no quota. Other additions to the spec can change
 * the charge, or hide a default that the manifest restores, so they stay. Of the labels and
 * annotations, it has those that the next apply would remove if its manifest lacked them. */
#pragma once

#include <jansson.h>

/* The caller owns the result. NULL if nothing tells who wrote what. */
json_t *applied_template(const json_t *workload);
