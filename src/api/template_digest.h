/* Tells whether applying a workload would start a rollout, without keeping its pod template, which
 * can hold secrets. */
#pragma once

#include <jansson.h>

#include "base/arena.h"

/* Equal for a template as written and for the same one as the server stores it, with defaults.
 * It is short, so that it says next to nothing about the content. */
NEVER_NULL char *template_digest(struct arena *arena, const json_t *template);
