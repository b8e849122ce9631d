#include "analysis/causes.h"

#include "analysis/commands.h"
#include "analysis/evidence.h"
#include "base/text.h"
#include "quota/readable.h"

#define REFUSES "Creates that would fit can be refused."
#define OVERSHOOTS "The limit is not enforced in full: usage can grow past it."
#define RECOUNT "The controller's next recount, due within 5 minutes, clears it. To recount now:"

/* The rows that one cause is about. */
struct matter {
    struct arena *arena;
    const struct cluster *cluster;
    const struct audit_quota *quota;
    const struct rows *rows;
    const struct audit_row *first;
    const char *keys;
};

const char *words_join(struct arena *arena, const struct strings *words)
{
    if (words->count < 2) {
        return strings_join(arena, words, "");
    }
    struct strings head = {words->items, words->count - 1, 0};
    return arena_printf(arena, "%s and %s", strings_join(arena, &head, ", "), *LIST_LAST(*words));
}

static bool has_priority_scope_bug(const struct audit *audit, const struct audit_quota *quota)
{
    const struct scope *scope = scopes_find(&quota->scopes, "PriorityClass");
    return scope && scope->from_list &&
           !rules_have(&audit->cluster->rules, RULE_PRIORITY_SCOPE_COUNTED);
}

enum drift_kind drift_kind_of(const struct audit *audit, const struct audit_quota *quota,
                              const struct audit_row *row)
{
    const struct findings *findings = &row->evidence->findings;
    millis difference = row_drift(row).value;
    if (!quantity_equal(row->hard, row->enforced)) {
        return quota->has_status ? DRIFT_STALE_LIMIT : DRIFT_NO_STATUS;
    }
    if (!row->stored.present) {
        return row->resource->flags & RESOURCE_UNLISTABLE   ? DRIFT_NEVER_COUNTED
               : row->resource->flags & RESOURCE_DISCOVERED ? DRIFT_NOT_COUNTED_YET
                                                            : DRIFT_USED_MISSING;
    }
    if (difference < 0 && has_priority_scope_bug(audit, quota)) {
        return DRIFT_PRIORITY_SCOPE_BUG;
    }
    if (difference < 0 && findings->uninitialized.objects) {
        return DRIFT_UNINITIALIZED;
    }
    if (difference > 0 && findings->past_grace.objects && !findings->multiple) {
        return DRIFT_PAST_GRACE;
    }
    if (difference == findings->past_grace.amount) {
        return DRIFT_PAST_GRACE;
    }
    if (difference == findings->resizing.amount) {
        return DRIFT_RESIZE;
    }
    return difference > 0 ? DRIFT_HIGH : DRIFT_LOW;
}

bool drift_fits_stalled_controller(enum drift_kind kind)
{
    return kind == DRIFT_NO_STATUS || kind == DRIFT_STALE_LIMIT || kind == DRIFT_HIGH ||
           kind == DRIFT_LOW;
}

/* "requests.storage 6Gi and persistentvolumeclaims 2" */
static const char *differences(const struct matter *matter)
{
    struct strings parts = {0};
    LIST_EACH (row, *matter->rows) {
        struct quantity size = row_drift(*row);
        size.value *= size.value < 0 ? -1 : 1;
        LIST_PUSH(matter->arena, parts,
                  arena_printf(matter->arena, "%s by %s", (*row)->key,
                               size.present ? readable(matter->arena, (*row)->key, size)
                                            : "more than " QUANTITY_LIMIT));
    }
    return arena_printf(matter->arena, "Stored is too %s: %s.",
                        matter->first->stored.value > matter->first->actual.value ? "high" : "low",
                        words_join(matter->arena, &parts));
}

/* "pod/web-1 (and 2 more)" */
static const char *name_clue(const struct matter *matter, const struct clue *clue, const char *more)
{
    const char *label = resource_label(matter->arena, matter->first->resource->kind, clue->name);
    return clue->objects > 1
               ? arena_printf(matter->arena, "%s (%s %zu more)", label, more, clue->objects - 1)
               : label;
}

static struct cause no_status(const struct matter *matter)
{
    return (struct cause){
        "StatusHardMissing", "The quota has no status.hard, which is all that admission reads.",
        .effect = "It enforces nothing.",
        .remedy = "The controller writes it within seconds of a quota's creation, so check that "
                  "kube-controller-manager is running. If it is, recount:",
        .commands = commands_recount(matter->arena, matter->cluster, matter->quota->namespace,
                                     matter->quota->name)};
}

static struct cause stale_limit(const struct matter *matter)
{
    struct arena *arena = matter->arena;
    struct strings parts = {0};
    LIST_EACH (row, *matter->rows) {
        LIST_PUSH(arena, parts,
                  arena_printf(arena, "%s is %s in the spec but %s in the status", (*row)->key,
                               readable(arena, (*row)->key, (*row)->hard),
                               readable(arena, (*row)->key, (*row)->enforced)));
    }
    struct cause cause = no_status(matter);
    cause.code = "StatusHardStale";
    cause.message =
        arena_printf(arena, "status.hard is behind spec.hard: %s.", words_join(arena, &parts));
    cause.effect = "Admission enforces the status, so the edit has no effect yet.";
    cause.remedy = "The controller copies an edit at once, so check that kube-controller-manager "
                   "is running. If it is, recount:";
    return cause;
}

static struct cause used_missing(const struct matter *matter, enum drift_kind kind)
{
    struct arena *arena = matter->arena;
    const char *resource = matter->first->resource->name;
    struct cause cause = {
        "UsedMissing", arena_printf(arena, "status.used has no entry for %s.", matter->keys),
        arena_printf(arena,
                     "Every create of %s that the quota covers is refused with \"status "
                     "unknown\".",
                     resource),
        .remedy = RECOUNT};
    if (kind == DRIFT_NEVER_COUNTED) {
        cause.remedy = arena_printf(
            arena, "The controller cannot list %s, so no recount helps. Remove the key.", resource);
        return cause;
    }
    if (kind == DRIFT_NOT_COUNTED_YET) {
        cause.code = "NotCountedYet";
        cause.message = arena_printf(arena,
                                     "%s The controller has not counted %s yet, likely because "
                                     "their API came after the quota.",
                                     cause.message, resource);
        cause.remedy = "The controller finds a new API within 30 seconds, and counts it within 5 "
                       "more minutes. To recount once the 30 seconds are up:";
    }
    cause.commands =
        commands_recount(arena, matter->cluster, matter->quota->namespace, matter->quota->name);
    return cause;
}

static struct cause priority_scope_bug(const struct matter *matter)
{
    return (struct cause){
        "PriorityClassScopeBug",
        arena_printf(matter->arena,
                     "%s This version's controller counts scopes: [PriorityClass] as 0 "
                     "(kubernetes#117677, fixed in %s).",
                     differences(matter),
                     rules_releases(matter->arena, RULE_PRIORITY_SCOPE_COUNTED)),
        OVERSHOOTS,
        .remedy = "Upgrade, or create the quota again without spec.scopes and with a scopeSelector "
                  "of PriorityClass Exists. A recount only resets it to 0."};
}

static struct cause uninitialized(const struct matter *matter)
{
    return (struct cause){
        "Uninitialized",
        arena_printf(matter->arena,
                     "%s The controller does not see uninitialized objects, such as %s.",
                     differences(matter),
                     name_clue(matter, &matter->first->evidence->findings.uninitialized, "and")),
        OVERSHOOTS,
        .remedy = "Let the initializers finish, or delete those objects. Until then, every recount "
                  "leaves them out."};
}

static const char *why_high(const struct matter *matter)
{
    struct arena *arena = matter->arena;
    const struct findings *findings = &matter->first->evidence->findings;
    bool sized = false;
    LIST_EACH (row, *matter->rows) {
        sized |= !(*row)->meaning.counts_objects && !text_equal((*row)->key, PODS);
    }
    const char *usual = "a create that fails after admission, as with AlreadyExists, stays charged";
    if (!findings->multiple || (!sized && findings->copies.objects > 1)) {
        return arena_printf(arena, "Which objects were charged is unknown; likely %s%s.", usual,
                            rules_have(&matter->cluster->rules, RULE_NO_INITIALIZERS)
                                ? ""
                                : ", as does an object deleted while uninitialized");
    }
    const char *times = findings->multiple == 1 ? "the charge of"
                        : findings->multiple == 2
                            ? "twice"
                            : arena_printf(arena, "%lld times", (long long)findings->multiple);
    return arena_printf(arena, "That is %s %s. Likely it was created again: %s.", times,
                        name_clue(matter, &findings->copies, "or any of"), usual);
}

static struct cause miscounted(const struct matter *matter, enum drift_kind kind)
{
    struct arena *arena = matter->arena;
    const struct audit_row *row = matter->first;
    const struct findings *findings = &row->evidence->findings;
    struct cause cause = {.effect = row->stored.value > row->actual.value ? REFUSES : OVERSHOOTS,
                          .remedy = RECOUNT,
                          .commands =
                              commands_recount(arena, matter->cluster, matter->quota->namespace,
                                               matter->quota->name)};
    const char *why;
    if (kind == DRIFT_PAST_GRACE) {
        cause.code = "PodPastGrace";
        why = arena_printf(
            arena,
            "%s %s, which no longer counts as it is past its deletion grace. No "
            "event marks that moment, so it is still charged.",
            row_drift(row).value == findings->past_grace.amount ? "That is" : "Likely involved is",
            name_clue(matter, &findings->past_grace, "and"));
    } else if (kind == DRIFT_RESIZE) {
        cause.code = "ResizeNotRecounted";
        why = arena_printf(arena,
                           "That is the gap between the spec and the status of %s, likely from a "
                           "resize whose outcome triggered no recount.",
                           name_clue(matter, &findings->resizing, "and"));
    } else if (kind == DRIFT_HIGH) {
        cause.code = "ChargedNotStored";
        why = why_high(matter);
    } else {
        cause.code = "StoredTooLow";
        why = "Which objects were missed is unknown; likely they were created just after the "
              "quota or during a recount, or the scopeSelector was edited.";
    }
    cause.message = arena_printf(arena, "%s %s", differences(matter), why);
    return cause;
}

struct cause drift_cause(struct audit *audit, const struct audit_quota *quota,
                         const struct rows *rows, enum drift_kind kind)
{
    struct strings keys = {0};
    LIST_EACH (row, *rows) {
        LIST_PUSH(&audit->arena, keys, (*row)->key);
    }
    struct matter matter = {&audit->arena, audit->cluster, quota,
                            rows,          rows->items[0], words_join(&audit->arena, &keys)};
    switch (kind) {
    case DRIFT_NO_STATUS:
        return no_status(&matter);
    case DRIFT_STALE_LIMIT:
        return stale_limit(&matter);
    case DRIFT_NEVER_COUNTED:
    case DRIFT_NOT_COUNTED_YET:
    case DRIFT_USED_MISSING:
        return used_missing(&matter, kind);
    case DRIFT_PRIORITY_SCOPE_BUG:
        return priority_scope_bug(&matter);
    case DRIFT_UNINITIALIZED:
        return uninitialized(&matter);
    default:
        return miscounted(&matter, kind);
    }
}
