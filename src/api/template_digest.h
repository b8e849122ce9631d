/* Tells whether applying a workload would start a rollout, without keeping its pod template, which
 * can hold secrets. */
#pragma once

#include <jansson.h>

#include "api/fields.h"

/* Equal for a template as written and for the same one as the server stores it, with defaults.
 * It is one hash for the spec and one for each label and annotation, all too short to say much
 * about the content. */
NEVER_NULL char *template_digest(struct arena *arena, const json_t *template);

/* Whether a manifest can restore that member's default without its digest showing it. */
bool template_member_has_default(const json_t *parent, const char *member);

bool template_digest_same_spec(const char *left, const char *right);

/* Whether applying the written template would leave the stored one as it is. Labels and annotations
 * that others have added, as `kubectl rollout restart` does, survive an apply.
 * `applied` is the digest of applied_template.h, or empty. */
bool template_digest_covers(const char *stored, const char *applied, const char *written);

/* A digest takes a sidecar's restartPolicy for the pod's default, and snapshots hold digests. */
bool template_same_sidecars(const PodSpec *left, const PodSpec *right);
