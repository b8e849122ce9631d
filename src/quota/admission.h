/* What the API server does to a pod or claim before quota sees it: defaults, then checks. */
#pragma once

#include "quota/pod.h"
#include "quota/refusal.h"

/* A value that the author did not write. */
struct filled {
    const char *container; /* NULL for the pod's own spec.resources */
    enum side side;
    const char *resource;
    const char *limit_range; /* that supplied it; NULL if it was derived from other values */
};

struct admission {
    struct evaluation evaluation;
    struct object *object;       /* changed in place */
    struct objects limit_ranges; /* earlier ones win, where the server picks at random */

    struct {
        LIST_OF(struct filled);
    } filled;
    struct strings defaults; /* the classes and overhead that it was given, in words */
    struct strings unseen;   /* resources that mattered but could not be listed */
    struct refusals refusals;
};

struct admission admission_begin(struct arena *arena, const struct cluster *cluster,
                                 struct object *object);

/* Adds a refusal that has nothing to do with quota or LimitRanges. */
void admission_refuse(struct admission *admission, const char *message);

/* Applies the defaults of a create. */
void admission_mutate(struct admission *admission);

/* A container's limits stand in for requests that it lacks. This alone also applies to updates. */
void admission_default_requests(struct admission *admission);

/* Checks what validation says about resources, and the LimitRanges. */
void admission_validate(struct admission *admission);
void admission_check_limit_ranges(struct admission *admission);

/* Gives a LimitRange from a file the defaults that the server would store with it. */
void limit_range_complete(struct arena *arena, LimitRange *range);

/* Sets one value, making the Resources if there are none. */
void resources_set(struct arena *arena, Resources **resources, enum side side, const char *name,
                   struct quantity quantity);
