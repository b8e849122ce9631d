/* Which objects a quota's scopes let it count. */
#pragma once

#include "api/fields.h"
#include "quota/rules.h"

enum scope_subject {
    SUBJECT_NONE, /* kinds that no scope matches */
    SUBJECT_POD,
    SUBJECT_CLAIM,
};

/* What scopes can ask about an object. */
struct traits {
    enum scope_subject subject;
    bool best_effort, terminating, cross_namespace;
    const char *classes[3]; /* a pod's priority class, or a claim's volume attributes classes */
    size_t class_count;
};

struct scope {
    const struct scope_type *type; /* NULL if the name is unknown to us */
    const ScopeRequirement *requirement;
    const char *invalid_value; /* one that is no label value: the server cannot evaluate it */
    bool from_list;            /* written in spec.scopes */
};

struct scopes {
    LIST_OF(struct scope);
};

/* The result borrows nothing from the spec. */
struct scopes scopes_read(struct arena *arena, const QuotaSpec *spec);

bool scopes_match(const struct scopes *scopes, const struct traits *traits,
                  const struct rules *rules);

enum scope_subject scope_subject_of(const char *resource);
enum scope_subject scope_subject(const struct scope *scope);

/* The first scope that no object of the subject can satisfy, or NULL. */
const struct scope *scopes_excluding(const struct scopes *scopes, enum scope_subject subject);

/* Whether any object at all could satisfy every scope. */
bool scopes_are_satisfiable(const struct scopes *scopes);
const struct scope *scopes_find(const struct scopes *scopes, const char *name);
const struct scope *scopes_find_invalid(const struct scopes *scopes);
const struct scope *scopes_find_unknown(const struct scopes *scopes);

/* "pods with PriorityClass in (gold)", or NULL if there are no scopes. */
const char *scopes_describe(struct arena *arena, const struct scopes *scopes);
