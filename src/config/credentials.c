#include "config/credentials.h"

#include <time.h>

#include "base/text.h"
#include "config/base64.h"
#include "config/path.h"

/* The kubelet replaces a pod's token well before it expires, without telling anyone. */
enum {
    TOKEN_FILE_SECONDS = 60
};

const char *credentials_bearer(struct arena *arena, const char *token)
{
    return text_is_set(token) ? arena_printf(arena, "Bearer %s", token) : NULL;
}

static bool fetch_token_file(struct arena *arena, const struct connection_login *login,
                             struct credentials *credentials, struct error *error)
{
    const char *token = path_read_trimmed(arena, login->token_file, error);
    if (token && !*token) {
        error_write(error, "%s: the file is empty", login->token_file);
    }
    credentials->authorization = credentials_bearer(arena, text_or(token, login->token));
    credentials->expires = time(NULL) + TOKEN_FILE_SECONDS;
    return credentials->authorization || error_wrap(error, "tokenFile");
}

bool credentials_fetch(struct arena *arena, const struct connection *connection,
                       struct credentials_prompt prompt, struct credentials *credentials,
                       struct error *error)
{
    const struct connection_login *login = &connection->login;
    *credentials = (struct credentials){.certificate = login->certificate, .key = login->key};
    if (login->plugin) {
        return plugin_fetch(arena, connection, prompt, credentials, error) ||
               error_wrap(error, "credential plugin %s", login->plugin->command);
    }
    if (login->oidc) {
        return oidc_fetch(arena, connection, credentials, error) ||
               error_wrap(error, "oidc token of user \"%s\"", login->oidc->user);
    }
    if (login->token_file) {
        return fetch_token_file(arena, login, credentials, error);
    }
    if (login->username) {
        const char *pair =
            arena_printf(arena, "%s:%s", login->username, text_or(login->password, ""));
        credentials->authorization = arena_printf(arena, "Basic %s", base64_encode(arena, pair));
    } else {
        credentials->authorization = credentials_bearer(arena, login->token);
    }
    return true;
}

bool credentials_can_change(const struct connection *connection)
{
    const struct connection_login *login = &connection->login;
    return login->plugin || login->oidc || login->token_file;
}
