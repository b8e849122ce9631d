/* The objects of a bundle that change the rules, put into the store until they are taken back. */
#pragma once

#include "quota/cluster.h"

/* Set the first two members. */
struct overlay {
    struct arena *arena;
    struct cluster *cluster;
    struct objects added, replaced;
};

enum overlay_effect {
    OVERLAY_UNCHANGED,
    OVERLAY_CHANGED,
    OVERLAY_ADDED,
};

enum overlay_effect overlay_put(struct overlay *overlay, const struct object *manifest);
void overlay_undo(struct overlay *overlay);
