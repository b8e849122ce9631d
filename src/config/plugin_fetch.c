/* Running a credential plugin and reading its ExecCredential. */
#include <pthread.h>
#include <unistd.h>

#include "base/moment.h"
#include "base/text.h"
#include "config/credentials.h"
#include "config/path.h"
#include "config/process.h"
#include "config/schema.h"

/* There is one terminal, however many clusters are being read. */
static pthread_mutex_t terminal_lock = PTHREAD_MUTEX_INITIALIZER;

static const struct schema reply_fields[] = {
    TEXT_FIELD("apiVersion"),
    OBJECT_FIELD("status", TEXT_FIELD("token"), TEXT_FIELD("expirationTimestamp"),
                 TEXT_FIELD("clientCertificateData"), TEXT_FIELD("clientKeyData")),
    {0},
};

static struct strings build_environment(struct arena *arena, const struct connection_plugin *plugin,
                                        bool interactive)
{
    struct strings environment = {0};
    LIST_EACH (assignment, plugin->environment) {
        LIST_PUSH(arena, environment, *assignment);
    }
    /* Nothing here needs escaping: the version is one of two known texts, and the rest is JSON. */
    const char *request =
        arena_printf(arena,
                     "KUBERNETES_EXEC_INFO={\"kind\":\"ExecCredential\",\"apiVersion\":\"%s\","
                     "\"spec\":{%s\"interactive\":%s}}",
                     plugin->api_version,
                     plugin->cluster ? arena_printf(arena, "\"cluster\":%s,", plugin->cluster) : "",
                     interactive ? "true" : "false");
    LIST_PUSH(arena, environment, request);
    return environment;
}

static bool run_on_terminal(const struct process *process, struct credentials_prompt prompt,
                            struct buffer *output, struct error *error)
{
    pthread_mutex_lock(&terminal_lock);
    if (prompt.notify) {
        prompt.notify(prompt.context, true);
    }
    bool succeeded = process_run(process, output, error);
    if (prompt.notify) {
        prompt.notify(prompt.context, false);
    }
    pthread_mutex_unlock(&terminal_lock);
    return succeeded;
}

static bool run(struct arena *arena, const struct connection *connection,
                struct credentials_prompt prompt, struct buffer *output, struct error *error)
{
    const struct connection_plugin *plugin = connection->login.plugin;
    bool interactive = plugin->wants_terminal && !connection->never_prompt && isatty(STDIN_FILENO);
    if (plugin->needs_terminal && !interactive) {
        return error_set(error, "interactiveMode is Always, but standard input is not a terminal "
                                "that it can have");
    }
    struct process process = {
        .program = path_find_program(arena, plugin->command),
        .arguments = plugin->arguments,
        .environment = build_environment(arena, plugin, interactive),
        .interactive = interactive,
        .silent = connection->silent,
    };
    if (!process.program) {
        const char *hint = text_or(plugin->install_hint, "");
        return error_set(error, "not found, or not executable%s%s", *hint ? ". " : "",
                         text_printable(arena, text_trim(arena, hint, strlen(hint))));
    }
    return interactive ? run_on_terminal(&process, prompt, output, error)
                       : process_run(&process, output, error);
}

static bool read_reply(struct arena *arena, const struct connection_plugin *plugin, json_t *reply,
                       struct credentials *credentials, struct error *error)
{
    if (!schema_check(reply, reply_fields, error)) {
        return error_wrap(error, "its reply");
    }
    if (!text_equal(schema_text(arena, reply, "apiVersion"), plugin->api_version)) {
        return error_set(error, "its reply's apiVersion is not the kubeconfig's, %s",
                         plugin->api_version);
    }
    const json_t *status = json_object_get(reply, "status");
    *credentials = (struct credentials){
        .authorization = credentials_bearer(arena, schema_text(arena, status, "token")),
        .certificate = schema_text(arena, status, "clientCertificateData"),
        .key = schema_text(arena, status, "clientKeyData"),
    };
    if (!credentials->certificate != !credentials->key) {
        return error_set(error,
                         "its reply has only one of clientCertificateData and clientKeyData");
    }
    if (!credentials->authorization && !credentials->certificate) {
        return error_set(error, "its reply has no token and no certificate in status");
    }
    const char *expiry = schema_text(arena, status, "expirationTimestamp");
    return !expiry || moment_parse(expiry, &credentials->expires) ||
           error_set(error, "its reply's expirationTimestamp is not an RFC 3339 time");
}

bool plugin_fetch(struct arena *arena, const struct connection *connection,
                  struct credentials_prompt prompt, struct credentials *credentials,
                  struct error *error)
{
    struct buffer output = {0};
    bool ran = run(arena, connection, prompt, &output, error);
    const char *text = buffer_finish(&output, arena);
    if (!ran) {
        return false;
    }
    /* The parser's own message would quote the reply, which is a secret. */
    json_t *reply = json_loads(text, 0, NULL);
    bool read = reply ? read_reply(arena, connection->login.plugin, reply, credentials, error)
                      : error_set(error, "its output is not an ExecCredential in JSON");
    json_decref(reply);
    return read;
}
