/* A live copy, in a source's store, of the quotas and of all that counting and explaining them
 * takes. It starts with one namespace or with all, and tells which ones have changed. With files
 * for a source there is nothing to follow, and the same calls work. */
#pragma once

#include "analysis/audit.h"
#include "source/feed.h"

/* Set the members before `arena` and zero the rest. It must stay in place until it is freed. */
struct mirror {
    struct source *source;
    struct selection selection; /* its namespace is the one to start with */
    void *context;
    /* Something in the namespace has changed. NULL is all of them; `object` may be NULL too. */
    void (*on_change)(void *context, const char *namespace, const struct object *object);

    struct arena arena;
    const char *home;    /* is followed on its own where the user may not list across namespaces */
    bool wide;           /* all namespaces are wanted */
    struct map supplies; /* by resource */
    size_t owner_kinds;  /* how many of the source's have been seen to */
    bool wants_discovery;
    int64_t discovered_at;
    struct http_request pulse;
    int64_t pulse_at;
};

struct mirror_status {
    enum {
        MIRROR_LOADING,
        MIRROR_LIVE,
        MIRROR_POLLING,
        MIRROR_STALE,
        MIRROR_FILES,
    } state;
    enum {
        REACH_HOME,    /* other namespaces have not been asked for, or have yet to come */
        REACH_REFUSED, /* the user may not list them */
        REACH_ALL,
    } reach;
    size_t lists, lists_done, objects; /* while it loads */
    int64_t stale_since;               /* by steady_milliseconds */
    struct error problem;              /* why it is stale */
};

/* Waits for the quotas. Fails as an audit would if they cannot be read. */
bool mirror_open(struct mirror *mirror, struct error *error);

/* Follows the server for up to `timeout_ms`, or until something happens or `wake_fd` can be read.
 * It takes longer if discovery or a credential plugin has to run. */
void mirror_poll(struct mirror *mirror, int timeout_ms, int wake_fd);

/* Follows what the namespace's quotas count as well. Call it before each audit. */
void mirror_provide(struct mirror *mirror, const struct selection *selection);

void mirror_widen(struct mirror *mirror);
void mirror_reread(struct mirror *mirror);

/* Whether the lists that explaining takes have all come, or failed. */
bool mirror_can_explain(const struct mirror *mirror, const char *namespace);

/* The last moment at which the store is known to have had every change to the resource. */
int64_t mirror_known_until(const struct mirror *mirror, const char *resource);
struct mirror_status mirror_status(const struct mirror *mirror);
void mirror_free(struct mirror *mirror);
