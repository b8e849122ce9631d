/* The two pages of text: what is blocked, and the help. */
#include "base/text.h"
#include "tui/actions.h"
#include "tui/views.h"

enum {
    TERM_WIDTH = 20,
};

static void add_section(struct arena *arena, struct pane *pane, const char *title)
{
    struct line line = {.accented = true};
    if (pane->lines.count) {
        lines_add_blank(arena, &pane->lines);
    }
    line_add(arena, &line, STYLE_STRONG, title);
    LIST_PUSH(arena, pane->lines, line);
}

/* Here a command has the whole width, and no frame beside it to get into a copy. */
static void add_drift(struct browser *browser, struct pane *pane)
{
    struct arena *arena = &browser->arena;
    LIST_EACH (quota, browser->standing->audit.quotas) {
        struct strings said = {0};
        LIST_EACH (row, (*quota)->rows) {
            if (row->state == ROW_DRIFT && !strings_contain(&said, row->cause->message)) {
                LIST_PUSH(arena, said, row->cause->message);
                add_section(arena, pane, arena_printf(arena, "Drift in %s", (*quota)->name));
                view_cause(arena, &pane->lines, row->cause, pane_width(pane));
            }
        }
    }
}

void view_explanation(struct browser *browser, struct pane *pane)
{
    struct arena *arena = &browser->arena;
    const struct standing *standing = browser->standing;
    size_t width = pane_width(pane);
    pane->title = "what quota blocks";
    if (!standing) {
        return;
    }
    pane->title = arena_printf(arena, "%s in %s", pane->title, standing->namespace);
    if (!standing->explanations) {
        lines_add_paragraph(arena, &pane->lines, STYLE_FAINT, standing->loading ? "Loading..." : "",
                            width);
        return;
    }
    lines_add_printed(arena, &pane->lines, standing->explanations, width);
    if (!standing->blockages.count) {
        lines_add_paragraph(arena, &pane->lines, standing->unseen.count ? STYLE_PLAIN : STYLE_GOOD,
                            standing->unseen.count ? "Quota blocks nothing that could be looked at."
                                                   : "Quota blocks nothing here.",
                            width);
    }
    LIST_EACH (reason, standing->unseen) {
        lines_add_paragraph(arena, &pane->lines, STYLE_WARNING,
                            arena_printf(arena, "Not looked at: %s.", *reason), width);
    }
    if (browser->page) {
        add_drift(browser, pane);
    }
}

static void add_entry(struct arena *arena, struct pane *pane, enum style style, const char *term,
                      const char *meaning)
{
    struct lines wrapped = {0};
    lines_add_paragraph(arena, &wrapped, STYLE_PLAIN, meaning,
                        width_less(pane_width(pane), TERM_WIDTH + 2));
    LIST_EACH (part, wrapped) {
        struct line line = {0};
        line_add(arena, &line, STYLE_PLAIN, "  ");
        line_add_left(arena, &line, style, part == wrapped.items ? term : "", TERM_WIDTH);
        LIST_EACH (span, part->spans) {
            line_add(arena, &line, span->style, span->text);
        }
        LIST_PUSH(arena, pane->lines, line);
    }
}

void view_help(struct browser *browser, struct pane *pane)
{
    static const struct {
        const char *marker;
        enum style style;
        const char *meaning;
    } MARKERS[] = {
        {"B, BLOCKED", STYLE_BAD, "Quota refuses pods or claims that a workload needs"},
        {"BLOCKS", STYLE_BAD, "This limit is in its way"},
        {"D, DRIFT", STYLE_BAD, "The stored usage is not the recount, and has stayed so"},
        {"!", STYLE_WARNING, "A key is over its limit, inert or unchecked"},
        {"INERT", STYLE_WARNING, "This key can never limit anything"},
        {"?, unchecked", STYLE_WARNING, "It could not be counted; the gauge is the stored usage"},
        {"~, changing", STYLE_FAINT, "They differ just now, as when a create is in flight"},
    };
    struct arena *arena = &browser->arena;
    pane->title = "help";
    add_section(arena, pane, "Keys");
    for (const struct action *action = ACTIONS; action->run; action++) {
        add_entry(arena, pane, STYLE_STRONG, action->names, action->help);
    }
    add_entry(arena, pane, STYLE_STRONG, "mouse",
              "Click to select, again to open; the wheel moves");
    add_section(arena, pane, "Markers");
    for (size_t index = 0; index < COUNT_OF(MARKERS); index++) {
        add_entry(arena, pane, MARKERS[index].style, MARKERS[index].marker, MARKERS[index].meaning);
    }
}
