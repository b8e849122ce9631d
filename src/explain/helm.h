/* `helm template` prints a chart's hooks among its other objects, but Helm treats them apart. */
#pragma once

#include "api/object.h"

enum hook {
    HOOK_NONE,
    HOOK_BEFORE, /* created anew, and run to its end, before each install or upgrade */
    HOOK_AFTER,
    HOOK_UNUSED, /* for tests, deletion or rollback only */
};

enum hook helm_hook(const struct object *object);
