/* What the browser knows and where the user is in it. Actions change it, views turn it into lines,
 * and the screen shows those. Nothing here touches the terminal or the network. */
#pragma once

#include "tui/pane.h"
#include "tui/standing.h"

enum pane_name {
    PANE_NAMESPACES,
    PANE_QUOTAS,
    PANE_HOLDERS,
    PANE_PAGE, /* text over the whole screen, or beside the holders on a wide one */
    PANE_COUNT,
};

enum ranking {
    RANK_WORST,
    RANK_USE,
    RANK_NAME,
    RANKING_COUNT,
};

/* Set the first two members, and `active`; zero the rest. */
struct browser {
    const char *place; /* the context, or the file */
    const char *home;  /* the namespace to open on, which is listed even without quotas; or NULL */

    struct map standings;
    struct mirror_status status;
    struct buffer notice; /* shown above the footer */

    struct pane panes[PANE_COUNT];
    enum pane_name active; /* never PANE_PAGE, which lies over it */
    enum {
        PAGE_NONE,
        PAGE_EXPLAIN,
        PAGE_HELP,
    } page;
    struct buffer owner, object; /* ids of the holders that have been opened; empty if not */
    struct buffer subject;       /* the namespace and the row that those belong to */
    enum ranking ranking;
    bool problems_only, typing;
    bool widen, reread, quitting;

    /* The frame, from browser_compose. It borrows from the standings. */
    struct arena arena;
    size_t width, height;
    struct line header, footer;
    struct lines notices;
    const struct standing *standing; /* these three are the selected ones, or NULL */
    const struct audit_quota *quota;
    const struct audit_row *row;
    struct focus focus;
};

/* Builds the frame. Call it after every change, before anything else reads the browser. */
void browser_compose(struct browser *browser, size_t width, size_t height);

/* The one that has the keyboard. */
struct pane *browser_pane(struct browser *browser);

/* Whether the standing has all the detail that the frame asks for. */
bool browser_is_answered(const struct browser *browser);
void browser_close_holders(struct browser *browser);
void browser_free(struct browser *browser);
