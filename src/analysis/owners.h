/* Following owner references upwards, as far as the store reaches. */
#pragma once

#include "quota/cluster.h"

struct owner {
    const char *kind, *name;
};

/* For one namespace. Set the first two members. */
struct owners {
    struct arena *arena;
    const struct cluster *cluster;
    struct map known;
};

/* The object itself if nothing owns it. The result may borrow from the object. */
struct owner owners_top(struct owners *owners, const struct object *object);

/* The controller, or else the first owner; NULL if there is none. */
const OwnerReference *owner_reference(const struct object *object);
