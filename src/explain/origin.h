/* Where the number that an object is charged comes from, in words. */
#pragma once

#include "quota/admission.h"

/* The sum for one quota key, and then a line for each value that the author did not write.
 * `admission` holds the object and what was filled into it. Empty if there is nothing to add. */
struct strings origin_of_charge(const struct admission *admission, const char *key);
