/* Reading the manifests of `explain -f`. */
#pragma once

#include "explain/explanation.h"
#include "source/source.h"

struct manifest {
    json_t *json;
    const char *file;
    long line;
};

/* Empty when zeroed. */
struct manifests {
    struct arena arena;
    struct {
        LIST_OF(struct manifest);
    } read;
    struct subjects subjects; /* an object that stands twice has its first place and last content */
};

/* Contacts nothing, so that a bad file is reported first. */
bool manifests_read(struct manifests *manifests, const struct strings *paths, bool recursive,
                    struct error *error);

/* Makes the subjects, asking the source about kinds that are not built in. Objects without a
 * namespace go to `namespace`; if that was `explicit`, naming another is an error. */
bool manifests_resolve(struct manifests *manifests, struct source *source, const char *namespace,
                       bool explicit, struct error *error);
void manifests_free(struct manifests *manifests);
