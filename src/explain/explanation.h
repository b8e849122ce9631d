/* Why a create was or would be refused: the questions, and the answer. Everything here works on the
 * cluster's store and an audit of it, and allocates in the given arena. */
#pragma once

#include "analysis/audit.h"
#include "explain/probe.h"
#include "quota/refusal.h"

/* In order of seriousness. */
enum verdict {
    VERDICT_ADMITTED,
    VERDICT_UNKNOWN,
    VERDICT_REFUSED,
};

/* One key of one quota that has too little room. */
struct obstacle {
    const char *quota, *key;
    const char *unit; /* what is charged: "pod", "claim" */
    struct quantity each, free;
    struct quantity short_for_one, short_for_all;
    int64_t waiting;       /* how many units `short_for_all` is for */
    struct strings origin; /* where `each` comes from */
    const char *held_by;   /* or NULL */
    const char *stored;    /* how the stored usage compares with the recount */
};

struct edit {
    const char *path, *value;
};

struct fix {
    const char *description;
    struct strings commands;
    struct {
        LIST_OF(struct edit);
    } edits;            /* to the object's manifest */
    bool for_namespace; /* it is the same for every object that is refused there */
};

struct explanation {
    const char *kind, *namespace, *name; /* any may be empty, for a pasted message */
    size_t position;                     /* of the subject */
    enum verdict verdict;
    const char *summary; /* one sentence */
    bool has_replicas;
    int64_t wanted, have, fit;
    bool waiting; /* it was refused, would fit now, and its controller has yet to try again */
    bool drifted; /* a key in the way has a stored usage that is not the recount */
    struct refusals refusals;
    struct {
        LIST_OF(struct obstacle);
    } obstacles;
    struct {
        LIST_OF(struct fix);
    } fixes; /* alternatives */
    struct strings notes;
};

struct explanations {
    LIST_OF(struct explanation);
};

/* What becomes of others' additions to the live pod template when a manifest is applied. */
struct additions {
    bool kept, lost;
    bool notable;    /* what is kept can change the charge */
    bool containers; /* are among those kept, so that the manifest's own have other places */
};

/* An object to explain. */
struct subject {
    struct object object;
    const json_t *json; /* all of it, which a dry run needs; may be NULL */
    bool live;          /* it is in the cluster as it is, and only lacks pods or claims */
    size_t position;
    const json_t *old_json; /* all of the workload that it updates, for apply.h; may be NULL */
    struct additions additions;
};

struct subjects {
    LIST_OF(struct subject);
};

struct inquiry {
    struct arena *arena;
    struct cluster *cluster; /* its store is changed meanwhile, and then put back */
    const struct audit *audit;
    struct probes *probes; /* NULL for no dry runs; unanswered ones are added to it */
    bool draft;            /* it will be asked again, so holders and fixes can wait */
};

/* Resource names, ended by NULL. Each comes before those that it can own. */
extern const char *const WORKLOAD_RESOURCES[];

/* Manifests, charged one after another to one namespace. Those of other namespaces are passed
 * over, and cluster-wide ones only take effect. */
void explain_bundle(const struct inquiry *inquiry, const char *namespace,
                    const struct subjects *subjects, struct explanations *explanations);

/* Quota has no say over an object that belongs to no namespace. */
struct explanation explain_cluster_wide(struct arena *arena, const struct subject *subject);

/* Live workloads, each judged on its own. Those of one namespace must be next to each other. */
void explain_live(const struct inquiry *inquiry, const struct subjects *subjects,
                  struct explanations *explanations);

/* Whether a live workload has everything, so that neither quotas nor defaults bear on it. */
bool explain_creates_nothing(const struct inquiry *inquiry, const struct subject *subject);

/* Adds the workloads of a namespace that lack something, whether quota is the reason or not. */
void explain_find_lacking(const struct inquiry *inquiry, const char *namespace,
                          struct subjects *subjects);

/* Of those, the ones that quota blocks or did block. It also adds what other controllers have
 * reported in events. */
void explain_blocked(const struct inquiry *inquiry, const struct strings *namespaces,
                     const struct subjects *lacking, struct explanations *explanations);

const char *verdict_name(enum verdict verdict);
enum verdict explanations_verdict(const struct explanations *explanations);
