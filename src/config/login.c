/* Which of a user's ways to authenticate apply. */
#include "base/text.h"
#include "config/selection.h"

static bool resolve_certificate(const struct selection *selection, struct connection_login *login,
                                struct error *error)
{
    const struct kubeconfig_entry *user = &selection->user;
    if (!kubeconfig_read_pem(selection->arena, user, "client-certificate",
                             selection->flags->client_certificate, &login->certificate, error)) {
        return false;
    }
    if (!login->certificate) {
        return true;
    }
    if (!kubeconfig_read_pem(selection->arena, user, "client-key", selection->flags->client_key,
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

static bool resolve_method(const struct selection *selection, struct connection *connection,
                           struct error *error)
{
    const struct connection_login *login = &connection->login;
    bool has_token = login->token || login->token_file;
    bool has_plugin = json_is_object(json_object_get(selection->user.fields, "exec"));
    bool has_provider = json_is_object(json_object_get(selection->user.fields, "auth-provider"));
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
        return oidc_resolve(selection, connection, error) || error_wrap(error, "auth-provider");
    }
    return !has_plugin || login->certificate || plugin_resolve(selection, connection, error) ||
           error_wrap(error, "exec");
}

bool login_resolve(const struct selection *selection, struct connection *connection,
                   struct error *error)
{
    if (!address_is_secure(&connection->address)) {
        return true;
    }
    const struct connection_flags *flags = selection->flags;
    const struct kubeconfig_entry *user = &selection->user;
    connection->login = (struct connection_login){
        .token = selection_text(selection, flags->token, user, "token"),
        .token_file =
            text_is_set(flags->token) ? NULL : kubeconfig_path(selection->arena, user, "tokenFile"),
        .username = selection_text(selection, flags->username, user, "username"),
        .password = selection_text(selection, flags->password, user, "password"),
    };
    return resolve_certificate(selection, &connection->login, error) &&
           (resolve_method(selection, connection, error) || kubeconfig_blame(user, error));
}
