/* The last step of an audit: a cause for each row that is not ok, and notes on each quota. */
#include "analysis/causes.h"
#include "analysis/evidence.h"
#include "base/text.h"

enum {
    /* Drift in this many namespaces, and in this share of them, is no coincidence. */
    STALLED_NAMESPACES = 5,
    STALLED_PERCENT = 30,
};

/* A gate that is off by default shows itself: the server would have dropped the fields that make
 * the difference. For one that is on by default, only the server's word tells it from drift. */
static uint64_t credible_gates(const struct cluster *cluster)
{
    return rules_gated(&cluster->rules) & (~cluster->rules.in_force | cluster->flipped_gates);
}

static const char *describe_gates(struct arena *arena, const struct rules *rules, uint64_t gates)
{
    struct strings settings = {0};
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        if (gates & RULE_BIT(rule)) {
            LIST_PUSH(arena, settings,
                      arena_printf(arena, "%s %s", rules_gate(rules, rule),
                                   rules_have(rules, rule) ? "off" : "on"));
        }
    }
    return arena_printf(arena,
                        "Counted with feature gate%s %s, which is not this version's default but "
                        "gives exactly the stored values.",
                        settings.count > 1 ? "s" : "", words_join(arena, &settings));
}

static void excuse_by_gates(struct audit *audit, struct audit_quota *quota)
{
    uint64_t credible = credible_gates(audit->cluster);
    LIST_EACH (row, quota->rows) {
        row->gates = evidence_explaining_gates(quota, row, credible);
    }
    LIST_EACH (row, quota->rows) {
        if (row->gates) {
            struct cause cause = {
                .code = "FeatureGate",
                .message = describe_gates(&audit->arena, &audit->cluster->rules, row->gates)};
            row->cause = ARENA_CLONE(&audit->arena, &cause);
            row->actual = row->stored;
            row->state = ROW_OK;
        }
    }
}

static struct cause unchecked_cause(struct audit *audit, const struct audit_row *row)
{
    struct arena *arena = &audit->arena;
    struct cause cause = {.code = "TooLarge", .message = row_why_uncounted(arena, row)};
    if (!row->gap) {
        return cause;
    }
    const char *resource = row->gap_resource;
    const char *frozen =
        row->stored.present
            ? "If the controller cannot list them either, the stored value is frozen."
            : "With no stored value, their creates are refused.";
    switch (row->gap->kind) {
    case GAP_UNREAD:
        cause.code = "NotInDump";
        break;
    case GAP_FORBIDDEN:
        cause.code = "Forbidden";
        cause.remedy =
            arena_printf(arena, "The permission \"list %s\" would complete the answer.", resource);
        break;
    case GAP_NOT_FOUND:
        cause.code = "ApiGone";
        cause.effect = "Their API is gone, and the stored value is left over from before.";
        cause.remedy = "Remove the key, or install the API again.";
        break;
    default:
        cause.code = row->gap->kind == GAP_UNAVAILABLE ? "ApiDown" : "ListFailed";
        cause.effect = frozen;
        cause.remedy = row->gap->kind == GAP_UNAVAILABLE
                           ? "Repair the aggregated API or conversion webhook that serves them."
                           : NULL;
    }
    return cause;
}

static void set_cause(struct audit *audit, struct audit_quota *quota, struct audit_row *row,
                      struct cause cause)
{
    LIST_EACH (other, quota->rows) {
        if (other->cause && text_equal(other->cause->message, cause.message)) {
            row->cause = other->cause;
            return;
        }
    }
    row->cause = ARENA_CLONE(&audit->arena, &cause);
}

static void diagnose_drift(struct audit *audit, struct audit_quota *quota, struct audit_row *row,
                           size_t stalled_namespaces)
{
    struct arena *arena = &audit->arena;
    enum drift_kind kind = drift_kind_of(audit, quota, row);
    struct rows alike = {0};
    LIST_EACH (other, quota->rows) {
        if (other->state == ROW_DRIFT && drift_kind_of(audit, quota, other) == kind &&
            (kind <= DRIFT_STALE_LIMIT ||
             (other->resource == row->resource &&
              (row_drift(other).value > 0) == (row_drift(row).value > 0)))) {
            LIST_PUSH(arena, alike, other);
        }
    }
    struct cause cause = drift_cause(audit, quota, &alike, kind);
    if (stalled_namespaces && drift_fits_stalled_controller(kind)) {
        cause.code = "ControllerStalled";
        cause.message = arena_printf(arena,
                                     "%s Quotas in %zu namespaces are stale at once, so the quota "
                                     "controller has likely stalled.",
                                     cause.message, stalled_namespaces);
        cause.remedy = "Check kube-controller-manager and its log. A dead aggregated API or "
                       "conversion webhook can keep the controller from starting.";
        cause.commands = (struct strings){0};
    }
    const struct cause *shared = ARENA_CLONE(arena, &cause);
    LIST_EACH (each, alike) {
        (*each)->cause = shared;
    }
}

/* The number of namespaces with stale quotas, if it points to a stalled controller; else 0. */
static size_t count_stalled(const struct audit *audit)
{
    size_t stale = 0;
    const char *last = NULL;
    LIST_EACH (quota, audit->quotas) {
        LIST_EACH (row, (*quota)->rows) {
            if (row->state == ROW_DRIFT && !text_equal(last, (*quota)->namespace) &&
                drift_fits_stalled_controller(drift_kind_of(audit, *quota, row))) {
                last = (*quota)->namespace;
                stale++;
            }
        }
    }
    bool many =
        stale >= STALLED_NAMESPACES && stale * 100 >= audit->by_namespace.count * STALLED_PERCENT;
    return many ? stale : 0;
}

static void add_notes(struct audit *audit, struct audit_quota *quota)
{
    struct arena *arena = &audit->arena;
    const struct scope *invalid = scopes_find_invalid(&quota->scopes);
    if (invalid) {
        LIST_PUSH(arena, quota->notes,
                  arena_printf(arena,
                               "The selector value \"%s\" is not a valid label value, so the quota "
                               "counts nothing and every %s create in the namespace fails. Correct "
                               "spec.scopeSelector.",
                               invalid->invalid_value,
                               scope_subject(invalid) == SUBJECT_CLAIM ? "claim" : "pod"));
    }
    struct strings over = {0};
    LIST_EACH (row, quota->rows) {
        if (row_is_over(row)) {
            LIST_PUSH(arena, over, row->key);
        }
    }
    if (over.count) {
        LIST_PUSH(arena, quota->notes,
                  arena_printf(arena,
                               "Over its limit on %s: what exists stays, but more is refused.",
                               words_join(arena, &over)));
    }
}

void audit_diagnose(struct audit *audit)
{
    static const struct cause CHANGING = {
        .code = "StillChanging",
        .message = "Stored and actual differed, but not in the same way for long enough to tell "
                   "drift from a create in flight.",
        .remedy = "Run again, perhaps with a longer --settle."};
    LIST_EACH (quota, audit->quotas) {
        excuse_by_gates(audit, *quota);
    }
    size_t stalled = count_stalled(audit);
    LIST_EACH (quota, audit->quotas) {
        LIST_EACH (row, (*quota)->rows) {
            if (row->state == ROW_CHANGING) {
                row->cause = &CHANGING;
            } else if (row->state == ROW_UNCHECKED) {
                set_cause(audit, *quota, row, unchecked_cause(audit, row));
            } else if (row->state == ROW_DRIFT && !row->cause) {
                diagnose_drift(audit, *quota, row, stalled);
            }
        }
        add_notes(audit, *quota);
    }
}

bool audit_wants_gates(const struct audit *audit)
{
    const struct rules *rules = &audit->cluster->rules;
    uint64_t gated = rules_gated(rules);
    LIST_EACH (quota, audit->quotas) {
        LIST_EACH (row, (*quota)->rows) {
            if (evidence_explaining_gates(*quota, row, gated) & rules->in_force) {
                return true;
            }
        }
    }
    return false;
}
