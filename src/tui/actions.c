#include "tui/actions.h"

#define NCURSES_NOMACROS
#include <curses.h>

#include "base/text.h"

#define CONTROL(letter) ((letter) - 'a' + 1)

enum {
    ESCAPE = 27,
    DELETE = 127,
    LONGEST_FILTER = 253,
};

static void up(struct browser *browser)
{
    pane_move(browser_pane(browser), -1);
}

static void down(struct browser *browser)
{
    pane_move(browser_pane(browser), 1);
}

static void page_up(struct browser *browser)
{
    pane_move(browser_pane(browser), -(long)pane_rows(browser_pane(browser)));
}

static void page_down(struct browser *browser)
{
    pane_move(browser_pane(browser), (long)pane_rows(browser_pane(browser)));
}

static void first(struct browser *browser)
{
    pane_move(browser_pane(browser), -(long)browser_pane(browser)->lines.count);
}

static void last(struct browser *browser)
{
    pane_move(browser_pane(browser), (long)browser_pane(browser)->lines.count);
}

static bool shows_panes(const struct browser *browser)
{
    return !browser->page;
}

static bool shows_list(const struct browser *browser)
{
    return !browser->page && !(browser->active == PANE_HOLDERS && browser->object.length);
}

static bool can_open(const struct browser *browser)
{
    return !browser->page && pane_current(&browser->panes[browser->active]);
}

static bool can_go_back(const struct browser *browser)
{
    return browser->page || browser->active != PANE_NAMESPACES ||
           browser->panes[PANE_NAMESPACES].filter.length;
}

static bool is_live(const struct browser *browser)
{
    return browser->status.state != MIRROR_FILES;
}

static void activate(struct browser *browser, enum pane_name name)
{
    for (enum pane_name before = PANE_NAMESPACES; before < name; before++) {
        pane_move(&browser->panes[before], 0); /* what was only suggested is now chosen */
    }
    browser->active = name;
}

static void open_holder(struct browser *browser, struct pane *pane)
{
    const char *id = pane_current(pane);
    if (!strchr(id, '/')) {
        /* This is the text above the holders. */
        for (size_t index = pane->cursor; index < pane->lines.count; index++) {
            if (strchr(text_or(pane->lines.items[index].id, ""), '/')) {
                pane_select(pane, pane->lines.items[index].id);
                return;
            }
        }
        return;
    }
    const char *kind = browser->row->resource ? browser->row->resource->kind : "";
    bool is_object = browser->owner.length || text_after(id, holder_id(&browser->arena, kind, ""));
    if (!browser->owner.length) {
        buffer_add(&browser->owner, id);
    }
    if (is_object) {
        buffer_add(&browser->object, id);
    }
    buffer_truncate(&pane->filter, 0);
    pane_start_over(pane);
}

static void open_selected(struct browser *browser)
{
    if (browser->active == PANE_HOLDERS) {
        open_holder(browser, browser_pane(browser));
    } else {
        activate(browser, browser->active + 1);
    }
}

static void close_holder(struct browser *browser, struct pane *pane)
{
    struct buffer *opened = browser->object.length ? &browser->object : &browser->owner;
    pane_select(pane, buffer_text(opened));
    if (text_equal(buffer_text(opened), buffer_text(&browser->owner))) {
        buffer_truncate(&browser->owner, 0);
    }
    buffer_truncate(opened, 0);
}

static void back(struct browser *browser)
{
    struct pane *pane = browser_pane(browser);
    if (browser->page) {
        browser->page = PAGE_NONE;
        pane_start_over(pane);
    } else if (pane->filter.length) {
        buffer_truncate(&pane->filter, 0);
    } else if (browser->active == PANE_HOLDERS && browser->owner.length) {
        close_holder(browser, pane);
    } else {
        browser_close_holders(browser);
        browser->active--;
    }
}

static void next_pane(struct browser *browser)
{
    activate(browser, (browser->active + 1) % PANE_PAGE);
}

static void previous_pane(struct browser *browser)
{
    activate(browser, (browser->active + PANE_PAGE - 1) % PANE_PAGE);
}

static void explain(struct browser *browser)
{
    browser->page = browser->page == PAGE_EXPLAIN ? PAGE_NONE : PAGE_EXPLAIN;
    pane_move(&browser->panes[PANE_NAMESPACES], 0);
    pane_start_over(&browser->panes[PANE_PAGE]);
}

static void help(struct browser *browser)
{
    browser->page = browser->page == PAGE_HELP ? PAGE_NONE : PAGE_HELP;
    pane_start_over(&browser->panes[PANE_PAGE]);
}

static void start_filter(struct browser *browser)
{
    browser->typing = true;
    buffer_truncate(&browser_pane(browser)->filter, 0);
}

static void sort(struct browser *browser)
{
    browser->ranking = (browser->ranking + 1) % RANKING_COUNT;
}

static void toggle_problems(struct browser *browser)
{
    browser->problems_only = !browser->problems_only;
}

static void reread(struct browser *browser)
{
    browser->reread = true;
}

static void quit(struct browser *browser)
{
    browser->quitting = true;
}

const struct action ACTIONS[] = {
    {{KEY_UP, 'k'}, "up, k", "Move up", .run = up},
    {{KEY_DOWN, 'j'}, "down, j", "Move down", .run = down},
    {{KEY_PPAGE, CONTROL('b')}, "page up, ctrl-b", "Move up a page", .run = page_up},
    {{KEY_NPAGE, CONTROL('f'), ' '}, "page down, space", "Move down a page", .run = page_down},
    {{KEY_HOME, 'g'}, "home, g", "Go to the first line", .run = first},
    {{KEY_END, 'G'}, "end, G", "Go to the last line", .run = last},
    {{'\r', '\n', KEY_ENTER, KEY_RIGHT, 'l'},
     "enter, right, l",
     "Open a namespace, a resource, an owner, a pod",
     open_selected,
     "open",
     .applies = can_open},
    {{ESCAPE, KEY_LEFT, 'h'},
     "esc, left, h",
     "Clear the filter, or go back",
     back,
     "back",
     .applies = can_go_back},
    {{'\t'}, "tab", "Go to the next pane", next_pane, .applies = shows_panes},
    {{KEY_BTAB}, "shift-tab", "Go to the pane before", previous_pane, .applies = shows_panes},
    {{'e'}, "e", "Explain what quota blocks in the namespace", explain, .hint = "explain"},
    {{'/'},
     "/",
     "Filter this pane as you type; enter keeps the filter",
     start_filter,
     "filter",
     .applies = shows_list},
    {{'s'}, "s", "Sort worst first, by use or by name", sort, "sort", .applies = shows_panes},
    {{'p'},
     "p",
     "Show problems only, or everything",
     toggle_problems,
     "problems",
     .applies = shows_panes},
    {{'r'}, "r", "Read everything from the server again", reread, "reread", .applies = is_live},
    {{'?', KEY_F(1)}, "?", "Show or close this help", help, "help", .always_hinted = true},
    {{'q'}, "q, ctrl-c", "Quit", quit, "quit", .always_hinted = true},
    {.run = NULL},
};

bool action_applies(const struct action *action, const struct browser *browser)
{
    return !action->applies || action->applies(browser);
}

/* False if the key is not for the filter. */
static bool edit_filter(struct browser *browser, int key)
{
    struct pane *pane = browser_pane(browser);
    struct buffer *filter = &pane->filter;
    if (key == '\r' || key == '\n' || key == KEY_ENTER) {
        browser->typing = false;
    } else if (key == ESCAPE || key == CONTROL('u')) {
        browser->typing = key != ESCAPE;
        buffer_truncate(filter, 0);
    } else if (key == KEY_BACKSPACE || key == DELETE || key == CONTROL('h')) {
        size_t length = width_less(filter->length, 1);
        while (length && (filter->bytes[length] & 0xc0) == 0x80) {
            length--; /* to the start of a UTF-8 sequence */
        }
        browser->typing = filter->length > 0;
        buffer_truncate(filter, length);
    } else if (key < ' ' || key >= KEY_MIN) {
        return false;
    } else if (filter->length < LONGEST_FILTER) {
        buffer_append(filter, &(unsigned char){(unsigned char)key}, 1);
        pane->cursor = 0; /* if the selected line goes, the first match is the best */
    }
    return true;
}

void actions_press(struct browser *browser, int key)
{
    if (!key || (browser->typing && edit_filter(browser, key))) {
        return;
    }
    for (const struct action *action = ACTIONS; action->run; action++) {
        for (size_t index = 0; index < COUNT_OF(action->keys); index++) {
            if (action->keys[index] == key && action_applies(action, browser)) {
                browser->typing &= key == KEY_UP || key == KEY_DOWN;
                action->run(browser);
                return;
            }
        }
    }
}

static void click(struct browser *browser, enum pane_name name, size_t row)
{
    struct pane *pane = &browser->panes[name];
    size_t index = pane->scroll + row - pane_first_row(pane);
    const char *id = row >= pane_first_row(pane) && index < pane->lines.count
                         ? pane->lines.items[index].id
                         : NULL;
    browser->typing = false;
    if (id && browser->active == name && index == pane->cursor) {
        open_selected(browser);
        return;
    }
    activate(browser, name);
    if (id) {
        pane_select(pane, id);
    }
}

void actions_point(struct browser *browser, size_t column, size_t row, long distance)
{
    for (enum pane_name name = PANE_NAMESPACES; name < PANE_COUNT; name++) {
        const struct area *area = &browser->panes[name].area;
        if (column < area->left || column >= area->left + area->width || row < area->top ||
            row >= area->top + area->height) {
            continue;
        }
        if (distance) {
            pane_move(&browser->panes[name], distance);
        } else if (name != PANE_PAGE) {
            click(browser, name, row);
        }
    }
}
