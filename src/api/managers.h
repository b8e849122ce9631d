/* Who has written to a workload, as its managedFields tell. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#define LAST_APPLIED "kubectl.kubernetes.io/last-applied-configuration"

struct managers {
    bool declarative; /* manifests come by Helm or by server-side apply, which keep no annotation */
    bool server_side;
    bool amended; /* another's fields would survive the next manifest */
    /* The fields of the template's metadata that a declarative creator manages, or NULL. */
    const json_t *declared_metadata;
};

struct managers managers_read(const json_t *entries);

/* Whether this entry's manager is the one that sends whole manifests. */
bool manager_applies_manifests(const json_t *entry);
