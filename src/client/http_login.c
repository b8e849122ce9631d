#include <time.h>

#include "client/http_private.h"

/* After a fetch that did not help, a long queue must not run the plugin once for each request. */
enum {
    REST_MS = 10000
};

static bool fetch(struct http *http, struct arena *arena, struct credentials *credentials,
                  struct error *error)
{
    struct credentials_prompt prompt = {http->options.on_prompt, http->options.context};
    return credentials_fetch(arena, http->connection, prompt, credentials, error) &&
           http_send_check_header("Authorization", credentials->authorization, error);
}

static bool has_expired(const struct credentials *credentials)
{
    return credentials->expires && credentials->expires <= time(NULL);
}

static void renew(struct http *http)
{
    struct http_login *login = &http->login;
    arena_reset(&login->arena);
    login->generation++;
    login->broken = !fetch(http, &login->arena, &login->credentials, &login->error);
    if (login->broken) {
        login->rest_until = http->clock + REST_MS;
    } else if (has_expired(&login->credentials)) {
        /* Our clock may be the one that is wrong, so let the server judge. */
        login->credentials.expires = time(NULL) + REST_MS / 1000;
    }
}

bool http_login_ensure(struct http *http, struct error *error)
{
    struct http_login *login = &http->login;
    if (login->broken ? http->clock >= login->rest_until
                      : !login->generation || has_expired(&login->credentials)) {
        renew(http);
    }
    return !login->broken || error_set(error, "%s", login->error.message);
}

bool http_login_review(struct http_transfer *transfer, long status)
{
    struct http *http = transfer->http;
    struct http_login *login = &http->login;
    bool is_current = transfer->login_generation == login->generation;
    if (is_current && login->on_trial && status < 300) {
        login->on_trial = false;
        login->rest_until = 0;
    }
    if (is_current && status == 401 && transfer->login_repeated) {
        /* An aggregated API may refuse everyone, however well the other requests go. */
        login->on_trial = false;
        login->rest_until = http->clock + REST_MS;
    }
    if (status != 401 || transfer->login_repeated || !credentials_can_change(http->connection)) {
        return false;
    }
    if (is_current) {
        if (http->clock < login->rest_until) {
            return false;
        }
        renew(http);
        login->on_trial = true;
        login->rest_until = http->clock + REST_MS;
    }
    transfer->login_repeated = true;
    return true;
}
