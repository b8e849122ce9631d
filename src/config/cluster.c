/* Where the server is, and how to tell that it is the right one. */
#include "base/text.h"
#include "config/proxy.h"
#include "config/schema.h"
#include "config/selection.h"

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

static bool resolve_server(const struct selection *selection, struct connection *connection,
                           struct error *error)
{
    const char *flag = selection->flags->server;
    const char *url = selection_text(selection, flag, &selection->cluster, "server");
    if (parse_server(selection->arena, url, connection, error)) {
        return true;
    }
    error_prepend(error, text_is_set(flag) ? "--server" : "server");
    return !text_is_set(flag) && kubeconfig_blame(&selection->cluster, error);
}

static bool resolve_trust(const struct selection *selection, struct connection *connection,
                          struct error *error)
{
    const struct connection_flags *flags = selection->flags;
    /* Either flag sets aside both fields, which could only contradict it. */
    bool overridden = flags->insecure_skip_tls_verify || text_is_set(flags->certificate_authority);
    struct kubeconfig_entry cluster =
        overridden ? (struct kubeconfig_entry){0} : selection->cluster;
    connection->insecure =
        flags->insecure_skip_tls_verify ||
        json_is_true(json_object_get(cluster.fields, "insecure-skip-tls-verify"));
    if (!kubeconfig_read_pem(selection->arena, &cluster, "certificate-authority",
                             flags->certificate_authority, &connection->authority, error)) {
        return false;
    }
    if (connection->authority && connection->insecure) {
        error_write(error, "certificate-authority and insecure-skip-tls-verify are both set");
        return kubeconfig_blame(&cluster, error);
    }
    return true;
}

static bool resolve_server_name(const struct selection *selection, struct connection *connection,
                                struct error *error)
{
    const struct connection_flags *flags = selection->flags;
    /* The configured name belongs to the configured server. */
    bool overridden = text_is_set(flags->server) || text_is_set(flags->tls_server_name);
    struct kubeconfig_entry cluster =
        overridden ? (struct kubeconfig_entry){0} : selection->cluster;
    const char *name =
        selection_text(selection, flags->tls_server_name, &cluster, "tls-server-name");
    if (name && !address_is_host(name)) {
        error_write(error, "tls-server-name is not a host name");
        return kubeconfig_blame(&cluster, error);
    }
    connection->tls_server_name = name;
    return true;
}

bool cluster_resolve(const struct selection *selection, struct connection *connection,
                     struct error *error)
{
    const json_t *fields = selection->cluster.fields;
    connection->disable_compression = selection->flags->disable_compression ||
                                      json_is_true(json_object_get(fields, "disable-compression"));
    if (!resolve_server(selection, connection, error)) {
        return false;
    }
    const char *proxy_url = schema_text(selection->arena, fields, "proxy-url");
    if (!proxy_choose(selection->arena, &connection->address, proxy_url, &connection->proxy,
                      error)) {
        return proxy_url && kubeconfig_blame(&selection->cluster, error);
    }
    return !address_is_secure(&connection->address) ||
           (resolve_trust(selection, connection, error) &&
            resolve_server_name(selection, connection, error));
}
