/* Everything that is known about one cluster. The rules and analyses read this, and never the
 * network, the clock or the environment. */
#pragma once

#include "api/store.h"
#include "quota/rules.h"

struct cluster {
    struct rules rules;
    const char *version; /* NULL if it is assumed */
    int64_t now;         /* seconds, by the server's clock */
    struct catalog catalog;
    struct store store;

    /* The rules whose feature gates the API server says are not at their defaults. */
    uint64_t flipped_gates;

    /* Flags that suggested commands need in order to reach this cluster, each after a blank. */
    const char *kubectl_flags;
};

/* Whether only discovery, which has not been tried, can tell if the server has the resource. */
static inline bool cluster_wants_discovery(const struct cluster *cluster, const char *resource)
{
    const struct resource *known = catalog_find(&cluster->catalog, resource);
    return !cluster->catalog.discovered && !cluster->catalog.failure &&
           (!known || known->since > cluster->rules.emulated_minor);
}
