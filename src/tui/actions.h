/* The one list of what the user can do, which drives the keys, the footer and the help. */
#pragma once

#include "tui/browser.h"

struct action {
    int keys[5];       /* as curses gives them */
    const char *names; /* of the keys; the footer shows the first */
    const char *help;
    void (*run)(struct browser *browser);
    const char *hint; /* for the footer, or NULL */
    bool always_hinted;
    bool (*applies)(const struct browser *browser); /* NULL for always */
};

/* Ends with a NULL `run`. */
extern const struct action ACTIONS[];

bool action_applies(const struct action *action, const struct browser *browser);
void actions_press(struct browser *browser, int key);

/* A click, or with a `distance` a turn of the wheel. */
void actions_point(struct browser *browser, size_t column, size_t row, long distance);
