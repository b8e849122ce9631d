/* Objects in memory, pruned and packed, with a record of which lists are complete. A dump, a watch
 * and a live read all fill one, and the analyses read it. */
#pragma once

#include "api/object.h"

/* Why a list is not there. A NULL gap means that it is complete. */
struct gap {
    enum gap_kind {
        GAP_UNREAD, /* nobody listed it, or the dump lacks it */
        GAP_FORBIDDEN,
        GAP_NOT_FOUND,
        GAP_UNAVAILABLE,
        GAP_FAILED,
    } kind;
    const char *detail;
};

/* "you may not list secrets here", for the middle of a sentence. */
const char *gap_describe(struct arena *arena, const struct gap *gap, const char *resource);

/* Why the catalog lacks a resource. */
NEVER_NULL const struct gap *catalog_gap(struct arena *arena, const struct catalog *catalog,
                                         const char *resource);

/* Empty when zeroed. Resources are given by name. Cluster-wide objects are in namespace "". */
struct store {
    struct arena arena;
    struct map stocks;
};

/* Prunes the object, and replaces any of the same name. */
void store_put(struct store *store, struct object *object);
void store_remove(struct store *store, const struct object *object);

/* For these two, a NULL namespace means all of them. Clearing also forgets what was covered. */
void store_clear(struct store *store, const char *resource, const char *namespace);
void store_cover(struct store *store, const char *resource, const char *namespace,
                 const struct gap *gap);

/* A NULL namespace asks whether all of them were listed at once. */
const struct gap *store_gap(const struct store *store, const char *resource, const char *namespace);

/* Copies, in the arena. A list is in name order. */
struct objects store_list(const struct store *store, struct arena *arena, const char *resource,
                          const char *namespace);
struct object *store_get(const struct store *store, struct arena *arena, const char *resource,
                         const char *namespace, const char *name);

/* Lends each object in turn, in no order, using the memory of one. */
typedef void object_visit(void *context, const struct object *object);
void store_visit(const struct store *store, const char *resource, const char *namespace,
                 object_visit *visit, void *context);
size_t store_count(const struct store *store, const char *resource, const char *namespace);

/* Sorted: the resources that it has heard of, and the namespaces in which it has heard of one. */
struct strings store_resources(const struct store *store, struct arena *arena);
struct strings store_namespaces(const struct store *store, struct arena *arena,
                                const char *resource);
void store_free(struct store *store);
