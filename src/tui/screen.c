#include "tui/screen.h"

#define NCURSES_NOMACROS
#include <curses.h>

#include "base/text.h"

enum ground {
    GROUND_PLAIN,
    GROUND_BAR, /* the header and the footer */
    GROUND_CURSOR,
    GROUND_COUNT,
};

enum {
    INK_ACCENT = STYLE_COUNT, /* the other inks are the styles */
    INK_COUNT,
    DEFAULT = -1,
};

struct brush {
    bool colour;
    enum ground ground;
};

static short pair_of(enum ground ground, int ink)
{
    return (short)(1 + ground * INK_COUNT + ink);
}

bool screen_prepare_colours(void)
{
    /* On the terminal's own background its own palette is used, which suits light and dark. */
    static const short BASIC[INK_COUNT] = {DEFAULT,      DEFAULT,   DEFAULT,   COLOR_GREEN,
                                           COLOR_YELLOW, COLOR_RED, COLOR_CYAN};
    static const short ON_DARK[INK_COUNT] = {254, 231, 248, 114, 221, 210, 117};
    static const short DARK_GROUNDS[GROUND_COUNT] = {DEFAULT, 236, 24};
    if (!has_colors() || start_color() == ERR || use_default_colors() == ERR) {
        return false;
    }
    for (int ink = 0; ink < INK_COUNT; ink++) {
        init_pair(pair_of(GROUND_PLAIN, ink), BASIC[ink], DEFAULT);
        for (enum ground ground = GROUND_BAR; ground < GROUND_COUNT; ground++) {
            if (COLORS >= 256) {
                init_pair(pair_of(ground, ink), ON_DARK[ink], DARK_GROUNDS[ground]);
            } else {
                init_pair(pair_of(ground, ink),
                          (short)(BASIC[ink] == DEFAULT ? COLOR_WHITE : BASIC[ink]), COLOR_BLUE);
            }
        }
    }
    return true;
}

static void dip(struct brush brush, int ink)
{
    bool bold = ink == STYLE_STRONG || ink == STYLE_BAD || ink == INK_ACCENT;
    attr_t attributes = bold ? A_BOLD : ink == STYLE_FAINT && !brush.ground ? A_DIM : A_NORMAL;
    if (brush.colour) {
        attributes |= COLOR_PAIR(pair_of(brush.ground, ink));
    } else if (brush.ground) {
        attributes |= A_REVERSE;
    }
    attrset((int)attributes);
}

static void fill(size_t row, size_t column, size_t width, const char *glyph)
{
    for (size_t index = 0; index < width; index++) {
        mvaddstr((int)row, (int)(column + index), glyph);
    }
}

/* A line that is too long ends in a mark that says so. */
static void draw_line(struct brush brush, size_t row, size_t column, size_t width,
                      const struct line *line)
{
    size_t left = line->width > width ? width_less(width, 1) : width;
    LIST_EACH (span, line->spans) {
        size_t length = text_fit(span->text, left);
        size_t columns = width_at_most(text_width(span->text), left);
        dip(brush, line->accented && span->style == STYLE_STRONG ? INK_ACCENT : (int)span->style);
        mvaddnstr((int)row, (int)column, span->text, (int)length);
        column += columns;
        left -= columns;
        if (span->text[length]) {
            fill(row, column, width ? 1 : 0, glyphs()->more);
            return;
        }
    }
}

static void draw_bar(struct brush brush, size_t row, size_t column, size_t width)
{
    dip(brush, STYLE_PLAIN);
    fill(row, column, width, " ");
}

/* Of the cursor among the lines that it stops on, or else of the last line in view. */
static const char *position_of(struct arena *arena, const struct pane *pane)
{
    size_t place = 0;
    size_t stops = 0;
    for (size_t index = 0; index < pane->lines.count; index++) {
        stops += pane->lines.items[index].id != NULL;
        place = index == pane->cursor ? stops : place;
    }
    return arena_printf(arena, " %zu/%zu ", stops ? place : pane->scroll + pane_rows(pane),
                        stops ? stops : pane->lines.count);
}

static void draw_title(struct arena *arena, struct brush brush, const struct pane *pane,
                       bool active)
{
    const struct area *area = &pane->area;
    struct line title = {.accented = active};
    struct line position = {0};
    if (pane->lines.count > pane_rows(pane)) {
        line_add(arena, &position, STYLE_FAINT, position_of(arena, pane));
    }
    size_t room = width_less(area->width, 1 + position.width);
    const char *filter =
        pane->filter.length ? arena_printf(arena, " /%s ", buffer_text(&pane->filter)) : " ";
    bool both = text_width(pane->title) + text_width(filter) < room || !pane->filter.length;
    line_add(arena, &title, STYLE_STRONG, both ? arena_printf(arena, " %s", pane->title) : "");
    line_add(arena, &title, STYLE_WARNING, filter);
    dip(brush, STYLE_FAINT);
    fill(area->top, area->left, area->width, glyphs()->across);
    draw_line(brush, area->top, area->left + 1, room, &title);
    if (room) {
        draw_line(brush, area->top, area->left + 1 + room, position.width, &position);
    }
}

static void draw_divider(struct brush brush, const struct area *area, bool branches)
{
    dip(brush, STYLE_FAINT);
    for (size_t row = area->top; row < area->top + area->height; row++) {
        fill(row, area->left - 1, 1,
             row > area->top ? glyphs()->down
             : branches      ? glyphs()->branch
                             : glyphs()->top);
    }
}

static void draw_pane(struct browser *browser, struct brush brush, enum pane_name name)
{
    const struct pane *pane = &browser->panes[name];
    const struct area *area = &pane->area;
    bool active = pane == browser_pane(browser);
    if (area->left) {
        draw_divider(brush, area, name == PANE_HOLDERS);
    }
    draw_title(&browser->arena, brush, pane, active);
    if (area->height > 1) {
        draw_line(brush, area->top + 1, area->left + 1, pane_width(pane), &pane->heading);
    }
    size_t end = width_at_most(pane->lines.count, pane->scroll + pane_rows(pane));
    for (size_t index = pane->scroll; index < end; index++) {
        size_t row = pane_first_row(pane) + index - pane->scroll;
        bool selected =
            index == pane->cursor && pane_current(pane) && (active || name != PANE_HOLDERS);
        struct brush own = {brush.colour, selected && active ? GROUND_CURSOR : GROUND_PLAIN};
        if (selected) {
            draw_bar(own, row, area->left, area->width);
            dip(own, INK_ACCENT);
            fill(row, area->left, 1, glyphs()->cursor);
        }
        draw_line(own, row, area->left + 1, width_less(area->width, 1), &pane->lines.items[index]);
    }
}

void screen_draw(struct browser *browser, bool colour)
{
    struct brush plain = {colour, GROUND_PLAIN};
    struct brush bar = {colour, GROUND_BAR};
    size_t bottom = width_less(browser->height, 1);
    erase();
    for (enum pane_name name = PANE_NAMESPACES; name < PANE_COUNT; name++) {
        if (browser->panes[name].area.height) {
            draw_pane(browser, plain, name);
        }
    }
    size_t row = bottom - browser->notices.count;
    LIST_EACH (notice, browser->notices) {
        draw_line(plain, row++, 1, width_less(browser->width, 1), notice);
    }
    draw_bar(bar, bottom, 0, browser->width);
    draw_line(bar, bottom, 0, browser->width + 1, &browser->footer);
    draw_bar(bar, 0, 0, browser->width);
    draw_line(bar, 0, 0, browser->width, &browser->header);
    refresh();
}
