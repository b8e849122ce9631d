#include <fcntl.h>
#include <pthread.h>
#include <signal.h>

#include "config/base64.h"
#include "config/credentials.h"
#include "config/path.h"
#include "sandbox.h"

#define VERSION "client.authentication.k8s.io/v1beta1"
#define PLUGIN(fields) "exec: {apiVersion: " VERSION ", command: ../login, " fields "}"
#define REPLY(status) "echo '{\"apiVersion\": \"" VERSION "\", \"status\": {" status "}}'"
#define TOKEN_REPLY REPLY("\"token\": \"t\"")

static struct connection resolve(const char *kubeconfig, struct connection_flags flags)
{
    struct connection connection;
    struct error error;
    sandbox_write(".kube/config", kubeconfig);
    if (!connection_resolve(&sandbox.arena, &flags, &connection, &error)) {
        fail_msg("%s", error.message);
    }
    return connection;
}

/* "AUTHORIZATION, CERTIFICATE, KEY, EXPIRY." or "error: MESSAGE". */
static const char *fetch(struct connection connection)
{
    struct credentials credentials;
    struct error error;
    if (!credentials_fetch(&sandbox.arena, &connection, (struct credentials_prompt){0},
                           &credentials, &error)) {
        assert_keeps_secret(error.message);
        return arena_printf(&sandbox.arena, "error: %s", error.message);
    }
    return arena_printf(&sandbox.arena, "%s, %s, %s, %lld.",
                        text_or(credentials.authorization, "-"),
                        text_or(credentials.certificate, "-"), text_or(credentials.key, "-"),
                        (long long)credentials.expires);
}

static const char *fetch_from(const char *kubeconfig)
{
    return fetch(resolve(kubeconfig, (struct connection_flags){.never_prompt = true}));
}

static void write_script(const char *path, const char *commands)
{
    sandbox_write(path, arena_printf(&sandbox.arena, "#!/bin/sh\n%s\n", commands));
}

static const char *read_file(const char *path)
{
    struct error error;
    return text_or(path_read_trimmed(&sandbox.arena, path, &error), "");
}

TEST(static_credentials)
{
    sandbox_write(".kube/token", " from-file\r\n");
    sandbox_write(".kube/empty", "\n");
    const char *const examples[][2] = {
        {KUBECONFIG("", ""), "-, -, -, 0."},
        {KUBECONFIG("", "token: t"), "Bearer t, -, -, 0."},
        {KUBECONFIG("", "username: me, password: pw"), "Basic bWU6cHc=,"},
        {KUBECONFIG("", "token: t, tokenFile: token"), "Bearer from-file,"},
        {KUBECONFIG("", "token: t, tokenFile: gone"), "Bearer t,"},
        {KUBECONFIG("", "tokenFile: gone"), "/.kube/gone: No such file"},
        {KUBECONFIG("", "tokenFile: empty"), "/.kube/empty: the file is empty"},
    };
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        assert_holds(fetch_from(examples[index][0]), examples[index][1]);
    }
}

TEST(replies_of_a_plugin)
{
    const char *const examples[][2] = {
        {TOKEN_REPLY, "Bearer t, -, -, 0."},
        {REPLY("\"token\": \"t\", \"expirationTimestamp\": \"1970-01-01T02:00:00+01:00\""),
         ", 3600."},
        {REPLY("\"clientCertificateData\": \"c\", \"clientKeyData\": \"k\""), "-, c, k, 0."},
        {REPLY("\"clientKeyData\": \"s3cret\""), "only one of"},
        {REPLY(""), "no token and no certificate"},
        {REPLY("\"token\": [\"s3cret\"]"), "its reply: status.token must be text"},
        {REPLY("\"token\": \"s3cret\", \"expirationTimestamp\": \"soon\""), "not an RFC 3339 time"},
        {"echo '{\"status\": {\"token\": \"s3cret\"}}'", "apiVersion is not the kubeconfig's"},
        {"echo s3cret", "not an ExecCredential"},
        {"echo s3cret; exit 7", "/login: failed with exit code 7"},
        {"kill -TERM $$", "was ended by signal 15"},
        {"exec yes s3cret", "printed more than 4 MiB"},
        /* What the plugin leaves running holds its output open until we have gone on. */
        {"(while [ -e \"$0\" ]; do sleep 0.1; done) 2>&- &\n" TOKEN_REPLY, "Bearer t,"},
    };
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        write_script("login", examples[index][0]);
        assert_holds(fetch_from(KUBECONFIG("", PLUGIN(""))), examples[index][1]);
    }
}

TEST(a_plugin_gets_its_arguments_environment_and_cluster)
{
    sandbox_set_environment("KEPT=outer;REPLACED=outer");
    write_script(
        "login",
        "printf '%s|' \"$@\" $KEPT $REPLACED \"$KUBERNETES_EXEC_INFO\" >seen\n" TOKEN_REPLY);
    assert_holds(fetch_from(KUBECONFIG("disable-compression: true, extensions: [{name: "
                                       "client.authentication.k8s.io/exec, extension: {a: 1}}]",
                                       PLUGIN("args: ['a b', '$HOME', ''], env: [{name: REPLACED, "
                                              "value: inner}], provideClusterInfo: true"))),
                 "Bearer t,");
    assert_string_equal(
        read_file("seen"),
        "a b|$HOME||outer|inner|{\"kind\":\"ExecCredential\",\"apiVersion\":\"" VERSION
        "\",\"spec\":{\"cluster\":{\"server\":\"https://lab.invalid\","
        "\"disable-compression\":true,\"config\":{\"a\":1}},\"interactive\":false}}|");
}

TEST(a_plugin_that_cannot_run_is_explained)
{
    assert_holds(fetch_from(KUBECONFIG("", PLUGIN("installHint: \"Get it\\e[2J\\n\""))),
                 "/login: not found, or not executable. Get it?[2J");
    assert_holds(fetch_from(KUBECONFIG("", PLUGIN("interactiveMode: Always"))), "not a terminal");
}

TEST(a_plugin_does_not_inherit_an_ignored_sigpipe)
{
    signal(SIGPIPE, SIG_IGN);
    write_script("login", "kill -PIPE $$");
    assert_holds(fetch_from(KUBECONFIG("", PLUGIN(""))), "was ended by signal 13");
}

TEST(completion_does_not_wait_for_a_slow_plugin)
{
    write_script("login", "exec sleep 600");
    assert_holds(
        fetch(resolve(KUBECONFIG("", PLUGIN("")), (struct connection_flags){.silent = true})),
        "took more than");
}

struct fetcher {
    pthread_t thread;
    const struct connection *connection;
    int notices;
    bool succeeded;
};

static void count_notice(void *context, bool starting)
{
    ((struct fetcher *)context)->notices += starting ? 10 : 1;
}

static void *fetch_in_thread(void *context)
{
    struct fetcher *fetcher = context;
    struct arena arena = {0};
    struct credentials credentials;
    struct error error;
    fetcher->succeeded =
        credentials_fetch(&arena, fetcher->connection,
                          (struct credentials_prompt){count_notice, fetcher}, &credentials, &error);
    arena_free(&arena);
    return NULL;
}

TEST(plugins_take_turns_at_the_terminal)
{
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    assert_int_equal(dup2(open(ptsname(terminal), O_RDWR | O_NOCTTY), STDIN_FILENO), STDIN_FILENO);
    write_script("login", "[ -t 0 ] && mkdir turn && sleep 0.05 && rmdir turn && " TOKEN_REPLY);
    struct connection connection =
        resolve(KUBECONFIG("", PLUGIN("")), (struct connection_flags){0});
    struct fetcher fetchers[4] = {0};
    for (size_t index = 0; index < COUNT_OF(fetchers); index++) {
        fetchers[index].connection = &connection;
        pthread_create(&fetchers[index].thread, NULL, fetch_in_thread, &fetchers[index]);
    }
    for (size_t index = 0; index < COUNT_OF(fetchers); index++) {
        pthread_join(fetchers[index].thread, NULL);
        assert_true(fetchers[index].succeeded);
        assert_int_equal(fetchers[index].notices, 11);
    }
    assert_holds(fetch_from(KUBECONFIG("", PLUGIN(""))), "exit code 1");
    assert_holds(fetch(resolve(KUBECONFIG("", PLUGIN("interactiveMode: Never")),
                               (struct connection_flags){0})),
                 "exit code 1");
}

static const char *oidc_kubeconfig(const char *claims)
{
    return arena_printf(&sandbox.arena,
                        KUBECONFIG("", "auth-provider: {name: oidc, config: {idp-issuer-url: u, "
                                       "client-id: c, id-token: h.%s.s3cret}}"),
                        base64_encode(&sandbox.arena, claims));
}

TEST(kubectl_refreshes_an_expired_oidc_token)
{
    const char *valid = oidc_kubeconfig("{\"exp\": 9000000010}");
    const char *expired = oidc_kubeconfig("{\"exp\": 1000}");
    sandbox_set_environment("KUBECTL_PATH=./kubectl");
    assert_holds(fetch_from(valid), ".s3cret, -, -, 9000000000.");
    assert_holds(fetch_from(expired), "kubectl, which refreshes it, was not found");
    write_script("kubectl", "exit 1");
    assert_holds(fetch_from(expired), "it has expired, and kubectl failed with exit code 1");
    sandbox_write("refreshed", valid);
    write_script("kubectl", "echo \"$@\" >seen; cp refreshed .kube/config");
    assert_holds(fetch_from(expired), "9000000000.");
    assert_string_equal(read_file("seen"),
                        "get --raw=/version --request-timeout=30s --context=here");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(static_credentials),
        SANDBOX_TEST(replies_of_a_plugin),
        SANDBOX_TEST(a_plugin_gets_its_arguments_environment_and_cluster),
        SANDBOX_TEST(a_plugin_that_cannot_run_is_explained),
        SANDBOX_TEST(a_plugin_does_not_inherit_an_ignored_sigpipe),
        SANDBOX_TEST(completion_does_not_wait_for_a_slow_plugin),
        SANDBOX_TEST(plugins_take_turns_at_the_terminal),
        SANDBOX_TEST(kubectl_refreshes_an_expired_oidc_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
