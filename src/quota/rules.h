/* Which counting and admission rules a server follows, by its version. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

enum rule {
    RULE_DRY_RUN,
    RULE_NO_INITIALIZERS,
    RULE_CUSTOM_RESOURCES,
    RULE_EXACT_LISTS,
    RULE_WHOLE_BYTES,
    RULE_ACCESS_REVIEWS_IGNORED,
    RULE_ZERO_CHARGES_DROPPED,
    RULE_OVERHEAD,
    RULE_OPTIONAL_NODE_PORTS,
    RULE_MUST_SPECIFY_NAMES,
    RULE_NEW_EVENTS_IGNORED,
    RULE_SEVERAL_DEFAULT_CLASSES,
    RULE_LIMIT_IN_MESSAGE,
    RULE_OVERHEAD_ON_SET_LIMITS,
    RULE_LIMIT_RANGE_PARTIAL_TOTALS,
    RULE_PRIORITY_SCOPE_COUNTED,
    RULE_SIDECARS,
    RULE_QOS_FROM_STATUS,
    RULE_CLAIM_ALLOCATED,
    RULE_RESIZE,
    RULE_RESIZE_READS_RESOURCES,
    RULE_RESIZE_READS_SIDECARS,
    RULE_RESIZE_MAX_OF_SUMS,
    RULE_DEADLINE_UPDATES,
    RULE_ATTRIBUTES_CLASS,
    RULE_POD_LEVEL,
    RULE_POD_LEVEL_HUGEPAGES,
    RULE_POD_LEVEL_DEFAULTS_LAST,
    RULE_DEVICES,
    RULE_DEVICE_EXTENDED,
    RULE_COUNT,
};

/* A set of rules has one bit for each. */
#define RULE_BIT(rule) ((uint64_t)1 << (rule))

#define RULES_ASSUMED_VERSION "v1.34.3"

struct rules {
    int minor, patch;   /* of the binary */
    int emulated_minor; /* which decides the defaults of feature gates */
    uint64_t in_force;
};

/* `version` is like "v1.30.4-eks-a737599" or "1.30"; `emulated_minor` is 0 if there is none.
 * False if the version cannot be read. */
bool rules_for_version(const char *version, int emulated_minor, struct rules *rules);

static inline bool rules_have(const struct rules *rules, enum rule rule)
{
    return rules->in_force >> rule & 1;
}

/* The feature gate by which this server could have the rule the other way, or NULL. */
const char *rules_gate(const struct rules *rules, enum rule rule);

/* Whether the rule is in force, or a feature gate could put it in force. */
bool rules_allow(const struct rules *rules, enum rule rule);

/* The set of rules that have such a gate. */
uint64_t rules_gated(const struct rules *rules);
struct rules rules_flipped(const struct rules *rules, uint64_t set);

/* "1.24.14, 1.25.10 and 1.28.0": the releases that brought the rule. */
NEVER_NULL const char *rules_releases(struct arena *arena, enum rule rule);
