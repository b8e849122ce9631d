/* The selected row in detail: what is wrong with it, and who holds it, by owner, by object and by
 * container. */
#include "base/text.h"
#include "output/report.h"
#include "quota/readable.h"
#include "tui/views.h"

enum {
    SHARE_WIDTH = 6,
    GAUGE_WIDTH = 11,
    NARROWEST_NAME = 20,
};

struct entry {
    const struct holder *holder;
    const char *id, *label, *count, *note;
    enum style note_style;
};

struct entries {
    LIST_OF(struct entry);
};

void view_cause(struct arena *arena, struct lines *lines, const struct cause *cause, size_t width)
{
    lines_add_paragraph(arena, lines, STYLE_PLAIN, cause_paragraph(arena, cause),
                        width_at_most(width, WIDEST_SENTENCE));
    LIST_EACH (command, cause->commands) {
        lines_add_command(arena, lines, *command, width);
    }
}

static void say(struct browser *browser, struct pane *pane, enum style style, const char *text)
{
    lines_add_paragraph(&browser->arena, &pane->lines, style, text,
                        width_at_most(pane_width(pane), WIDEST_SENTENCE));
}

static void add_diagnosis(struct browser *browser, struct pane *pane)
{
    struct arena *arena = &browser->arena;
    const struct audit_row *row = browser->row;
    struct row_words words = row_words(arena, row);
    if (row->state == ROW_DRIFT) {
        say(browser, pane, STYLE_BAD,
            arena_printf(arena, "Stored %s, actual %s: %s", text_or(words.stored, "nothing"),
                         text_or(words.actual, "?"), words.state));
    }
    /* A create in flight is over before its cause could be read. */
    if (row->cause && row->state != ROW_CHANGING) {
        view_cause(arena, &pane->lines, row->cause, pane_width(pane));
    }
    LIST_EACH (note, browser->quota->notes) {
        say(browser, pane, STYLE_WARNING, *note);
    }
    const char *scopes = scopes_describe(arena, &browser->quota->scopes);
    if (scopes) {
        say(browser, pane, STYLE_FAINT, arena_printf(arena, "Counts only %s.", scopes));
    }
    /* The cursor stops on these too, so that a long text can be scrolled through. */
    LIST_EACH (line, pane->lines) {
        line->id = arena_printf(arena, "%td", line - pane->lines.items);
    }
}

static struct entry entry_of(struct browser *browser, const struct holder *holder)
{
    struct arena *arena = &browser->arena;
    struct entry entry = {holder,
                          holder_id(arena, holder->kind, holder->name),
                          holder_label(arena, holder),
                          arena_printf(arena, "%zu", holder->objects),
                          text_or(holder_idleness(arena, holder), ""),
                          STYLE_GOOD};
    LIST_EACH (blockage, browser->standing->blockages) {
        if (blockage->verdict == VERDICT_REFUSED && text_equal(blockage->id, entry.id)) {
            entry.note_style = STYLE_BAD;
            entry.note = blockage->have < blockage->wanted
                             ? arena_printf(arena, "BLOCKED %lld/%lld", (long long)blockage->have,
                                            (long long)blockage->wanted)
                             : "BLOCKED";
        }
    }
    return entry;
}

static int compare_labels(const void *left, const void *right)
{
    return strcmp(((const struct entry *)left)->label, ((const struct entry *)right)->label);
}

static struct entries choose_entries(struct browser *browser, const struct pane *pane,
                                     const struct holding *holding)
{
    struct arena *arena = &browser->arena;
    struct entries entries = {0};
    LIST_EACH (each, holding->holders) {
        const struct holder *holder = *each;
        if (holder->owner_kind &&
            !text_equal(holder_id(arena, holder->owner_kind, holder->owner_name),
                        buffer_text(&browser->owner))) {
            continue;
        }
        struct entry entry = entry_of(browser, holder);
        if (pane_admits(pane, entry.label)) {
            LIST_PUSH(arena, entries, entry);
        }
    }
    if (browser->ranking == RANK_NAME) {
        LIST_SORT(entries, compare_labels);
    }
    return entries;
}

/* Above the first line of a pane, headings stay in view. */
static void add_heading(struct arena *arena, struct pane *pane, struct line heading)
{
    if (pane->lines.count) {
        lines_add_blank(arena, &pane->lines);
        LIST_PUSH(arena, pane->lines, heading);
    } else {
        pane->heading = heading;
    }
}

static void add_table(struct browser *browser, struct pane *pane, const struct entries *entries)
{
    struct arena *arena = &browser->arena;
    struct quantity *amounts = ARENA_ARRAY(arena, struct quantity, entries->count);
    const char **texts = ARENA_ARRAY(arena, const char *, entries->count);
    for (size_t index = 0; index < entries->count; index++) {
        amounts[index] = entries->items[index].holder->amount;
    }
    readable_row(arena, browser->row->key, amounts, entries->count, texts);
    size_t name = NARROWEST_NAME, count = sizeof "COUNT", amount = sizeof " AMOUNT", note = 0;
    LIST_EACH (entry, *entries) {
        column_widen(&name, entry->label, 0);
        column_widen(&amount, texts[entry - entries->items], 2);
        column_widen(&note, entry->note, *entry->note ? 2 : 0);
    }
    size_t room = width_less(pane_width(pane), count + amount + SHARE_WIDTH);
    name = width_at_most(name, room - width_at_most(note, room / 2));
    size_t gauge = room >= name + note + GAUGE_WIDTH ? GAUGE_WIDTH : 0;

    struct line heading = {0};
    line_add_left(arena, &heading, STYLE_FAINT, "HOLDER", name);
    line_add_right(arena, &heading, STYLE_FAINT, "COUNT", count);
    line_add_right(arena, &heading, STYLE_FAINT, "AMOUNT", amount);
    line_add_right(arena, &heading, STYLE_FAINT, "SHARE", gauge + SHARE_WIDTH);
    add_heading(arena, pane, heading);
    LIST_EACH (entry, *entries) {
        struct line line = {.id = entry->id, .preferred = !browser->row->cause};
        int share = quantity_percent(entry->holder->amount, browser->row->actual);
        line_add_left(arena, &line, STYLE_PLAIN, entry->label, name);
        line_add_right(arena, &line, STYLE_PLAIN, entry->count, count);
        line_add_right(arena, &line, STYLE_PLAIN, texts[entry - entries->items], amount);
        line_add_gauge(arena, &line, STYLE_PLAIN, share, gauge);
        line_add_right(arena, &line, STYLE_PLAIN, arena_printf(arena, "%d%%", share), SHARE_WIDTH);
        line_add(arena, &line, entry->note_style,
                 *entry->note ? arena_printf(arena, "  %s", entry->note) : "");
        LIST_PUSH(arena, pane->lines, line);
    }
}

static void add_holders(struct browser *browser, struct pane *pane, const struct holding *holding)
{
    if (!browser->row->actual.present) {
        return;
    }
    struct entries entries = choose_entries(browser, pane, holding);
    if (entries.count && browser->row->actual.value > 0) {
        add_table(browser, pane, &entries);
    } else {
        say(browser, pane, STYLE_FAINT,
            pane->filter.length     ? "No holder matches."
            : browser->owner.length ? "It holds none of this any more."
                                    : "Nothing holds any of it.");
    }
}

static void add_containers(struct browser *browser, struct pane *pane)
{
    struct arena *arena = &browser->arena;
    const struct standing *standing = browser->standing;
    size_t name = NARROWEST_NAME;
    LIST_EACH (container, standing->containers) {
        column_widen(&name, container->name, 0);
    }
    name = width_at_most(name, width_less(pane_width(pane), 20));
    struct line heading = {0};
    line_add_left(arena, &heading, STYLE_FAINT, "CONTAINER", name);
    line_add(arena, &heading, STYLE_FAINT, "  ROLE       AMOUNT");
    add_heading(arena, pane, heading);
    LIST_EACH (container, standing->containers) {
        struct line line = {0};
        struct quantity amount = container->amount;
        line_add_left(arena, &line, STYLE_PLAIN, container->name, name);
        line_add(arena, &line, STYLE_PLAIN, arena_printf(arena, "  %-7s", container->role));
        line_add_right(arena, &line, STYLE_PLAIN,
                       amount.present ? readable(arena, browser->row->key, amount) : NULL, 10);
        LIST_PUSH(arena, pane->lines, line);
    }
    lines_add_blank(arena, &pane->lines);
}

static void add_charge(struct browser *browser, struct pane *pane)
{
    struct arena *arena = &browser->arena;
    const struct standing *standing = browser->standing;
    LIST_EACH (each, standing->by_object.holders) {
        struct entry entry = entry_of(browser, *each);
        if (!text_equal(entry.id, buffer_text(&browser->object))) {
            continue;
        }
        if (standing->containers.count) {
            add_containers(browser, pane);
        }
        say(browser, pane, STYLE_STRONG,
            arena_printf(
                arena, "Charged %s%s%s", readable(arena, browser->row->key, (*each)->amount),
                standing->origin.count ? " = " : "", strings_join(arena, &standing->origin, "; ")));
        say(browser, pane, entry.note_style, entry.note);
        return;
    }
    say(browser, pane, STYLE_FAINT, "It holds none of this any more.");
}

static const char *title_of(struct browser *browser)
{
    struct arena *arena = &browser->arena;
    const char *id = text_or(buffer_text(&browser->object), buffer_text(&browser->owner));
    const char *slash = strchr(id, '/');
    const char *key =
        printer_key(&(struct printer){.terminal = true, .arena = arena}, browser->row->key);
    if (!slash) {
        return arena_printf(arena, "%s%s", browser->row->actual.present ? "who holds " : "", key);
    }
    const char *kind = arena_strndup(arena, id, (size_t)(slash - id));
    return arena_printf(arena, "%s %s %s", key, glyphs()->step,
                        resource_label(arena, kind, slash + 1));
}

void view_holders(struct browser *browser, struct pane *pane)
{
    const struct standing *standing = browser->standing;
    pane->title = browser->row ? title_of(browser) : "holders";
    if (!browser->row) {
        return;
    }
    if (standing_awaits(standing, browser->row)) {
        say(browser, pane, STYLE_FAINT, "Loading...");
    } else if (!browser->owner.length) {
        add_diagnosis(browser, pane);
        LIST_EACH (holding, standing->by_owner) {
            if (holding->row == browser->row) {
                add_holders(browser, pane, holding);
            }
        }
    } else if (!browser->object.length) {
        if (standing->by_object.row == browser->row) {
            add_holders(browser, pane, &standing->by_object);
        }
    } else if (browser_is_answered(browser)) {
        add_charge(browser, pane);
    }
}
