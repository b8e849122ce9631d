/* Server dry runs. An explanation asks for them, the caller sends them, and the explanation is then
 * worked out again with their answers. */
#pragma once

#include "api/object.h"
#include "quota/amounts.h"

struct probe {
    const struct resource *resource;
    const char *path;
    const char *body;
    const char *patch_type; /* NULL for a create */

    enum {
        PROBE_UNSENT,
        PROBE_ADMITTED,
        PROBE_REFUSED,
        PROBE_NO_ANSWER,
    } outcome;
    struct object admitted; /* as the server would store it */
    const char *message;    /* why it was refused, or why there is no answer */
    struct amounts extra;   /* what the server charges beyond our prediction */
};

/* Empty when zeroed. */
struct probes {
    struct arena arena;
    struct map by_name;
};

/* A pod or claim that a workload would create from a template. The caller owns the result. */
json_t *probe_body_from_template(const struct resource *resource, const json_t *template,
                                 const char *prefix);

/* Gives a StatefulSet's pod the volumes that its controller would add. */
void probe_body_add_claims(json_t *pod, const json_t *claim_templates);

/* Finds the probe of that name, or adds it. `body` is taken over. `existing` is the name of the
 * object if this is an update, else NULL. Anything but a pod, claim or Service gives NULL, so that
 * a Secret is never sent. */
struct probe *probes_need(struct probes *probes, const char *name, const struct resource *resource,
                          const char *namespace, const char *existing, json_t *body);
