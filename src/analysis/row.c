/* What can be read off one row of an audit. */
#include "analysis/audit.h"

const char *row_state_name(enum row_state state)
{
    static const char *const NAMES[] = {"ok", "inert", "unchecked", "changing", "drift"};
    return NAMES[state];
}

struct quantity row_drift(const struct audit_row *row)
{
    if (!row->stored.present || !row->actual.present || row->stored.too_large) {
        return (struct quantity){0};
    }
    return row->state == ROW_OK ? quantity_whole(0) : quantity_subtract(row->stored, row->actual);
}

static struct quantity best_known(const struct audit_row *row)
{
    return row->state == ROW_INERT ? (struct quantity){0}
           : row->actual.present   ? row->actual
                                   : row->stored;
}

int row_percent(const struct audit_row *row)
{
    struct quantity used = best_known(row);
    return used.present && row->hard.value > 0 ? quantity_percent(used, row->hard) : -1;
}

const char *row_why_uncounted(struct arena *arena, const struct audit_row *row)
{
    return row->gap ? arena_printf(arena, "Not counted: %s.",
                                   gap_describe(arena, row->gap, row->gap_resource))
                    : arena_printf(arena,
                                   "Not counted: %s adds up to more than " QUANTITY_LIMIT
                                   ", the most that we can hold exactly.",
                                   row->key);
}

bool row_is_over(const struct audit_row *row)
{
    return row->hard.present && best_known(row).value > row->hard.value;
}

bool row_is_ban(const struct audit_row *row)
{
    return row->hard.present && !row->hard.value && row->state != ROW_INERT;
}
