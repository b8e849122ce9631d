/* A live pod template without the environment variables that others have added, as `kubectl set
 * env` and reloading tools do. They survive the next apply, and cost no quota. Other additions can
 * change the charge, or be a default that the manifest restores, so they stay. */
#pragma once

#include <jansson.h>

/* The caller owns the result. NULL if the workload's managedFields show no such variable. */
json_t *applied_template(const json_t *workload);
