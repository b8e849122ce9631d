#include "config/connection.h"

#include <stdlib.h>

#include "base/moment.h"
#include "base/text.h"
#include "config/path.h"
#include "config/resolution.h"
#include "config/schema.h"

const char *resolution_text(const struct resolution *resolution, const char *flag,
                            const struct kubeconfig_entry *entry, const char *field)
{
    return text_is_set(flag) ? arena_strdup(resolution->arena, flag)
                             : schema_text(resolution->arena, entry->fields, field);
}

/* A name in a flag must exist. One in the context need not, since flags may stand in for it. */
static bool select_member(const struct resolution *resolution, const struct kubeconfig *config,
                          enum kubeconfig_section section, const char *flag, const char *field,
                          struct kubeconfig_entry *entry, struct error *error)
{
    const char *name = text_or(resolution_text(resolution, flag, &resolution->context, field), "");
    return kubeconfig_find(config, section, name, entry, error) || !text_is_set(flag);
}

static bool select_entries(struct resolution *resolution, const struct kubeconfig *config,
                           struct error *error)
{
    const struct connection_flags *flags = resolution->flags;
    const char *name = text_or(flags->context, config->current_context);
    if (name && !kubeconfig_find(config, KUBECONFIG_CONTEXTS, name, &resolution->context, error)) {
        return !text_is_set(flags->context) && error_wrap(error, "current-context");
    }
    return select_member(resolution, config, KUBECONFIG_CLUSTERS, flags->cluster, "cluster",
                         &resolution->cluster, error) &&
           select_member(resolution, config, KUBECONFIG_USERS, flags->user, "user",
                         &resolution->user, error);
}

/* The server of the cluster in which this program runs, or NULL outside a pod. */
static const char *find_pod_server(struct arena *arena, const char *account_folder)
{
    const char *host = getenv("KUBERNETES_SERVICE_HOST");
    const char *port = getenv("KUBERNETES_SERVICE_PORT");
    if (!text_is_set(host) || !text_is_set(port) ||
        path_is_missing(arena_printf(arena, "%s/token", account_folder))) {
        return NULL;
    }
    return arena_printf(arena, "https://%s:%s", address_url_host(arena, host), port);
}

/* Describes the service account as kubeconfig entries, so that flags apply to it as to any. */
static void select_pod(struct resolution *resolution, struct kubeconfig *config, const char *server,
                       const char *account_folder)
{
    const char *file = arena_printf(resolution->arena, "%s/token", account_folder);
    json_t *fields = json_pack("{ss? ss}", "server", server, "tokenFile", "token");
    if (!path_is_missing(path_beside(resolution->arena, file, "ca.crt"))) {
        json_object_set_new(fields, "certificate-authority", json_string("ca.crt"));
    }
    json_array_append_new(config->documents, fields);
    resolution->context = (struct kubeconfig_entry){0};
    resolution->cluster = (struct kubeconfig_entry){file, "cluster", "in-cluster", fields};
    resolution->user = (struct kubeconfig_entry){file, "user", "in-cluster", fields};
}

static bool explain_missing_server(const struct resolution *resolution,
                                   const struct kubeconfig *config, struct error *error)
{
    struct arena *arena = resolution->arena;
    if (resolution->cluster.file) {
        error_write(error, "server is not set");
        return kubeconfig_blame(&resolution->cluster, error);
    }
    if (resolution->context.file) {
        error_write(error, "its cluster \"%s\" does not exist",
                    text_or(schema_text(arena, resolution->context.fields, "cluster"), ""));
        return kubeconfig_blame(&resolution->context, error);
    }
    if (config->sections[KUBECONFIG_CONTEXTS].count) {
        return error_set(error, "%s: current-context is not set; choose one with --context",
                         strings_join(arena, &config->found, ", "));
    }
    return error_set(error, "no configuration found in %s; set KUBECONFIG or give --kubeconfig",
                     text_or(strings_join(arena, &config->searched, " or "), "KUBECONFIG"));
}

static const char *find_pod_namespace(struct arena *arena, const char *account_folder)
{
    const char *variable = getenv("POD_NAMESPACE");
    struct error ignored;
    return text_is_set(variable)
               ? arena_strdup(arena, variable)
               : path_read_trimmed(arena, arena_printf(arena, "%s/namespace", account_folder),
                                   &ignored);
}

static bool resolve_timeout(const char *flag, struct connection *connection, struct error *error)
{
    connection->has_timeout = text_is_set(flag);
    return !connection->has_timeout || duration_parse(flag, &connection->timeout_ms) ||
           error_set(error, "--request-timeout: \"%s\" is not a duration such as 30s or 2m", flag);
}

static bool resolve(struct resolution *resolution, struct kubeconfig *config,
                    const char *account_folder, struct connection *connection, struct error *error)
{
    const struct connection_flags *flags = resolution->flags;
    const char *pod_server = find_pod_server(resolution->arena, account_folder);
    const char *namespace =
        resolution_text(resolution, flags->namespace, &resolution->context, "namespace");
    if (!namespace && pod_server) {
        namespace = find_pod_namespace(resolution->arena, account_folder);
    }
    if (!resolution_text(resolution, flags->server, &resolution->cluster, "server")) {
        if (!pod_server) {
            return explain_missing_server(resolution, config, error);
        }
        select_pod(resolution, config, pod_server, account_folder);
    }
    *connection = (struct connection){
        .context = resolution->context.name,
        .namespace = text_or(namespace, "default"),
        .never_prompt = flags->never_prompt || flags->silent,
        .silent = flags->silent,
    };
    return resolve_timeout(flags->request_timeout, connection, error) &&
           cluster_resolve(resolution, connection, error) &&
           impersonation_resolve(resolution, connection, error) &&
           login_resolve(resolution, connection, error);
}

bool connection_resolve_with_account(struct arena *arena, const struct connection_flags *flags,
                                     const char *account_folder, struct connection *connection,
                                     struct error *error)
{
    struct kubeconfig config;
    struct resolution resolution = {.arena = arena, .flags = flags};
    bool resolved = kubeconfig_load(arena, flags->kubeconfig, &config, error) &&
                    select_entries(&resolution, &config, error) &&
                    resolve(&resolution, &config, account_folder, connection, error);
    kubeconfig_free(&config);
    return resolved;
}

bool connection_resolve(struct arena *arena, const struct connection_flags *flags,
                        struct connection *connection, struct error *error)
{
    return connection_resolve_with_account(
        arena, flags, "/var/run/secrets/kubernetes.io/serviceaccount", connection, error);
}

bool connection_list_names(struct arena *arena, const struct connection_flags *flags,
                           const char *section, struct strings *names, struct error *error)
{
    struct kubeconfig config;
    bool loaded = kubeconfig_load(arena, flags->kubeconfig, &config, error);
    kubeconfig_free(&config);
    const struct map *entries = kubeconfig_section_named(&config, section);
    if (!entries) {
        return error_set(error, "a kubeconfig has no section \"%s\"", section);
    }
    *names = map_sorted_keys(arena, entries);
    return loaded;
}
