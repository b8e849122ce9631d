/* Reading and checking the `exec` of a kubeconfig's user. */
#include <stdlib.h>

#include "base/text.h"
#include "config/base64.h"
#include "config/kuberc.h"
#include "config/path.h"
#include "config/resolution.h"
#include "config/schema.h"

#define GROUP "client.authentication.k8s.io"

static bool resolve_mode(const char *mode, struct connection_plugin *plugin, struct error *error)
{
    if (text_equal(plugin->api_version, GROUP "/v1beta1")) {
        mode = text_or(mode, "IfAvailable");
    } else if (!text_equal(plugin->api_version, GROUP "/v1")) {
        return error_set(error, "apiVersion must be " GROUP "/v1 or " GROUP "/v1beta1");
    }
    plugin->needs_terminal = text_equal(mode, "Always");
    plugin->wants_terminal = plugin->needs_terminal || text_equal(mode, "IfAvailable");
    return plugin->wants_terminal || text_equal(mode, "Never") ||
           error_set(error, "interactiveMode must be Never, IfAvailable or Always");
}

static bool resolve_environment(struct arena *arena, const json_t *list,
                                struct connection_plugin *plugin, struct error *error)
{
    for (size_t index = 0; index < json_array_size(list); index++) {
        const json_t *item = json_array_get(list, index);
        const char *name = schema_text(arena, item, "name");
        if (!name) {
            return error_set(error, "env[%zu] has no name", index);
        }
        const char *value = text_or(schema_text(arena, item, "value"), "");
        LIST_PUSH(arena, plugin->environment, arena_printf(arena, "%s=%s", name, value));
    }
    return true;
}

static json_t *find_extension(const json_t *cluster)
{
    const json_t *list = json_object_get(cluster, "extensions");
    for (size_t index = 0; index < json_array_size(list); index++) {
        const json_t *item = json_array_get(list, index);
        if (text_equal(json_string_value(json_object_get(item, "name")), GROUP "/exec")) {
            return json_object_get(item, "extension");
        }
    }
    return NULL;
}

static const char *describe_cluster(const struct resolution *resolution,
                                    const struct connection *connection)
{
    struct arena *arena = resolution->arena;
    const struct kubeconfig_entry *cluster = &resolution->cluster;
    json_t *description =
        json_pack("{ss* ss* ss* ss* so* so* sO*}", "server",
                  resolution_text(resolution, resolution->flags->server, cluster, "server"),
                  "tls-server-name", connection->tls_server_name, "certificate-authority-data",
                  connection->authority ? base64_encode(arena, connection->authority) : NULL,
                  "proxy-url", schema_text(arena, cluster->fields, "proxy-url"),
                  "insecure-skip-tls-verify", connection->insecure ? json_true() : NULL,
                  "disable-compression", connection->disable_compression ? json_true() : NULL,
                  "config", find_extension(cluster->fields));
    char *dumped = json_dumps(description, JSON_COMPACT);
    const char *text = arena_strdup(arena, dumped);
    free(dumped);
    json_decref(description);
    return text;
}

bool plugin_resolve(const struct resolution *resolution, struct connection *connection,
                    struct error *error)
{
    struct arena *arena = resolution->arena;
    const json_t *fields = json_object_get(resolution->user.fields, "exec");
    const char *command = schema_text(arena, fields, "command");
    if (!command) {
        return error_set(error, "command is not set");
    }
    struct connection_plugin *plugin = ARENA_NEW(arena, struct connection_plugin);
    *plugin = (struct connection_plugin){
        .command =
            strchr(command, '/') ? path_beside(arena, resolution->user.file, command) : command,
        .api_version = schema_text(arena, fields, "apiVersion"),
        .install_hint = schema_text(arena, fields, "installHint"),
        .arguments = schema_texts(arena, fields, "args"),
    };
    if (json_is_true(json_object_get(fields, "provideClusterInfo"))) {
        plugin->cluster = describe_cluster(resolution, connection);
    }
    connection->login.plugin = plugin;
    return resolve_mode(schema_text(arena, fields, "interactiveMode"), plugin, error) &&
           resolve_environment(arena, json_object_get(fields, "env"), plugin, error) &&
           kuberc_check_plugin(arena, resolution->flags->kuberc, plugin->command, error);
}
