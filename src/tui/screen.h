/* Showing the browser's frame with curses. */
#pragma once

#include "tui/browser.h"

/* Call once curses has started. Tells whether the terminal has the colours. */
bool screen_prepare_colours(void);
void screen_draw(struct browser *browser, bool colour);
