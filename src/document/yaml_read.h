/* Builds values from libyaml's events. Its own loader holds a whole document, loses the difference
 * between `1` and `!!str 1`, and refuses an anchor that is defined again. */
#pragma once

#include "document/input.h"

bool yaml_read(struct input *input, struct sink *sink, struct error *error);
