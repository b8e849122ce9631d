/* The lines above and below the panes: the header, notices and the footer. */
#include "base/moment.h"
#include "base/text.h"
#include "tui/actions.h"
#include "tui/views.h"

enum {
    MOST_NOTICE_LINES = 3,
    SHORTEST_PLACE = 16,
};

static struct span status_of(struct browser *browser)
{
    struct arena *arena = &browser->arena;
    const struct mirror_status *status = &browser->status;
    int64_t age = (steady_milliseconds() - status->stale_since) / 1000;
    switch (status->state) {
    case MIRROR_LOADING:
        return (struct span){status->objects
                                 ? arena_printf(arena, "loading %zu/%zu, %zu objects",
                                                status->lists_done, status->lists, status->objects)
                                 : "loading",
                             STYLE_WARNING};
    case MIRROR_LIVE:
        return (struct span){"live", STYLE_GOOD};
    case MIRROR_POLLING:
        return (struct span){"polling", STYLE_WARNING};
    case MIRROR_STALE:
        return (struct span){arena_printf(arena, "stale %s", duration_format(arena, age)),
                             STYLE_BAD};
    default:
        return (struct span){"from file", STYLE_PLAIN};
    }
}

static void add_count(struct arena *arena, struct line *line, enum style style, size_t count,
                      const char *what)
{
    if (count) {
        line_add(arena, line, style, arena_printf(arena, "  %zu %s", count, what));
    }
}

/* As many as fit, leaving out the least urgent. */
static struct line totals_of(struct browser *browser, size_t width)
{
    struct arena *arena = &browser->arena;
    size_t listed = 0, blocked = 0, drifting = 0;
    MAP_EACH (entry, &browser->standings) {
        const struct standing *standing = entry->value;
        if (view_lists(browser, standing)) {
            listed++;
            blocked += standing->blocked > 0;
            drifting += standing->drifting > 0;
        }
    }
    for (int kept = 3; kept > 0; kept--) {
        struct line line = {0};
        add_count(arena, &line, STYLE_PLAIN, kept > 2 ? listed : 0,
                  listed == 1 ? "namespace" : "namespaces");
        add_count(arena, &line, STYLE_BAD, kept > 1 ? blocked : 0, "blocked");
        add_count(arena, &line, STYLE_BAD, kept > 1 ? drifting : 0, "drift");
        line_add(arena, &line, STYLE_WARNING, browser->problems_only ? "  problems only" : "");
        if (line.width <= width) {
            return line;
        }
    }
    return (struct line){0};
}

void view_header(struct browser *browser)
{
    static const char NAME[] = " kubectl quota  ";
    struct arena *arena = &browser->arena;
    struct line *line = &browser->header;
    struct span status = status_of(browser);
    size_t room = width_less(browser->width, strlen(status.text) + 2);
    size_t place = text_width(text_printable(arena, browser->place));
    line->accented = true;
    line_add(arena, line, STYLE_STRONG, room >= 2 * sizeof NAME ? NAME : " ");
    room = width_less(room, line->width);
    struct line totals = totals_of(browser, width_less(room, width_at_most(place, SHORTEST_PLACE)));
    line_add_left(arena, line, STYLE_PLAIN, browser->place,
                  width_at_most(place, room - totals.width));
    LIST_EACH (span, totals.spans) {
        line_add(arena, line, span->style, span->text);
    }
    line_add_right(arena, line, status.style, status.text,
                   width_less(browser->width, line->width + 1));
}

void view_notices(struct browser *browser)
{
    struct arena *arena = &browser->arena;
    struct lines *lines = &browser->notices;
    size_t width = width_less(browser->width, 2);
    struct strings said = text_split(arena, buffer_text(&browser->notice), "\r\n");
    LIST_EACH (each, said) {
        lines_add_paragraph(arena, lines, STYLE_WARNING, *each, width);
    }
    if (lines->count > MOST_NOTICE_LINES) {
        lines->items += lines->count - MOST_NOTICE_LINES;
        lines->count = lines->capacity = MOST_NOTICE_LINES;
    }
    if (*browser->status.problem.message) {
        struct line line = {0};
        line_add(arena, &line, STYLE_BAD, "Retrying: ");
        line_add(arena, &line, STYLE_PLAIN, browser->status.problem.message);
        LIST_PUSH(arena, *lines, line);
    }
    lines->count = width_at_most(lines->count, browser->height / 4);
}

static void add_hint(struct arena *arena, struct line *line, const char *key, const char *hint)
{
    line_add(arena, line, STYLE_STRONG, arena_printf(arena, " %s", key));
    line_add(arena, line, STYLE_PLAIN, arena_printf(arena, " %s ", hint));
}

static size_t hint_width(const struct action *action)
{
    return strcspn(action->names, ",") + strlen(action->hint) + 3;
}

void view_footer(struct browser *browser)
{
    struct arena *arena = &browser->arena;
    struct line *line = &browser->footer;
    line->accented = true;
    if (browser->typing) {
        line_add(arena, line, STYLE_STRONG, " /");
        line_add(arena, line, STYLE_PLAIN, buffer_text(&browser_pane(browser)->filter));
        line_add(arena, line, STYLE_STRONG, "_   ");
        add_hint(arena, line, "enter", "keep");
        add_hint(arena, line, "esc", "clear");
        return;
    }
    size_t room = browser->width;
    for (const struct action *action = ACTIONS; action->run; action++) {
        room = width_less(room, action->always_hinted ? hint_width(action) : 0);
    }
    for (const struct action *action = ACTIONS; action->run; action++) {
        if (!action->hint || !action_applies(action, browser) ||
            (!action->always_hinted && line->width + hint_width(action) > room + 1)) {
            continue;
        }
        add_hint(arena, line, arena_strndup(arena, action->names, strcspn(action->names, ",")),
                 action->hint);
    }
}
