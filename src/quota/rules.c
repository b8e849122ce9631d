#include "quota/rules.h"

#include <stdlib.h>

#include "base/text.h"

struct release {
    int minor, patch;
};

static const struct change {
    int since; /* the minor version from which it is the default */
    struct release backports[4];
    const char *gate;
    int gate_since, gate_locked; /* the gate can be set in these minor versions; 0 is open-ended */
} CHANGES[RULE_COUNT] = {
    [RULE_DRY_RUN] = {.since = 13},
    [RULE_NO_INITIALIZERS] = {.since = 14},
    [RULE_CUSTOM_RESOURCES] = {.since = 15},
    [RULE_EXACT_LISTS] = {.since = 19},
    [RULE_WHOLE_BYTES] = {.since = 21},
    [RULE_ACCESS_REVIEWS_IGNORED] = {.since = 21},
    [RULE_ZERO_CHARGES_DROPPED] = {.since = 21,
                                   .backports = {{17, 17}, {18, 15}, {19, 7}, {20, 2}}},
    [RULE_OVERHEAD] = {.since = 21, .backports = {{18, 17}, {19, 9}, {20, 5}}},
    [RULE_OPTIONAL_NODE_PORTS] = {22, {{0}}, "ServiceLBNodePortControl", 21, 24},
    [RULE_MUST_SPECIFY_NAMES] = {.since = 24},
    [RULE_NEW_EVENTS_IGNORED] = {.since = 25},
    [RULE_SEVERAL_DEFAULT_CLASSES] = {.since = 26},
    [RULE_LIMIT_IN_MESSAGE] = {.since = 26},
    [RULE_OVERHEAD_ON_SET_LIMITS] = {.since = 27},
    [RULE_LIMIT_RANGE_PARTIAL_TOTALS] = {.since = 27},
    [RULE_PRIORITY_SCOPE_COUNTED] = {.since = 28,
                                     .backports = {{24, 14}, {25, 10}, {26, 5}, {27, 2}}},
    [RULE_SIDECARS] = {29, {{0}}, "SidecarContainers", 28, 33},
    [RULE_QOS_FROM_STATUS] = {.since = 29},
    [RULE_CLAIM_ALLOCATED] = {32, {{0}}, "RecoverVolumeExpansionFailure", 23, 34},
    [RULE_RESIZE] = {33, {{0}}, "InPlacePodVerticalScaling", 27, 35},
    [RULE_RESIZE_READS_RESOURCES] = {.since = 32},
    [RULE_RESIZE_READS_SIDECARS] = {.since = 33},
    [RULE_RESIZE_MAX_OF_SUMS] = {.since = 37},
    [RULE_DEADLINE_UPDATES] = {.since = 33},
    [RULE_ATTRIBUTES_CLASS] = {34, {{0}}, "VolumeAttributesClass", 29, 0},
    [RULE_POD_LEVEL] = {34, {{0}}, "PodLevelResources", 32, 0},
    [RULE_POD_LEVEL_HUGEPAGES] = {.since = 33},
    [RULE_POD_LEVEL_DEFAULTS_LAST] = {.since = 37},
    [RULE_DEVICES] = {34, {{0}}, "DynamicResourceAllocation", 31, 35},
    [RULE_DEVICE_EXTENDED] = {36, {{0}}, "DRAExtendedResource", 35, 37},
};

static bool change_applies(const struct change *change, const struct rules *rules)
{
    for (size_t index = 0; index < COUNT_OF(change->backports); index++) {
        const struct release *release = &change->backports[index];
        if (release->minor == rules->minor && release->patch <= rules->patch) {
            return true;
        }
    }
    return (change->gate ? rules->emulated_minor : rules->minor) >= change->since;
}

bool rules_for_version(const char *version, int emulated_minor, struct rules *rules)
{
    const char *rest = text_after(version + (*version == 'v'), "1.");
    char *end = NULL;
    long minor = rest ? strtol(rest, &end, 10) : 0;
    if (minor <= 0 || minor > 999) {
        return false;
    }
    /* Without a patch number, the last release of that line is the likeliest. */
    long patch = *end == '.' ? strtol(end + 1, NULL, 10) : 999;
    *rules = (struct rules){.minor = (int)minor,
                            .patch = patch > 999 ? 999 : (int)patch,
                            .emulated_minor = emulated_minor > 0 ? emulated_minor : (int)minor};
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        rules->in_force |= (uint64_t)change_applies(&CHANGES[rule], rules) << rule;
    }
    return true;
}

const char *rules_gate(const struct rules *rules, enum rule rule)
{
    const struct change *change = &CHANGES[rule];
    bool settable = rules->emulated_minor >= change->gate_since &&
                    (!change->gate_locked || rules->emulated_minor < change->gate_locked);
    return settable ? change->gate : NULL;
}

bool rules_allow(const struct rules *rules, enum rule rule)
{
    return rules_have(rules, rule) || rules_gate(rules, rule);
}

uint64_t rules_gated(const struct rules *rules)
{
    uint64_t set = 0;
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        set |= rules_gate(rules, rule) ? RULE_BIT(rule) : 0;
    }
    return set;
}

struct rules rules_flipped(const struct rules *rules, uint64_t set)
{
    struct rules flipped = *rules;
    flipped.in_force ^= set;
    return flipped;
}

const char *rules_releases(struct arena *arena, enum rule rule)
{
    const struct change *change = &CHANGES[rule];
    struct strings backports = {0};
    for (size_t index = 0; index < COUNT_OF(change->backports); index++) {
        const struct release *release = &change->backports[index];
        if (release->minor) {
            LIST_PUSH(arena, backports,
                      arena_printf(arena, "1.%d.%d", release->minor, release->patch));
        }
    }
    return arena_printf(arena, "%s%s1.%d.0", strings_join(arena, &backports, ", "),
                        backports.count ? " and " : "", change->since);
}
