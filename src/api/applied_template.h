/* The part of a live pod template that came from its manifest, by the object's managedFields. What
 * others have added since, as `kubectl set env` does, survives the next apply. */
#pragma once

#include <jansson.h>

/* The caller owns the result. NULL if nobody else is known to have touched the template. */
json_t *applied_template(const json_t *workload);
