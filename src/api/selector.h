/* Label selectors: the text that -l takes, and matching. */
#pragma once

#include "api/fields.h"
#include "base/error.h"

/* NULL is failure. */
LabelSelector *selector_parse(struct arena *arena, const char *text, struct error *error);

/* The text that selector_parse, and the server, would read as this selector. */
const char *selector_text(struct arena *arena, const LabelSelector *selector);

/* A NULL selector matches everything. */
bool selector_matches(const LabelSelector *selector, Pair *const *labels, size_t count);

/* `value` is NULL where the label is absent. */
bool selector_operator_holds(const char *operation, char *const *values, size_t count,
                             const char *value);
bool selector_value_is_valid(const char *value);
