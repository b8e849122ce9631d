/* Times and durations as Kubernetes and Go write them, and a steady clock. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

/* RFC 3339 to seconds since 1970. Fractions of a second are dropped. */
bool moment_parse(const char *text, int64_t *seconds);
NEVER_NULL const char *moment_format(struct arena *arena, int64_t seconds);

/* "1m30s", "500ms" or bare seconds, to milliseconds. */
bool duration_parse(const char *text, int64_t *milliseconds);

/* An age in its largest unit: "45s", "3m", "2d". */
NEVER_NULL const char *duration_format(struct arena *arena, int64_t seconds);

/* Milliseconds since some fixed point. The pure layers do not call it. */
int64_t steady_milliseconds(void);
