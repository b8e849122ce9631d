/* Quantities as people like to read them, which is not how the server prints them. */
#pragma once

#include "api/quantity.h"

/* Writes the values of one quota key in one unit. A rounded value starts with "~", and values that
 * differ never look the same, nor like 0. Absent ones give NULL. */
void readable_row(struct arena *arena, const char *key, const struct quantity *values, size_t count,
                  const char **texts);

/* One value, in the unit that suits it. */
NEVER_NULL const char *readable(struct arena *arena, const char *key, struct quantity value);

/* The step in which people set this key's values: 1m of cpu, 1Mi of memory, or 1. */
struct quantity readable_step(const char *key);
