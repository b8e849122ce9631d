/* Which of a user's ways to authenticate apply. */
#include "base/text.h"
#include "config/resolution.h"

static bool resolve_certificate(const struct resolution *resolution, struct connection_login *login,
                                struct error *error)
{
    const struct kubeconfig_entry *user = &resolution->user;
    if (!kubeconfig_read_pem(resolution->arena, user, "client-certificate",
                             resolution->flags->client_certificate, &login->certificate, error)) {
        return false;
    }
    if (!login->certificate) {
        return true;
    }
    if (!kubeconfig_read_pem(resolution->arena, user, "client-key", resolution->flags->client_key,
                             &login->key, error)) {
        return false;
    }
    if (!login->key) {
        error_write(error, "client-certificate needs client-key");
        return kubeconfig_blame(user, error);
    }
    /* OpenSSL would ask for the passphrase on the terminal, once for each connection. */
    if (strstr(login->key, "ENCRYPTED")) {
        error_write(error, "client-key is encrypted, which kubectl does not support either");
        return kubeconfig_blame(user, error);
    }
    return true;
}

static bool resolve_method(const struct resolution *resolution, struct connection *connection,
                           struct error *error)
{
    const struct connection_login *login = &connection->login;
    bool has_token = login->token || login->token_file;
    bool has_plugin = json_is_object(json_object_get(resolution->user.fields, "exec"));
    bool has_provider = json_is_object(json_object_get(resolution->user.fields, "auth-provider"));
    if (has_token && (login->username || login->password)) {
        return error_set(error, "a token and a username or password are both set; keep one");
    }
    if (has_plugin && has_provider) {
        return error_set(error, "exec and auth-provider are both set; keep one");
    }
    if (has_token || login->username) {
        return true;
    }
    if (has_provider) {
        return oidc_resolve(resolution, connection, error) || error_wrap(error, "auth-provider");
    }
    return !has_plugin || login->certificate || plugin_resolve(resolution, connection, error) ||
           error_wrap(error, "exec");
}

bool login_resolve(const struct resolution *resolution, struct connection *connection,
                   struct error *error)
{
    if (!address_is_secure(&connection->address)) {
        return true;
    }
    const struct connection_flags *flags = resolution->flags;
    const struct kubeconfig_entry *user = &resolution->user;
    connection->login = (struct connection_login){
        .token = resolution_text(resolution, flags->token, user, "token"),
        .token_file = text_is_set(flags->token)
                          ? NULL
                          : kubeconfig_path(resolution->arena, user, "tokenFile"),
        .username = resolution_text(resolution, flags->username, user, "username"),
        .password = resolution_text(resolution, flags->password, user, "password"),
    };
    return resolve_certificate(resolution, &connection->login, error) &&
           (resolve_method(resolution, connection, error) || kubeconfig_blame(user, error));
}
