/* The oidc auth-provider. A refresh token may work only once, so whoever spends it must save its
 * successor in the kubeconfig. That is left to kubectl: this program writes no file. */
#include <pthread.h>
#include <stdlib.h>
#include <time.h>

#include "base/text.h"
#include "config/base64.h"
#include "config/credentials.h"
#include "config/path.h"
#include "config/process.h"
#include "config/resolution.h"
#include "config/schema.h"

enum {
    EXPIRY_MARGIN_SECONDS = 10
};

/* Several contexts may share a user, and so one refresh token. */
static pthread_mutex_t refresh_lock = PTHREAD_MUTEX_INITIALIZER;

static const json_t *provider_settings(const struct kubeconfig_entry *user)
{
    return json_object_get(json_object_get(user->fields, "auth-provider"), "config");
}

/* Any request makes kubectl refresh; this one needs no permission. */
static struct strings build_kubectl_arguments(const struct resolution *resolution)
{
    const struct connection_flags *flags = resolution->flags;
    const char *const options[][2] = {
        {"raw", "/version"},
        {"request-timeout", text_or(flags->request_timeout, "30s")},
        {"kubeconfig", flags->kubeconfig},
        {"context", resolution->context.name},
        {"cluster", flags->cluster},
        {"user", flags->user},
        {"server", flags->server},
        {"certificate-authority", flags->certificate_authority},
        {"tls-server-name", flags->tls_server_name},
        {"insecure-skip-tls-verify", flags->insecure_skip_tls_verify ? "true" : NULL},
    };
    struct arena *arena = resolution->arena;
    struct strings arguments = {0};
    LIST_PUSH(arena, arguments, "get");
    for (size_t index = 0; index < COUNT_OF(options); index++) {
        if (text_is_set(options[index][1])) {
            LIST_PUSH(arena, arguments,
                      arena_printf(arena, "--%s=%s", options[index][0], options[index][1]));
        }
    }
    return arguments;
}

bool oidc_resolve(const struct resolution *resolution, struct connection *connection,
                  struct error *error)
{
    struct arena *arena = resolution->arena;
    const json_t *provider = json_object_get(resolution->user.fields, "auth-provider");
    const char *name = text_or(schema_text(arena, provider, "name"), "");
    if (text_equal(name, "gcp") || text_equal(name, "azure")) {
        return error_set(error, "%s was removed from kubectl; use the credential plugin %s", name,
                         text_equal(name, "gcp") ? "gke-gcloud-auth-plugin" : "kubelogin");
    }
    if (!text_equal(name, "oidc")) {
        return error_set(error, "\"%s\" is unknown; the only provider is oidc", name);
    }
    const json_t *settings = provider_settings(&resolution->user);
    if (!schema_text(arena, settings, "idp-issuer-url") ||
        !schema_text(arena, settings, "client-id")) {
        return error_set(error, "config needs idp-issuer-url and client-id");
    }
    struct connection_oidc oidc = {
        .kubeconfig = resolution->user.file,
        .user = resolution->user.name,
        .kubectl_arguments = build_kubectl_arguments(resolution),
    };
    connection->login.oidc = ARENA_CLONE(arena, &oidc);
    return true;
}

/* The `exp` claim of a JSON Web Token, or 0. Checking its signature is the server's job. */
static int64_t read_expiry(struct arena *arena, const char *token)
{
    struct strings parts = text_split(arena, text_or(token, ""), ".");
    const char *payload = parts.count >= 2 ? base64_decode(arena, parts.items[1]) : NULL;
    json_t *claims = json_loads(text_or(payload, ""), JSON_DECODE_INT_AS_REAL, NULL);
    double expiry = json_number_value(json_object_get(claims, "exp"));
    json_decref(claims);
    return expiry > 0 && expiry < 1e18 ? (int64_t)expiry : 0;
}

static bool load_token(struct arena *arena, const struct connection_oidc *oidc,
                       struct credentials *credentials, struct error *error)
{
    struct kubeconfig config;
    struct kubeconfig_entry user;
    bool loaded = kubeconfig_load(arena, oidc->kubeconfig, &config, error) &&
                  kubeconfig_find(&config, KUBECONFIG_USERS, oidc->user, &user, error);
    if (loaded) {
        const char *token = schema_text(arena, provider_settings(&user), "id-token");
        credentials->authorization = credentials_bearer(arena, token);
        credentials->expires = read_expiry(arena, token) - EXPIRY_MARGIN_SECONDS;
    }
    kubeconfig_free(&config);
    return loaded;
}

static bool refresh_token(struct arena *arena, const struct connection *connection,
                          struct credentials *credentials, struct error *error)
{
    /* Being cut short between spending the token and saving the next would log the user out. */
    if (connection->silent) {
        return error_set(error, "it has expired");
    }
    struct process process = {
        .program = path_find_program(arena, text_or(getenv("KUBECTL_PATH"), "kubectl")),
        .arguments = connection->login.oidc->kubectl_arguments,
    };
    if (!process.program) {
        return error_set(error, "it has expired, and kubectl, which refreshes it, was not found");
    }
    struct buffer output = {0};
    struct error failure = {"saved no new one"};
    /* The request may fail after a refresh that worked, so only the saved token counts. */
    process_run(&process, &output, &failure);
    buffer_free(&output);
    return load_token(arena, connection->login.oidc, credentials, error) &&
           (credentials->expires + EXPIRY_MARGIN_SECONDS > time(NULL) ||
            error_set(error, "it has expired, and kubectl %s", failure.message));
}

bool oidc_fetch(struct arena *arena, const struct connection *connection,
                struct credentials *credentials, struct error *error)
{
    pthread_mutex_lock(&refresh_lock);
    bool fetched =
        load_token(arena, connection->login.oidc, credentials, error) &&
        (credentials->expires > time(NULL) || refresh_token(arena, connection, credentials, error));
    pthread_mutex_unlock(&refresh_lock);
    return fetched;
}
