/* The terminal under curses: taking it, giving it back, and waiting for keys and signals. */
#pragma once

#include <stdio.h>

#include "tui/bell.h"
#include "tui/browser.h"

struct terminal {
    struct screen *screen;
    FILE *keyboard;
    struct bell bell; /* ends a wait; signals ring it too */
    bool colour, lent;
    /* What a credential plugin or we write to standard error would tear the screen. While that is
     * the terminal, it goes into this pipe instead. */
    struct bell errors;
    int real_errors; /* -1 if standard error is left alone */
};

bool terminal_open(struct terminal *terminal, bool colour, struct error *error);

/* Gives the terminal to another program, or takes it back. */
void terminal_lend(struct terminal *terminal, bool lent);

/* Waits for a key or the bell, and appends what was written to standard error meanwhile. With a
 * negative time there is no limit. */
void terminal_wait(struct terminal *terminal, int timeout_ms, struct buffer *errors);

/* Acts on one key or click. False if there was none. */
bool terminal_deliver(const struct terminal *terminal, struct browser *browser);
void terminal_size(size_t *width, size_t *height);

/* The signal that asks the program to end, or 0. */
int terminal_ending_signal(void);

/* Leaves the bell open, for the caller to close once nobody rings it. */
void terminal_close(struct terminal *terminal);
