/* A live pod template as its last manifest had it, as far as we can tell.
 *
 * Its spec lacks what others have added, as `kubectl set resources` and reloading tools do, and
 * which survives the next apply. A field that has a default stays, because the manifest may restore
 * that. Of the labels and annotations, it has those that the next apply would remove if its
 * manifest lacked them. */
#pragma once

#include <jansson.h>

#include "base/arena.h"

/* The pod template of a workload or a CronJob, or NULL. */
json_t *template_of(const json_t *workload);

/* What an apply finds this element of the list by. NULL if it replaces the list as a whole. */
const char *template_element_key(struct arena *arena, const char *list, const json_t *element);

/* False if an apply replaces each element that it finds, such as a volume with its one source. */
bool template_list_merges_elements(const char *list);

/* The caller owns the result. NULL if nothing tells who wrote what. `server_side` is set if that is
 * how manifests are applied to this workload. */
json_t *applied_template(const json_t *workload, bool *server_side);
