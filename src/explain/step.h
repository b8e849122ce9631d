/* One create or update on its way through admission, up to the quota check. */
#pragma once

#include "explain/site.h"
#include "quota/admission.h"

/* A ceiling on one resource of every container, or on a claim's size. */
struct cap {
    enum side side;
    const char *resource;
    struct quantity most;
};

/* A change to try out. Zeroed, it changes nothing. */
struct variation {
    struct {
        LIST_OF(struct cap);
    } caps;
    bool no_surge, no_node_ports, no_scaling_first;
    bool other_limit_range; /* lets the last LimitRange's defaults win instead of the first's */
};

struct step {
    const char *path; /* of the object within the subject's manifest, ending in "." */
    struct admission
        admission; /* with the object as quota sees it, and the refusals before quota */
    struct request request;
    struct strings injected; /* names of containers that the server adds */
    struct strings notes;
    struct fix changes; /* the edits by which a variation differs */

    struct probe *probe;
    bool server_admits; /* although our own reckoning does not */
};

struct step_input {
    const struct object *object;
    const struct object *old; /* for an update */
    const char *path;
    const char *probe_name;
    json_t *body; /* for a dry run, or NULL; it is taken over */
    bool patient;
    struct pod_containers injected; /* as seen in a workload's pods; a dry run knows better */
};

/* `variation` is NULL for the object as it is written. */
NEVER_NULL struct step *step_prepare(struct site *site, struct step_input input,
                                     const struct variation *variation);

/* Whether the server's dry run showed the object's true charge. */
bool step_is_verified(const struct step *step);

/* "pod", "claim", "Service" */
NEVER_NULL const char *step_unit(const struct step *step);

/* What applying the manifest would make of the existing object, as far as its charge goes. */
struct object update_merge(struct arena *arena, const struct object *manifest,
                           const struct object *old);

/* Whether the update can change a charge, and so is for quota or validation to judge. */
bool update_needs_checking(const struct site *site, const struct object *merged,
                           const struct object *old);

/* Adds what the server has against the update apart from quota. */
void update_validate(struct admission *admission, const struct object *old);

/* Brings the step into line with its answered probe: where they disagree, the server wins. */
void step_reconcile(struct site *site, struct step *step);
