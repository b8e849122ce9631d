/* Where a `struct cluster` gets its content: from a live server as it is wanted, or from files all
 * at once. Commands make the same calls for both. */
#pragma once

#include "client/list.h"
#include "quota/cluster.h"

/* It must stay in place once it is open. */
struct source {
    struct cluster cluster;
    struct arena arena;
    struct connection connection;
    struct http *http;     /* NULL for files */
    const char *namespace; /* where a command works if it is not told; NULL for all */
    const char *file;      /* the first of the files */
    size_t objects_read;
    void (*on_progress)(void *context); /* optional; called often while files are read */
    void *progress_context;
    size_t namespaces_known; /* how many there are at least */

    struct map wants;       /* by resource and namespace */
    struct map owner_kinds; /* of the objects in the store, by apiVersion and kind */
    struct {
        LIST_OF(const OwnerReference *);
    } owners;                 /* one of each of those kinds, as they were met */
    const char *list_version; /* at which the quotas were read, and other lists follow */
    struct http_request version_request;
    struct discovery *discovery; /* under way */
};

/* Sends nothing but the request for the server's version, which the first wait completes. */
bool source_open_live(struct source *source, const struct connection_flags *flags,
                      const struct http_options *options, struct error *error);

/* Reads dumps or a snapshot. `version` is the server's, for a dump; it may be NULL. */
bool source_open_files(struct source *source, const struct strings *paths, const char *version,
                       struct error *error);

/* A source that knows nothing, for a question that can be half answered without a cluster. */
void source_open_empty(struct source *source);

/* Safe on a zeroed source, and after a failed open. */
void source_close(struct source *source);

/* Starts listing a resource into the store, unless it is there or on its way. A NULL namespace
 * means all. If the list fails, the store has the gap. With `whole` false, metadata may be all
 * that is read. */
void source_want(struct source *source, const char *name, const char *namespace, bool whole);

/* The same for one Namespace object, which a tenant may get but not list. Once it is read,
 * store_gap(NAMESPACES, name) is NULL, whether it exists or not. */
void source_want_namespace(struct source *source, const char *name);

/* A listing as this server should be asked for it, still without callbacks. */
struct listing source_listing(const struct source *source, const struct resource *resource,
                              const char *namespace, bool whole);

/* Puts an object that came from the server into the store. */
void source_keep(struct source *source, struct arena *scratch, struct object *object);

/* Lets the next source_want read the list again. */
void source_forget(struct source *source, const char *resource, const char *namespace);

/* Waits for everything that was started. */
void source_wait(struct source *source);

/* Fills the catalog, and waits for no list meanwhile. If it was started, it must be finished. */
void source_start_discovery(struct source *source);
void source_discover(struct source *source);

/* This waits for everything. */
void source_read_gates(struct source *source);

/* Loads the owners of the objects in the store, and theirs, as far as the user may list them.
 * Each kind is asked for as soon as a list that is under way shows it. */
void source_load_owners(struct source *source, const struct strings *namespaces);

/* Asks how many namespaces there are, if that could make it less work to list these few one by one.
 * It waits for the answer, and a refusal is no harm. */
void source_count_namespaces(struct source *source, size_t wanted);

/* Whether it is less work to list these namespaces one by one than to list them all at once. */
bool source_prefers_each(size_t wanted, size_t known);
void source_want_in(struct source *source, const char *resource, const struct strings *namespaces,
                    bool whole);

enum existence {
    EXISTS,
    DOES_NOT_EXIST,
    MAY_EXIST,
};

/* It may ask the server, and wait. */
enum existence source_namespace_exists(struct source *source, const char *name);
