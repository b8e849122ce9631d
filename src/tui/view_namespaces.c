/* The list of namespaces. */
#include "base/text.h"
#include "output/report.h"
#include "tui/views.h"

enum {
    MARKERS_WIDTH = 4,
    USE_WIDTH = 5,
    GAUGE_FROM = 36,
    GAUGE_WIDTH = 11,
};

struct entry {
    const struct standing *standing;
    int rank; /* higher comes first */
};

bool view_lists(const struct browser *browser, const struct standing *standing)
{
    return standing->audit.quotas.count || text_equal(standing->namespace, browser->home);
}

static int rank_of(const struct standing *standing, enum ranking ranking)
{
    int use = standing->fullest ? row_percent(standing->fullest) + 1 : 0;
    int trouble = 4 * !!standing->blocked + 2 * !!standing->drifting + !!standing->flawed;
    return ranking == RANK_NAME ? 0 : ranking == RANK_USE ? use : trouble * 100000 + use;
}

static int compare_entries(const void *left_pointer, const void *right_pointer)
{
    const struct entry *left = left_pointer;
    const struct entry *right = right_pointer;
    return left->rank != right->rank
               ? right->rank - left->rank
               : strcmp(left->standing->namespace, right->standing->namespace);
}

static struct line namespace_line(struct arena *arena, const struct standing *standing,
                                  size_t name_width, size_t gauge_width)
{
    struct line line = {.id = standing->namespace};
    const struct audit_row *fullest = standing->fullest;
    struct row_words words = fullest ? row_words(arena, fullest) : (struct row_words){0};
    line_add_left(arena, &line, STYLE_PLAIN, standing->namespace, name_width);
    line_add(arena, &line, STYLE_BAD, standing->blocked ? " B" : "  ");
    line_add(arena, &line, STYLE_BAD, standing->drifting ? "D" : " ");
    line_add(arena, &line, STYLE_WARNING, standing->flawed ? "!" : " ");
    line_add_gauge(arena, &line, words.use_style, fullest ? row_percent(fullest) : -1, gauge_width);
    line_add_right(arena, &line, standing->loading ? STYLE_FAINT : words.use_style, words.use,
                   USE_WIDTH);
    return line;
}

static const char *remark(const struct browser *browser, const struct pane *pane)
{
    if (browser->status.reach == REACH_REFUSED) {
        return "You may not list the quotas of other namespaces.";
    }
    if (browser->status.reach == REACH_HOME && !browser->widen) {
        return "Esc shows the others.";
    }
    if (browser->status.reach == REACH_HOME || browser->status.state == MIRROR_LOADING) {
        return pane->lines.count > 1 ? NULL : "Loading...";
    }
    return pane->lines.count        ? NULL
           : pane->filter.length    ? "None matches."
           : browser->problems_only ? "No problems."
                                    : "None has a quota.";
}

void view_namespaces(struct browser *browser, struct pane *pane)
{
    static const char *const TITLES[] = {
        [RANK_WORST] = "worst first", [RANK_USE] = "by use", [RANK_NAME] = "by name"};
    struct arena *arena = &browser->arena;
    struct {
        LIST_OF(struct entry);
    } entries = {0};
    MAP_EACH (each, &browser->standings) {
        const struct standing *standing = each->value;
        /* Whoever is inside a namespace is not thrown out when its problems end. */
        bool inside = browser->active != PANE_NAMESPACES &&
                      text_equal(standing->namespace, buffer_text(&pane->selected));
        bool troubled = standing->blocked || standing->drifting || standing->flawed;
        if (inside || (view_lists(browser, standing) && pane_admits(pane, standing->namespace) &&
                       (troubled || !browser->problems_only))) {
            LIST_PUSH(arena, entries, {standing, rank_of(standing, browser->ranking)});
        }
    }
    LIST_SORT(entries, compare_entries);

    size_t width = pane_width(pane);
    size_t gauge_width = width >= GAUGE_FROM ? GAUGE_WIDTH : 0;
    size_t name_width = width_less(width, MARKERS_WIDTH + gauge_width + USE_WIDTH);
    pane->title = TITLES[browser->ranking];
    line_add_left(arena, &pane->heading, STYLE_FAINT, "NAMESPACE", width_less(width, USE_WIDTH));
    line_add_right(arena, &pane->heading, STYLE_FAINT, "USE", USE_WIDTH);
    LIST_EACH (entry, entries) {
        LIST_PUSH(arena, pane->lines,
                  namespace_line(arena, entry->standing, name_width, gauge_width));
    }
    if (!entries.count && browser->home && !browser->standings.count) {
        struct line line = {.id = browser->home};
        line_add_left(arena, &line, STYLE_PLAIN, browser->home, name_width);
        LIST_PUSH(arena, pane->lines, line);
    }
    const char *text = remark(browser, pane);
    if (text && pane->lines.count) {
        lines_add_blank(arena, &pane->lines);
    }
    lines_add_paragraph(arena, &pane->lines, STYLE_FAINT, text_or(text, ""), width);
}
