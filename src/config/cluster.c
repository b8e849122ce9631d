/* Where the server is, and how to tell that it is the right one. */
#include "base/text.h"
#include "config/proxy.h"
#include "config/resolution.h"
#include "config/schema.h"

static bool parse_server(struct arena *arena, const char *url, struct connection *connection,
                         struct error *error)
{
    struct address *address = &connection->address;
    if (!address_parse(arena, url, address, error)) {
        return false;
    }
    if (!address_is_secure(address) && !text_equal(address->scheme, "http")) {
        return error_set(error, "the URL's scheme must be https or http");
    }
    connection->server =
        arena_printf(arena, "%s://%s%s", address->scheme, address->host_port, address->path);
    return true;
}

static bool resolve_server(const struct resolution *resolution, struct connection *connection,
                           struct error *error)
{
    const char *flag = resolution->flags->server;
    const char *url = resolution_text(resolution, flag, &resolution->cluster, "server");
    if (parse_server(resolution->arena, url, connection, error)) {
        return true;
    }
    error_prepend(error, text_is_set(flag) ? "--server" : "server");
    return !text_is_set(flag) && kubeconfig_blame(&resolution->cluster, error);
}

static bool resolve_trust(const struct resolution *resolution, struct connection *connection,
                          struct error *error)
{
    const struct connection_flags *flags = resolution->flags;
    /* Either flag sets aside both fields, which could only contradict it. */
    bool overridden = flags->insecure_skip_tls_verify || text_is_set(flags->certificate_authority);
    struct kubeconfig_entry cluster =
        overridden ? (struct kubeconfig_entry){0} : resolution->cluster;
    connection->insecure =
        flags->insecure_skip_tls_verify ||
        json_is_true(json_object_get(cluster.fields, "insecure-skip-tls-verify"));
    if (!kubeconfig_read_pem(resolution->arena, &cluster, "certificate-authority",
                             flags->certificate_authority, &connection->authority, error)) {
        return false;
    }
    if (connection->authority && connection->insecure) {
        error_write(error, "certificate-authority and insecure-skip-tls-verify are both set");
        return kubeconfig_blame(&cluster, error);
    }
    return true;
}

static bool resolve_server_name(const struct resolution *resolution, struct connection *connection,
                                struct error *error)
{
    const struct connection_flags *flags = resolution->flags;
    /* The configured name belongs to the configured server. */
    bool overridden = text_is_set(flags->server) || text_is_set(flags->tls_server_name);
    struct kubeconfig_entry cluster =
        overridden ? (struct kubeconfig_entry){0} : resolution->cluster;
    const char *name =
        resolution_text(resolution, flags->tls_server_name, &cluster, "tls-server-name");
    if (name && !address_is_host(name)) {
        error_write(error, "tls-server-name is not a host name");
        return kubeconfig_blame(&cluster, error);
    }
    connection->tls_server_name = name;
    return true;
}

bool cluster_resolve(const struct resolution *resolution, struct connection *connection,
                     struct error *error)
{
    const json_t *fields = resolution->cluster.fields;
    connection->disable_compression = resolution->flags->disable_compression ||
                                      json_is_true(json_object_get(fields, "disable-compression"));
    if (!resolve_server(resolution, connection, error)) {
        return false;
    }
    const char *proxy_url = schema_text(resolution->arena, fields, "proxy-url");
    if (!proxy_choose(resolution->arena, &connection->address, proxy_url, &connection->proxy,
                      error)) {
        return proxy_url && kubeconfig_blame(&resolution->cluster, error);
    }
    return !address_is_secure(&connection->address) ||
           (resolve_trust(resolution, connection, error) &&
            resolve_server_name(resolution, connection, error));
}
