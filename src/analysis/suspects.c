#include "analysis/suspects.h"

#include "base/text.h"

enum {
    LASTS_WHEN_QUIET_MS = 500,
    /* In a busy quota, one create after another can look like a single lasting difference. */
    LASTS_WHEN_BUSY_MS = 2000,
    /* How long a create in flight may hide the amount of drift that was already confirmed. */
    BENEFIT_MS = 1000,
};

struct suspect {
    const char *difference, *version;
    int64_t since, quiet_since;
    const char *confirmed; /* the last difference that lasted, or NULL */
    int64_t benefit_until;
};

static const char *difference_of(struct arena *arena, const struct audit_row *row)
{
    struct quantity drift = row_drift(row);
    return arena_printf(arena, "%s %d", drift.present ? millis_digits(arena, drift.value) : "",
                        quantity_equal(row->hard, row->enforced));
}

static struct suspect follow(struct arena *arena, const struct suspect *before,
                             const struct audit_quota *quota, const struct audit_row *row,
                             int64_t now)
{
    struct suspect suspect = {difference_of(arena, row), arena_strdup(arena, quota->version),
                              .since = now, .quiet_since = now};
    if (!before) {
        return suspect;
    }
    suspect.confirmed = arena_strdup(arena, before->confirmed);
    suspect.benefit_until = text_equal(before->difference, before->confirmed)
                                ? now + BENEFIT_MS
                                : before->benefit_until;
    if (text_equal(before->difference, suspect.difference)) {
        suspect.since = before->since;
        suspect.quiet_since =
            text_equal(before->version, suspect.version) ? before->quiet_since : now;
    }
    return suspect;
}

static bool has_lasted(const struct suspect *suspect, const struct audit_row *row,
                       const struct look *look)
{
    int64_t until = look->known_until(look->context, QUOTAS);
    if (row->actual.present && row->resource) {
        int64_t counted = look->known_until(look->context, row->resource->name);
        until = counted < until ? counted : until;
    }
    return until >= suspect->quiet_since + LASTS_WHEN_QUIET_MS ||
           until >= suspect->since + LASTS_WHEN_BUSY_MS;
}

bool suspects_review(struct suspects *suspects, struct audit *audit, const struct look *look)
{
    struct suspects next = {0};
    struct arena *arena = &next.arena;
    bool undecided = false;
    LIST_EACH (quota, audit->quotas) {
        LIST_EACH (row, (*quota)->rows) {
            if (row->state != ROW_DRIFT) {
                continue;
            }
            const char *name = arena_printf(arena, "%s %s", (*quota)->name, row->key);
            struct suspect suspect =
                follow(arena, map_get(&suspects->by_row, name), *quota, row, look->now);
            if (has_lasted(&suspect, row, look)) {
                suspect.confirmed = suspect.difference;
            }
            if (!text_equal(suspect.confirmed, suspect.difference)) {
                undecided = true;
                row->state = look->now < suspect.benefit_until ? ROW_DRIFT : ROW_CHANGING;
            }
            map_put(arena, &next.by_row, name, ARENA_CLONE(arena, &suspect));
        }
    }
    suspects_free(suspects);
    *suspects = next;
    return undecided;
}

void suspects_free(struct suspects *suspects)
{
    arena_free(&suspects->arena);
    *suspects = (struct suspects){0};
}
