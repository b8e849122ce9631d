/* Where a pod template stands in a workload's JSON, and how an apply treats its lists. */
#pragma once

#include <jansson.h>

#include "base/arena.h"

/* The pod template of a workload or a CronJob, or NULL. */
json_t *template_of(const json_t *workload);

/* What an apply finds this element of the list by. NULL if it replaces the list as a whole. */
const char *template_element_key(struct arena *arena, const char *list, const json_t *element);

/* False if an apply replaces each element that it finds, such as a volume with its one source. */
bool template_list_merges_elements(const char *list);
