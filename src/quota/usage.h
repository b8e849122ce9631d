/* What one object is charged. There is one evaluator for each kind that has rules of its own, and
 * every other kind is just counted. */
#pragma once

#include "quota/amounts.h"
#include "quota/cluster.h"
#include "quota/scope.h"

/* Borrows from the object. */
struct usage {
    const struct resource *resource;
    struct amounts amounts; /* by quota key, except for the keys that count objects */
    struct traits traits;
    const char *blind_to; /* a resource without which extended keys cannot be worked out */
};

struct evaluation {
    struct arena *arena;
    const struct cluster *cluster;
    const struct rules *rules; /* the cluster's, unless a feature gate is being tried */
};

struct usage usage_of(const struct evaluation *evaluation, const struct object *object);

/* The charge to a key that the object's resource serves; absent if it does not carry that key. */
struct quantity usage_charge(const struct usage *usage, const char *key, bool counts_objects);

typedef void evaluator(const struct evaluation *evaluation, const struct object *object,
                       struct usage *usage);
evaluator pod_evaluate, service_evaluate, claim_evaluate, device_claim_evaluate;
