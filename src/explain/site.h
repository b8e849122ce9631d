/* One namespace as an explanation finds it, and as a bundle changes it. */
#pragma once

#include "explain/explanation.h"
#include "quota/ledger.h"

/* Admitted requests, kept so that a quota which comes later in a bundle can be charged for them. */
struct booking {
    const struct request *request;
    int64_t count;
};

struct site {
    struct arena *arena;
    const struct cluster *cluster;
    const struct audit *audit;
    struct probes *probes;
    const char *namespace;
    bool draft;

    struct ledger start;     /* as the server has it now */
    struct ledger ledger;    /* after what was admitted so far */
    struct ledger stretched; /* as if limits had been raised for everything so far */
    struct {
        LIST_OF(struct booking);
    } bookings;
    struct strings uncounted; /* why a quota in the bundle could not be counted */

    struct map lists;           /* of objects, by resource */
    struct map children;        /* by resource, and then by their controller's kind and name */
    struct map bundled;         /* "resource/name" of the bundle's objects so far */
    struct map least_replicas;  /* int64_t, from the bundle's autoscalers, by "Kind/name" */
    struct strings *stuck_jobs; /* in words; NULL until they are needed */
    struct map *events;         /* NULL until they are needed */
    struct map holders;         /* in words, by quota and key */
    bool rules_changed;         /* by the bundle, so that the server's dry run would mislead */
};

struct site site_open(const struct inquiry *inquiry, const char *namespace);

/* Read from the store once. */
const struct objects *site_objects(struct site *site, const char *resource);
struct objects site_children(struct site *site, const char *resource, const struct object *owner);

/* The key of an object in the maps above, from its kind or resource, and its name. */
const char *site_key(const struct site *site, const char *kind, const char *name);

/* In the cluster, or earlier in the bundle. */
bool site_has(const struct site *site, const char *resource, const char *name);
void site_note_bundled(struct site *site, const struct object *object);

const struct gap *site_gap(const struct site *site, const char *resource);
struct usage site_usage(const struct site *site, const struct object *object);

/* Takes up a quota of the bundle that is now in the store, as the controller would count it. */
void site_adopt_quota(struct site *site, const char *name);

/* The audit's row, or NULL. */
const struct audit_row *site_row(const struct site *site, const char *quota, const char *key,
                                 const struct audit_quota **found);
