/* A file of its own, because term.h defines macros such as `lines` and `bell`. */
#include "base/text.h"
#include "tui/tui.h"

#include <curses.h>
#include <stdlib.h>
#include <term.h>
#include <unistd.h>

bool tui_check(struct error *error)
{
    if (!isatty(STDOUT_FILENO)) {
        return error_set(error,
                         "browse needs a terminal, and standard output is not one. For a pipe "
                         "or a file, use `kubectl quota audit`");
    }
    int outcome;
    bool capable = false;
    if (setupterm(NULL, STDOUT_FILENO, &outcome) == OK) {
        capable = tigetstr("cup") != NULL;
        del_curterm(cur_term);
    }
    return capable || error_set(error,
                                "browse needs a terminal that can place its cursor, and TERM=%s "
                                "does not name a known one",
                                text_or(getenv("TERM"), ""));
}
