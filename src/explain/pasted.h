/* Getting back to the plain text of something that was copied from a terminal or a log. */
#pragma once

#include "base/arena.h"

/* Drops decoration, and undoes the quoting of JSON, logs and Go's %q, however often it was applied.
 * A terminal can break a line anywhere, which `join_lines` mends. */
NEVER_NULL const char *pasted_clean(struct arena *arena, const char *text, bool join_lines);
