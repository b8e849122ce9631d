#include "tui/pane.h"

#include "base/text.h"

size_t pane_width(const struct pane *pane)
{
    return width_less(pane->area.width, 2); /* for the cursor, and a margin */
}

size_t pane_first_row(const struct pane *pane)
{
    return pane->area.top + 1 + (pane->heading.width > 0);
}

size_t pane_rows(const struct pane *pane)
{
    return width_less(pane->area.top + pane->area.height, pane_first_row(pane));
}

bool pane_admits(const struct pane *pane, const char *text)
{
    return strcasestr(text, buffer_text(&pane->filter)) != NULL;
}

const char *pane_current(const struct pane *pane)
{
    return pane->cursor < pane->lines.count ? pane->lines.items[pane->cursor].id : NULL;
}

void pane_select(struct pane *pane, const char *id)
{
    buffer_truncate(&pane->selected, 0);
    buffer_add(&pane->selected, id);
}

/* The first line from `start` on, in steps of 1 or -1, that takes the cursor; or else -1. */
static long find_stop(const struct pane *pane, long start, long step)
{
    for (long index = start; index >= 0 && index < (long)pane->lines.count; index += step) {
        if (pane->lines.items[index].id) {
            return index;
        }
    }
    return -1;
}

static void land(struct pane *pane, long target, long step)
{
    long last = (long)pane->lines.count - 1;
    target = target < 0 ? 0 : target > last ? last : target;
    long stop = find_stop(pane, target, step);
    stop = stop < 0 ? find_stop(pane, target, -step) : stop;
    pane->cursor = stop < 0 ? 0 : (size_t)stop;
}

static void scroll_to_cursor(struct pane *pane)
{
    size_t rows = pane_rows(pane);
    if (pane_current(pane)) {
        /* The lines that the cursor skips come into view with the one below them. */
        long cursor = (long)pane->cursor;
        size_t first = (size_t)(find_stop(pane, cursor - 1, -1) + 1);
        size_t end = find_stop(pane, cursor + 1, 1) < 0 ? pane->lines.count : pane->cursor + 1;
        size_t least = width_less(end, rows);
        pane->scroll = width_at_most(pane->scroll > least ? pane->scroll : least, first);
        if (pane->cursor >= pane->scroll + rows) {
            pane->scroll = pane->cursor + 1 - rows;
        }
    }
    pane->scroll = width_at_most(pane->scroll, width_less(pane->lines.count, rows));
}

void pane_settle(struct pane *pane, bool choose)
{
    const char *selected = buffer_text(&pane->selected);
    long target = *selected ? (long)pane->cursor : 0;
    LIST_EACH (line, pane->lines) {
        if (*selected ? text_equal(line->id, selected) : line->preferred) {
            target = line - pane->lines.items;
            break;
        }
    }
    land(pane, target, 1);
    if (pane_current(pane) && (choose || *selected)) {
        pane_select(pane, pane_current(pane));
    }
    scroll_to_cursor(pane);
}

void pane_move(struct pane *pane, long distance)
{
    if (pane_current(pane)) {
        land(pane, (long)pane->cursor + distance, distance < 0 ? -1 : 1);
        pane_select(pane, pane_current(pane));
    } else {
        pane->scroll = distance < 0 ? width_less(pane->scroll, (size_t)-distance)
                                    : pane->scroll + (size_t)distance;
    }
}

void pane_start_over(struct pane *pane)
{
    buffer_truncate(&pane->selected, 0);
    pane->cursor = pane->scroll = 0;
}

void pane_free(struct pane *pane)
{
    buffer_free(&pane->filter);
    buffer_free(&pane->selected);
}
