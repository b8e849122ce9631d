/* A part of the screen: a title, column headings, and lines that scroll under a cursor. */
#pragma once

#include "base/buffer.h"
#include "tui/line.h"

struct area {
    size_t left, top, width, height;
};

struct pane {
    /* Built anew for each frame. A pane of no height is hidden. */
    struct area area;
    const char *title;
    struct line heading; /* takes no room if it is empty */
    struct lines lines;

    struct buffer filter;
    struct buffer selected; /* the id of a line; empty until one is chosen */
    size_t cursor, scroll;  /* indexes of lines */
};

/* The columns and the rows that are there for lines. */
size_t pane_width(const struct pane *pane);
size_t pane_rows(const struct pane *pane);
size_t pane_first_row(const struct pane *pane); /* on the screen */

bool pane_admits(const struct pane *pane, const char *text); /* by its filter */

/* Puts the cursor on the selected line, or the nearest if that has gone, and scrolls to it. With
 * `choose`, that line stays selected wherever it moves. */
void pane_settle(struct pane *pane, bool choose);

/* The id under the cursor, or NULL. */
const char *pane_current(const struct pane *pane);
void pane_select(struct pane *pane, const char *id);

/* Moves the cursor by so many lines, or scrolls if no line takes the cursor. */
void pane_move(struct pane *pane, long distance);
void pane_start_over(struct pane *pane);
void pane_free(struct pane *pane);
