/* The quotas of the selected namespace, a line for each key. */
#include "base/text.h"
#include "output/report.h"
#include "tui/views.h"

enum {
    ROOMY_FROM = 80, /* columns: the stored value is shown, and the state beside the use */
    USE_WIDTH = 5,
    NARROWEST_GAUGE = 7,
    WIDEST_GAUGE = 41,
    MOST_BLOCKAGES = 2,
    URGENCY_OF_DRIFT = 10000, /* above any percentage */
    URGENCY_OF_BLOCKING,
};

struct entry {
    const struct audit_quota *quota;
    const struct audit_row *row;
    const char *id, *key;
    struct row_words words;
    int urgency;
};

struct entries {
    LIST_OF(struct entry);
};

struct columns {
    size_t key, stored, actual, hard, gauge, use, state; /* widths; 0 leaves one out */
};

static struct entry entry_of(struct browser *browser, const struct audit_quota *quota,
                             const struct audit_row *row, bool roomy)
{
    struct arena *arena = &browser->arena;
    const char *key = printer_key(&(struct printer){.terminal = true, .arena = arena}, row->key);
    struct entry entry = {quota,
                          row,
                          row_id(arena, quota, row),
                          arena_printf(arena, " %s", key),
                          row_words(arena, row),
                          row_percent(row)};
    struct row_words *words = &entry.words;
    /* Without room for both, the state takes the place of the use where there is one to tell. */
    const char *use = roomy ? "" : arena_printf(arena, "%4s ", text_or(words->use, "-"));
    if (row->state == ROW_DRIFT) {
        entry.urgency = URGENCY_OF_DRIFT;
    } else if (standing_is_blocked_by(browser->standing, entry.id)) {
        words->state = arena_printf(arena, "%sBLOCKS", use);
        words->state_style = STYLE_BAD;
        entry.urgency = URGENCY_OF_BLOCKING;
    } else if (standing_awaits(browser->standing, row)) {
        words->state = "loading";
        words->state_style = STYLE_FAINT;
    } else if (!roomy && (row->state == ROW_OK || row->state == ROW_CHANGING)) {
        words->state = arena_printf(arena, "%.*s%s", (int)strlen(use) - 1, use,
                                    row->state == ROW_CHANGING ? "~" : " ");
        words->state_style = words->use_style;
    } else if (row->state == ROW_CHANGING) {
        words->state_style = STYLE_FAINT;
    }
    return entry;
}

static struct entries choose_entries(struct browser *browser, const struct pane *pane, bool roomy)
{
    const struct standing *standing = browser->standing;
    struct entries entries = {0};
    LIST_EACH (quota, standing->audit.quotas) {
        LIST_EACH (row, (*quota)->rows) {
            struct entry entry = entry_of(browser, *quota, row, roomy);
            if (pane_admits(pane, entry.id) &&
                (!browser->problems_only || standing_faults(standing, *quota, row) ||
                 standing_is_blocked_by(standing, entry.id))) {
                LIST_PUSH(&browser->arena, entries, entry);
            }
        }
    }
    return entries;
}

static struct columns fit_columns(const struct entries *entries, size_t width, bool roomy)
{
    size_t gap = roomy ? 3 : 1;
    struct columns columns = {.key = roomy ? 28 : 16, .state = roomy ? 14 : 5};
    column_widen(&columns.stored, "STORED", gap);
    column_widen(&columns.actual, "ACTUAL", gap);
    column_widen(&columns.hard, "HARD", gap + 1);
    LIST_EACH (entry, *entries) {
        column_widen(&columns.key, entry->key, 0);
        column_widen(&columns.stored, entry->words.stored, gap);
        column_widen(&columns.actual, entry->words.actual, gap);
        column_widen(&columns.hard, entry->words.hard, gap);
        column_widen(&columns.state, entry->words.state, roomy ? 2 : 1);
    }
    columns.stored = roomy ? columns.stored : 0;
    columns.use = roomy ? USE_WIDTH : 0;
    size_t room = width_less(width, columns.stored + columns.actual + columns.hard + columns.use +
                                        columns.state);
    size_t least_gauge = room >= 3 * (size_t)NARROWEST_GAUGE ? NARROWEST_GAUGE : 0;
    columns.key = width_at_most(columns.key, room - least_gauge);
    columns.gauge = least_gauge ? width_at_most(room - columns.key, WIDEST_GAUGE) : 0;
    return columns;
}

static struct line table_line(struct arena *arena, const struct columns *columns, const char *key,
                              const struct row_words *words, int percent, enum style style)
{
    struct line line = {0};
    line_add_left(arena, &line, style, key, columns->key);
    if (columns->stored) {
        line_add_right(arena, &line, style, words->stored, columns->stored);
    }
    line_add_right(arena, &line, style, words->actual, columns->actual);
    line_add_right(arena, &line, style, words->hard, columns->hard);
    line_add_gauge(arena, &line, words->use_style, percent, columns->gauge);
    if (columns->use) {
        line_add_right(arena, &line, words->use_style, words->use, columns->use);
    }
    line_add(arena, &line, words->state_style,
             arena_printf(arena, "%s%s", columns->use ? "  " : " ", words->state));
    return line;
}

static void add_quota_line(struct arena *arena, struct pane *pane, const struct audit_quota *quota)
{
    struct line line = {.accented = true};
    const char *scopes = scopes_describe(arena, &quota->scopes);
    line_add(arena, &line, STYLE_STRONG, quota->name);
    if (scopes || !quota->rows.count) {
        line_add(arena, &line, STYLE_FAINT,
                 quota->rows.count ? arena_printf(arena, "  only %s", scopes) : "  has no limits");
    }
    LIST_PUSH(arena, pane->lines, line);
}

static void add_blockages(struct browser *browser, struct pane *pane)
{
    struct arena *arena = &browser->arena;
    const struct standing *standing = browser->standing;
    size_t shown = 0;
    LIST_EACH (blockage, standing->blockages) {
        if (blockage->verdict != VERDICT_REFUSED || shown++ >= MOST_BLOCKAGES) {
            continue;
        }
        struct line line = {0};
        bool more = shown == MOST_BLOCKAGES && standing->blocked > MOST_BLOCKAGES;
        line_add(arena, &line, STYLE_BAD,
                 more ? arena_printf(arena, "%zu more are blocked.", standing->blocked - shown + 1)
                      : blockage->summary);
        LIST_PUSH(arena, pane->lines, line);
    }
}

static void add_entries(struct browser *browser, struct pane *pane, const struct entries *entries,
                        bool roomy)
{
    struct arena *arena = &browser->arena;
    struct columns columns = fit_columns(entries, pane_width(pane), roomy);
    const struct row_words headings = {"STORED",    "ACTUAL",   "HARD",
                                       NULL,        "USE",      roomy ? "STATE" : " USE",
                                       STYLE_FAINT, STYLE_FAINT};
    const struct entry *worst = entries->items;
    LIST_EACH (entry, *entries) {
        worst = entry->urgency > worst->urgency ? entry : worst;
    }
    pane->heading = table_line(arena, &columns, "RESOURCE", &headings, -1, STYLE_FAINT);
    LIST_EACH (entry, *entries) {
        if (entry == entries->items || entry[-1].quota != entry->quota) {
            add_quota_line(arena, pane, entry->quota);
        }
        struct line line = table_line(arena, &columns, entry->key, &entry->words,
                                      row_percent(entry->row), STYLE_PLAIN);
        line.id = entry->id;
        line.preferred = entry == worst;
        LIST_PUSH(arena, pane->lines, line);
    }
}

void view_quotas(struct browser *browser, struct pane *pane)
{
    struct arena *arena = &browser->arena;
    const struct standing *standing = browser->standing;
    pane->title = text_or(browser->focus.namespace, "quotas");
    if (!standing) {
        return;
    }
    bool roomy = pane_width(pane) >= ROOMY_FROM;
    struct entries entries = choose_entries(browser, pane, roomy);
    add_blockages(browser, pane);
    if (entries.count) {
        add_entries(browser, pane, &entries, roomy);
    }
    LIST_EACH (quota, standing->audit.quotas) {
        if (!(*quota)->rows.count && !browser->problems_only && pane_admits(pane, (*quota)->name)) {
            add_quota_line(arena, pane, *quota);
        }
    }
    if (!pane->lines.count) {
        lines_add_paragraph(arena, &pane->lines, STYLE_FAINT,
                            !standing->audit.quotas.count ? "No quotas in this namespace."
                            : pane->filter.length         ? "No resource matches."
                                                          : "No problems.",
                            pane_width(pane));
    }
}
