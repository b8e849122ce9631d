/* The requests behind a cross-check with the server. */
#pragma once

#include "explain/explanation.h"
#include "source/source.h"

/* Whether the server is known to honour a dry run. An old one would really create the object. */
bool dry_run_is_safe(const struct source *source);

/* Gives live subjects their whole JSON, which `owner`, an array, keeps alive. */
void dry_run_fetch_subjects(struct source *source, struct subjects *subjects, json_t *owner);

/* Sends the unsent probes together and records the answers. False if there were none. */
bool dry_run_send(struct source *source, struct probes *probes);
