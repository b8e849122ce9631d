/* One named workload and what it owns, read by name and by its selector. In a large namespace that
 * is far less than the lists of all workloads, which come as JSON. */
#pragma once

#include "source/source.h"

/* Zeroed, it has no workload and does nothing. It must stay in place until it is freed. */
struct family {
    json_t *json; /* all of the workload, or NULL if it could not be read this way */

    struct source *source;
    struct listing named, revisions, pods;
    const char *selector;
    struct arena arena;
    struct objects kept;
};

/* Starts reading the workload into the store. This need not wait for the server's version. */
void family_start(struct family *family, struct source *source, const struct resource *resource,
                  const char *namespace, const char *name);

/* Starts reading a Deployment's ReplicaSets. False if the whole lists have to serve instead. */
bool family_want_revisions(struct family *family);

/* If the workload's status says that it has its pods, reads them and waits. True means that the
 * store now passes them, and the revisions, for all that the namespace has, until source_want. */
bool family_read_pods(struct family *family);

/* Puts the revisions into the store again, where a list of bare metadata may have replaced them. */
void family_restore(struct family *family);

void family_free(struct family *family);
