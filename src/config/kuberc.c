#include "config/kuberc.h"

#include <stdlib.h>

#include "base/text.h"
#include "config/path.h"
#include "config/schema.h"
#include "document/document.h"

static const struct schema file_fields[] = {
    TEXT_FIELD("credentialPluginPolicy"),
    LIST_FIELD("credentialPluginAllowlist",
               OBJECT_FIELD("", TEXT_FIELD("command"), TEXT_FIELD("name"))),
    {0},
};

static bool is_same_program(struct arena *arena, const char *left, const char *right)
{
    const char *path = path_find_program(arena, left);
    return text_equal(left, right) || (path && text_equal(path, path_find_program(arena, right)));
}

static bool check_allowlist(struct arena *arena, const json_t *list, const char *command,
                            struct error *error)
{
    if (!json_array_size(list)) {
        return error_set(error, "the Allowlist policy needs a credentialPluginAllowlist");
    }
    bool allowed = false;
    for (size_t index = 0; index < json_array_size(list); index++) {
        const json_t *item = json_array_get(list, index);
        const char *entry =
            text_or(schema_text(arena, item, "command"), schema_text(arena, item, "name"));
        if (!entry || !text_equal(entry, path_clean(arena, entry))) {
            return error_set(error,
                             "credentialPluginAllowlist[%zu].command must be a name or a "
                             "path in its shortest form",
                             index);
        }
        allowed = allowed || is_same_program(arena, entry, command);
    }
    return allowed || error_set(error, "\"%s\" is not in credentialPluginAllowlist", command);
}

static bool check_policy(struct arena *arena, const json_t *document, const char *command,
                         struct error *error)
{
    const char *policy =
        text_or(schema_text(arena, document, "credentialPluginPolicy"), "AllowAll");
    const json_t *list = json_object_get(document, "credentialPluginAllowlist");
    if (text_equal(policy, "Allowlist")) {
        return check_allowlist(arena, list, command, error);
    }
    if (json_is_array(list)) {
        return error_set(error, "credentialPluginAllowlist needs the Allowlist policy");
    }
    if (text_equal(policy, "DenyAll")) {
        return error_set(error, "credentialPluginPolicy is DenyAll, so \"%s\" may not run",
                         command);
    }
    return text_equal(policy, "AllowAll") ||
           error_set(error, "credentialPluginPolicy must be AllowAll, DenyAll or Allowlist");
}

/* NULL if there is no file to obey. */
static const char *find_file(struct arena *arena, const char *flag)
{
    const char *variable = getenv("KUBERC");
    if (text_is_set(flag)) {
        return flag;
    }
    if (text_equal(variable, "off") || text_equal(getenv("KUBECTL_KUBERC"), "false")) {
        return NULL;
    }
    const char *usual = path_in_kube_folder(arena, "kuberc");
    return text_or(variable, path_is_missing(usual) ? NULL : usual);
}

bool kuberc_check_plugin(struct arena *arena, const char *flag, const char *command,
                         struct error *error)
{
    const char *file = find_file(arena, flag);
    if (!file) {
        return true;
    }
    json_t *document = document_load(file, error);
    if (!document) {
        return false;
    }
    bool allowed =
        schema_check(document, file_fields, error) && check_policy(arena, document, command, error);
    json_decref(document);
    return allowed || error_wrap(error, "%s", file);
}
