/* The snapshot file: a JSON list whose first item says which server it came from, when, and what
 * was listed. The other items are objects with only the fields that we read. */
#pragma once

#include <stdio.h>

#include "source/source.h"

/* `namespace` is the one that was read, or NULL for all. */
void snapshot_write(FILE *stream, const struct cluster *cluster, const char *namespace);

bool snapshot_is_header(const json_t *item);
bool snapshot_read_header(struct source *source, const json_t *header, struct error *error);
