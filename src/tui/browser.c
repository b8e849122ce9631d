#include "tui/browser.h"

#include "base/text.h"
#include "tui/views.h"

enum {
    TWO_COLUMNS_FROM = 64, /* narrower than this, the namespaces take turns with the rest */
    SIDE_PAGE_FROM = 150,  /* columns right of the namespaces */
    SIDE_PAGE_WIDTH = 82,
    NARROWEST_LIST = 22,
    WIDEST_LIST = 44,
};

struct pane *browser_pane(struct browser *browser)
{
    return &browser->panes[browser->page ? PANE_PAGE : browser->active];
}

bool browser_is_answered(const struct browser *browser)
{
    return !browser->standing || focus_equal(&browser->standing->focus, &browser->focus);
}

void browser_close_holders(struct browser *browser)
{
    buffer_truncate(&browser->owner, 0);
    buffer_truncate(&browser->object, 0);
    buffer_truncate(&browser->panes[PANE_HOLDERS].filter, 0);
    pane_start_over(&browser->panes[PANE_HOLDERS]);
}

static bool is_loading(const struct browser *browser)
{
    return browser->status.state == MIRROR_LOADING;
}

/* Gives the area that is left. */
static struct area compose_namespaces(struct browser *browser, struct area body)
{
    struct pane *pane = &browser->panes[PANE_NAMESPACES];
    struct area rest = pane->area = body;
    if (body.width >= TWO_COLUMNS_FROM) {
        size_t share = width_at_most(body.width / 4, WIDEST_LIST);
        pane->area.width = share > NARROWEST_LIST ? share : NARROWEST_LIST;
        rest.left = pane->area.width + 1;
        rest.width -= rest.left;
    }
    view_namespaces(browser, pane);
    if (browser->home && !pane->selected.length) {
        pane_select(pane, browser->home);
    }
    pane_settle(pane, !is_loading(browser));
    browser->focus.namespace = pane_current(pane);
    browser->standing = map_get(&browser->standings, text_or(pane_current(pane), ""));
    return rest;
}

static void find_row(struct browser *browser, const char *id)
{
    browser->quota = NULL;
    browser->row = NULL;
    if (!browser->standing) {
        return;
    }
    LIST_EACH (quota, browser->standing->audit.quotas) {
        LIST_EACH (row, (*quota)->rows) {
            if (text_equal(row_id(&browser->arena, *quota, row), id)) {
                browser->quota = *quota;
                browser->row = row;
            }
        }
    }
}

/* Gives the area that is left. */
static struct area compose_quotas(struct browser *browser, struct area area)
{
    struct pane *pane = &browser->panes[PANE_QUOTAS];
    const char *prefix =
        arena_printf(&browser->arena, "%s ", text_or(browser->focus.namespace, ""));
    if (!text_after(buffer_text(&browser->subject), prefix)) {
        pane_start_over(pane);
        pane_start_over(&browser->panes[PANE_PAGE]);
    }
    pane->area = area;
    view_quotas(browser, pane);
    size_t wanted =
        pane->lines.count + 2 > area.height / 3 ? pane->lines.count + 2 : area.height / 3;
    pane->area.height = width_at_most(wanted, (area.height * 11 + 19) / 20);
    pane_settle(pane, browser->active != PANE_NAMESPACES && !is_loading(browser));
    find_row(browser, pane_current(pane));

    const char *subject =
        arena_printf(&browser->arena, "%s%s", prefix, text_or(pane_current(pane), ""));
    if (!text_equal(buffer_text(&browser->subject), subject)) {
        browser_close_holders(browser);
        buffer_truncate(&browser->subject, 0);
        buffer_add(&browser->subject, subject);
    }
    browser->focus.row = browser->owner.length ? pane_current(pane) : NULL;
    browser->focus.object = text_or(buffer_text(&browser->object), NULL);
    area.top += pane->area.height;
    area.height -= pane->area.height;
    return area;
}

static void compose_details(struct browser *browser, struct area area, struct area body)
{
    struct pane *holders = &browser->panes[PANE_HOLDERS];
    struct pane *page = &browser->panes[PANE_PAGE];
    bool beside = !browser->page && area.width >= SIDE_PAGE_FROM;
    holders->area = area;
    page->area = body;
    if (beside) {
        holders->area.width -= SIDE_PAGE_WIDTH + 1;
        page->area = (struct area){area.left + holders->area.width + 1, area.top, SIDE_PAGE_WIDTH,
                                   area.height};
    }
    browser->focus.width = width_at_most(pane_width(page), WIDEST_SENTENCE);
    view_holders(browser, holders);
    if (browser_is_answered(browser) || holders->lines.count) {
        pane_settle(holders, browser->active == PANE_HOLDERS);
    }
    if (beside || browser->page) {
        (browser->page == PAGE_HELP ? view_help : view_explanation)(browser, page);
        pane_settle(page, false);
    } else {
        page->area.height = 0;
    }
}

static void hide_covered_panes(struct browser *browser)
{
    bool narrow = browser->width < TWO_COLUMNS_FROM;
    for (enum pane_name name = PANE_NAMESPACES; name < PANE_PAGE; name++) {
        bool other_column = (name == PANE_NAMESPACES) != (browser->active == PANE_NAMESPACES);
        if (browser->page || (narrow && other_column)) {
            browser->panes[name].area.height = 0;
        }
    }
}

void browser_compose(struct browser *browser, size_t width, size_t height)
{
    arena_reset(&browser->arena);
    browser->width = width;
    browser->height = height;
    browser->header = browser->footer = (struct line){0};
    browser->notices = (struct lines){0};
    for (struct pane *pane = browser->panes; pane < browser->panes + PANE_COUNT; pane++) {
        pane->heading = (struct line){0};
        pane->lines = (struct lines){0};
    }
    browser->widen |= browser->active == PANE_NAMESPACES;
    view_notices(browser);
    struct area body = {0, 1, width, width_less(height, 2 + browser->notices.count)};
    compose_details(browser, compose_quotas(browser, compose_namespaces(browser, body)), body);
    hide_covered_panes(browser);
    view_header(browser);
    view_footer(browser);
}

void browser_free(struct browser *browser)
{
    for (size_t index = 0; index < PANE_COUNT; index++) {
        pane_free(&browser->panes[index]);
    }
    standings_free(&browser->standings);
    buffer_free(&browser->notice);
    buffer_free(&browser->owner);
    buffer_free(&browser->object);
    buffer_free(&browser->subject);
    arena_free(&browser->arena);
}
