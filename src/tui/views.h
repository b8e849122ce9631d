/* Each view fills in one part of the browser's frame. A pane's area is set before its view runs. */
#pragma once

#include "tui/browser.h"

void view_header(struct browser *browser);
void view_notices(struct browser *browser);
void view_footer(struct browser *browser);
void view_namespaces(struct browser *browser, struct pane *pane);
void view_quotas(struct browser *browser, struct pane *pane);
void view_holders(struct browser *browser, struct pane *pane);
void view_explanation(struct browser *browser, struct pane *pane);
void view_help(struct browser *browser, struct pane *pane);

/* Whether the namespace has a line, before any filter. */
bool view_lists(const struct browser *browser, const struct standing *standing);

/* A cause, and the commands that it suggests. */
void view_cause(struct arena *arena, struct lines *lines, const struct cause *cause, size_t width);
