/* Tells whether applying a workload would start a rollout, without keeping its pod template, which
 * can hold secrets. */
#pragma once

#include <jansson.h>

#include "base/arena.h"

/* Equal for a template as written and for the same one as the server stores it, with defaults.
 * It is one hash for the spec and one for each label and annotation, all too short to say much
 * about the content. */
NEVER_NULL char *template_digest(struct arena *arena, const json_t *template);

/* Whether a digest can be the same with that member as without it. */
bool template_member_has_default(const char *member);

bool template_digest_same_spec(const char *left, const char *right);

/* Whether applying the written template would leave the stored one as it is. Labels and annotations
 * that others have added, as `kubectl rollout restart` does, survive an apply.
 * `applied` is the digest of applied_template.h, or empty. */
bool template_digest_covers(const char *stored, const char *applied, const char *written);
