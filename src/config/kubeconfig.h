/* Finding, checking and merging kubeconfig files. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/map.h"

enum kubeconfig_section {
    KUBECONFIG_CLUSTERS,
    KUBECONFIG_USERS,
    KUBECONFIG_CONTEXTS,
    KUBECONFIG_SECTION_COUNT,
};

/* One cluster, user or context. A zeroed one stands for none, and has no field set. */
struct kubeconfig_entry {
    const char *file, *kind, *name;
    json_t *fields; /* of the right types; lent until kubeconfig_free */
};

struct kubeconfig {
    struct strings searched, found; /* file names */
    const char *current_context;
    struct map sections[KUBECONFIG_SECTION_COUNT]; /* name -> struct kubeconfig_entry */
    json_t *documents;
};

/* Loads `path`, or if that is unset, the files in KUBECONFIG or the default file.
 * Call kubeconfig_free whether or not it succeeds. */
bool kubeconfig_load(struct arena *arena, const char *path, struct kubeconfig *config,
                     struct error *error);
void kubeconfig_free(struct kubeconfig *config);

/* The entries of "clusters", "users" or "contexts". NULL for any other word. */
const struct map *kubeconfig_section_named(const struct kubeconfig *config, const char *name);

/* Fails if there is no such entry, with a message that suggests a similar name. */
bool kubeconfig_find(const struct kubeconfig *config, enum kubeconfig_section section,
                     const char *name, struct kubeconfig_entry *entry, struct error *error);

/* Puts the entry's file and name before the error's message, and gives false. */
bool kubeconfig_blame(const struct kubeconfig_entry *entry, struct error *error);

/* A field that names a file, relative to the kubeconfig that holds it. NULL if it is unset. */
const char *kubeconfig_path(struct arena *arena, const struct kubeconfig_entry *entry,
                            const char *field);

/* The PEM in the file that the flag --FIELD names, else in the file that FIELD names or in
 * FIELD-data. NULL if none of them is set. */
bool kubeconfig_read_pem(struct arena *arena, const struct kubeconfig_entry *entry,
                         const char *field, const char *flag, const char **pem,
                         struct error *error);
