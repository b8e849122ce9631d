#include "analysis/commands.h"

#include <stdlib.h>

#include "base/text.h"

const char *command_patch(struct arena *arena, const struct cluster *cluster, const char *namespace,
                          const char *target, const char *type, json_t *patch)
{
    char *text = json_dumps(patch, JSON_COMPACT | JSON_ENSURE_ASCII);
    const char *command = arena_printf(
        arena, "kubectl%s -n %s patch %s --type=%s -p %s", text_or(cluster->kubectl_flags, ""),
        text_shell_word(arena, namespace), text_shell_word(arena, target), type,
        text_shell_word(arena, text_or(text, "{}")));
    free(text);
    json_decref(patch);
    return command;
}

const char *command_set_limits(struct arena *arena, const struct cluster *cluster,
                               const char *namespace, const char *quota, json_t *limits)
{
    return command_patch(arena, cluster, namespace, arena_printf(arena, "quota/%s", quota), "merge",
                         json_pack("{s{so}}", "spec", "hard", limits));
}

struct strings commands_recount(struct arena *arena, const struct cluster *cluster,
                                const char *namespace, const char *quota)
{
    const char *const values[] = {"0", NULL};
    struct strings commands = {0};
    for (size_t index = 0; index < COUNT_OF(values); index++) {
        LIST_PUSH(arena, commands,
                  command_set_limits(arena, cluster, namespace, quota,
                                     json_pack("{ss?}", "example.com/recount", values[index])));
    }
    return commands;
}
