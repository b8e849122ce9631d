#include "output/report.h"

#include "base/text.h"
#include "quota/readable.h"

bool row_is_problem(const struct audit_quota *quota, const struct audit_row *row)
{
    return row->state != ROW_OK || row_is_over(row) || scopes_find_invalid(&quota->scopes);
}

static int use_of(const struct audit_row *row)
{
    return row_is_ban(row) && row_is_over(row) ? 9999 : row_percent(row);
}

/* Keys have different units, so drift is ranked by its share of the limit. */
static int rank_of(const struct audit_row *row, enum report_order order)
{
    if (order != ORDER_DRIFT) {
        return order == ORDER_USE ? use_of(row) : 0;
    }
    struct quantity drift = row_drift(row);
    drift.value *= drift.value < 0 ? -1 : 1;
    int share = drift.present && row->hard.value > 0 ? quantity_percent(drift, row->hard) : 9999;
    return (int)row->state * 10000 + (row->state >= ROW_CHANGING ? share : 0);
}

static bool is_above(const struct audit_row *row, int percent)
{
    struct quantity used = row->actual.present ? row->actual : row->stored;
    return use_of(row) >= 0 &&
           quantity_times(used, 100).value >= quantity_times(row->hard, percent).value;
}

static int compare_lines(const void *left_pointer, const void *right_pointer)
{
    const struct report_line *left = left_pointer;
    const struct report_line *right = right_pointer;
    if (left->rank != right->rank) {
        return left->rank > right->rank ? -1 : 1;
    }
    return (left->position > right->position) - (left->position < right->position);
}

static void add_quota(struct arena *arena, struct report *report, const char *context,
                      const struct audit_quota *quota)
{
    struct report_quota *shown = ARENA_NEW(arena, struct report_quota);
    *shown = (struct report_quota){.context = context, .quota = quota};
    LIST_EACH (row, quota->rows) {
        report->row_counts[row->state]++;
        report->over_count += row_is_over(row);
        if ((!report->problems_only || row_is_problem(quota, row)) &&
            (report->above < 0 || is_above(row, report->above))) {
            LIST_PUSH(arena, report->lines,
                      {shown, row, rank_of(row, report->order), report->lines.count});
        }
    }
    if (!quota->rows.count && !report->problems_only && report->above < 0) {
        LIST_PUSH(arena, report->quotas, shown);
    }
}

void report_build(struct arena *arena, struct report *report)
{
    LIST_EACH (cluster, report->clusters) {
        if (!cluster->audit) {
            report->failure_count++;
            continue;
        }
        report->namespace_count += cluster->audit->by_namespace.count;
        report->quota_count += cluster->audit->quotas.count;
        LIST_EACH (quota, cluster->audit->quotas) {
            add_quota(arena, report, cluster->context, *quota);
        }
    }
    if (report->order != ORDER_NAME) {
        LIST_SORT(report->lines, compare_lines);
    }
    LIST_EACH (line, report->lines) {
        if (!line->quota->rows.count) {
            LIST_PUSH(arena, report->quotas, line->quota);
        }
        LIST_PUSH(arena, line->quota->rows, line->row);
    }
}

static const char *state_words(struct arena *arena, const struct audit_row *row, const char *drift)
{
    if (row->state == ROW_INERT) {
        return "INERT";
    }
    if (row->state != ROW_DRIFT) {
        return row_state_name(row->state);
    }
    return !quantity_equal(row->hard, row->enforced) ? "DRIFT limit"
           : !row->stored.present                    ? "DRIFT missing"
           : drift                                   ? arena_printf(arena, "DRIFT %s", drift)
                                                     : "DRIFT";
}

struct row_words row_words(struct arena *arena, const struct audit_row *row)
{
    static const enum style STATE_STYLES[] = {[ROW_OK] = STYLE_GOOD,
                                              [ROW_INERT] = STYLE_WARNING,
                                              [ROW_UNCHECKED] = STYLE_WARNING,
                                              [ROW_CHANGING] = STYLE_WARNING,
                                              [ROW_DRIFT] = STYLE_BAD};
    const struct quantity values[] = {row->stored, row->actual, row->hard, row_drift(row)};
    const char *texts[COUNT_OF(values)];
    readable_row(arena, row->key, values, COUNT_OF(values), texts);
    struct row_words words = {texts[0], texts[1], texts[2], texts[3],
                              .state_style = STATE_STYLES[row->state]};
    if (values[3].value > 0) {
        bool rounded = *words.drift == '~';
        words.drift = arena_printf(arena, "%s+%s", rounded ? "~" : "", words.drift + rounded);
    }
    if (!row->actual.present && row->state != ROW_INERT) {
        words.actual = "?";
    }
    int percent = row_percent(row);
    words.use = row_is_ban(row) ? "ban" : percent < 0 ? NULL : arena_printf(arena, "%d%%", percent);
    words.use_style = row_is_over(row) || percent >= 100 ? STYLE_BAD
                      : percent >= 90                    ? STYLE_WARNING
                                                         : STYLE_PLAIN;
    words.state = state_words(arena, row, words.drift);
    return words;
}

const char *cause_paragraph(struct arena *arena, const struct cause *cause)
{
    return arena_printf(arena, "%s%s%s%s%s", cause->message, cause->effect ? " " : "",
                        text_or(cause->effect, ""), cause->remedy ? " " : "",
                        text_or(cause->remedy, ""));
}
