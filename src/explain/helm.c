#include "explain/helm.h"

#include <string.h>

enum hook helm_hook(const struct object *object)
{
    const char *events = object_annotation(object, "helm.sh/hook");
    if (!events) {
        return HOOK_NONE;
    }
    if (strstr(events, "post-install") || strstr(events, "post-upgrade")) {
        return HOOK_AFTER;
    }
    return strstr(events, "install") || strstr(events, "upgrade") ? HOOK_BEFORE : HOOK_UNUSED;
}
