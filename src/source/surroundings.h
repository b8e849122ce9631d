/* What admission and the controllers look at besides quotas, and so what explaining must read. */
#pragma once

#include "explain/explanation.h"
#include "source/source.h"

/* Those that change or check a pod or a claim, ended by NULL. The browser watches them too. */
extern const char *const ADMISSION_RESOURCES[];

/* Starts the lists that predicting a pod or a claim takes. */
void surroundings_want_admission(struct source *source, const struct strings *namespaces);

/* Only those that every pod takes. surroundings_want_for_live adds the rest where they matter. */
void surroundings_want_for_pods(struct source *source, const struct strings *namespaces);

/* Starts the lists that tell what a manifest would change, or what workloads of a kind have. */
void surroundings_want_for(struct source *source, const struct object *manifest,
                           const struct strings *namespaces);
void surroundings_want_for_workload(struct source *source, const char *resource,
                                    const struct strings *namespaces);

/* The same where source/family.h has the workload and its revisions. Others of their kinds are only
 * counted, or named as holders. */
void surroundings_want_beside_family(struct source *source, const char *resource,
                                     const struct strings *namespaces);

/* Whether a pod or a workload can bring claims with it. */
bool surroundings_involve_claims(const struct object *object);

/* Starts the lists that only some live workloads need, now that their templates are known. */
void surroundings_want_for_live(struct source *source, const struct subjects *subjects,
                                const struct strings *namespaces);

/* Starts every list that some command could ask of a namespace, or of all if it is NULL. */
void surroundings_want_everything(struct source *source, const char *namespace);

/* Adds why any kind of workload in the namespace could not be looked at. */
void surroundings_note_unseen(struct arena *arena, const struct store *store, const char *namespace,
                              struct strings *reasons);
