#include "base/buffer.h"
#include "config/resolution.h"
#include "sandbox.h"

struct example {
    const char *kubeconfig; /* the text of ~/.kube/config, or NULL for no such file */
    const char *expected;   /* part of what `describe` gives */
    struct connection_flags flags;
    const char *environment;
};

#define STRINGS(...)                                                                               \
    {                                                                                              \
        (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), 0                \
    }

static void describe_field(struct buffer *text, const char *name, const char *value)
{
    if (value) {
        value = text_or(text_after(value, sandbox.folder), value);
        const char *label = text_after(value, "-----BEGIN ");
        buffer_printf(text, " %s=%.*s", name, (int)strcspn(text_or(label, value), label ? "-" : ""),
                      text_or(label, value));
    }
}

/* "SERVER NAMESPACE", each other setting as NAME=VALUE, and a full stop. Or "error: MESSAGE". */
static const char *describe(const struct connection_flags *flags)
{
    struct connection connection;
    struct error error;
    if (!connection_resolve_with_account(&sandbox.arena, flags, "account", &connection, &error)) {
        assert_keeps_secret(error.message);
        return arena_printf(&sandbox.arena, "error: %s", error.message);
    }
    const struct connection_login *login = &connection.login;
    struct buffer text = {0};
    buffer_printf(&text, "%s %s", connection.server, connection.namespace);
    describe_field(&text, "authority", connection.authority);
    describe_field(&text, "insecure", connection.insecure ? "yes" : NULL);
    describe_field(&text, "name", connection.tls_server_name);
    describe_field(&text, "token", login->token);
    describe_field(&text, "file", login->token_file);
    describe_field(&text, "username", login->username);
    describe_field(&text, "certificate", login->certificate);
    describe_field(&text, "key", login->key);
    describe_field(&text, "plugin", login->plugin ? login->plugin->command : NULL);
    describe_field(&text, "oidc", login->oidc ? login->oidc->user : NULL);
    LIST_EACH (header, connection.impersonation) {
        describe_field(&text, text_after(header->name, "Impersonate-"), header->value);
    }
    if (connection.has_timeout) {
        buffer_printf(&text, " timeout=%lld", (long long)connection.timeout_ms);
    }
    buffer_add(&text, ".");
    return buffer_finish(&text, &sandbox.arena);
}

static void check(const struct example *examples, size_t count)
{
    for (const struct example *example = examples; example < examples + count; example++) {
        remove(".kube/config");
        if (example->kubeconfig) {
            sandbox_write(".kube/config", example->kubeconfig);
        }
        sandbox_set_environment(example->environment);
        assert_holds(describe(&example->flags), example->expected);
    }
}

#define EXAMPLE(text, outcome, ...)                                                                \
    {                                                                                              \
        .kubeconfig = (text), .expected = (outcome), __VA_ARGS__                                   \
    }
#define PLAIN KUBECONFIG("", "")

TEST(files_are_merged_entry_by_entry)
{
    sandbox_write("empty", "");
    sandbox_write("broken", "clusters: [");
    sandbox_write("full", KUBECONFIG("tls-server-name: full", "token: full"));
    sandbox_write("cluster", "clusters: [{name: lab, cluster: {server: 'https://other.invalid'}}]");
    sandbox_write("context", "current-context: there\n"
                             "contexts: [{name: there, context: {cluster: lab, namespace: shop}}]");
    const struct example examples[] = {
        EXAMPLE(PLAIN, "https://lab.invalid default."),
        EXAMPLE(PLAIN, "https://lab.invalid default.", .environment = "KUBECONFIG="),
        EXAMPLE(PLAIN, "token=full.", .environment = "KUBECONFIG=:missing:empty::full"),
        EXAMPLE(NULL, "other.invalid default token=full.",
                .environment = "KUBECONFIG=cluster:full"),
        EXAMPLE(NULL, "lab.invalid default name=full", .environment = "KUBECONFIG=full:cluster"),
        EXAMPLE(NULL, "lab.invalid shop name=full.", .environment = "KUBECONFIG=context:full"),
        EXAMPLE(NULL, "token=full.", .environment = "KUBECONFIG=full:context:full"),
        EXAMPLE(NULL, "error: broken", .environment = "KUBECONFIG=full:broken"),
        EXAMPLE(NULL, "token=full.", .flags.kubeconfig = "full",
                .environment = "KUBECONFIG=broken"),
        EXAMPLE(PLAIN, "error: full:empty: No such file", .flags.kubeconfig = "full:empty"),
        EXAMPLE(PLAIN, "error: no configuration found in missing",
                .environment = "KUBECONFIG=missing"),
        EXAMPLE(NULL, "error: no configuration found",
                .environment = "KUBERNETES_MASTER=lab.invalid"),
    };
    check(examples, COUNT_OF(examples));
}

TEST(faults_in_a_file_are_named_by_field)
{
    const struct example examples[] = {
        EXAMPLE("clusters: null\ncontexts:\nusers: [null]\nmore: 1", "no configuration found"),
        EXAMPLE("[s3cret]", "config: the document must be a mapping"),
        EXAMPLE("kind: Secret", "config: not a kubeconfig"),
        EXAMPLE("clusters: {}", "config: clusters must be a list"),
        EXAMPLE("users: [{name: a}, {name: a}]", "config: user \"a\" is defined twice"),
        EXAMPLE("users: [{name: no}]", "config: users[0].name must be text; put it in quotes"),
        EXAMPLE(KUBECONFIG("", "token: [s3cret]"), "users[0].user.token must be text"),
        EXAMPLE(KUBECONFIG("", "token: \"s3cret\\0\""), "users[0].user.token must not hold a NUL"),
        EXAMPLE(KUBECONFIG("", "token: \"s3cret"), "error: "),
        EXAMPLE(KUBECONFIG("", "token: *s3cret"), "error: "),
        EXAMPLE(KUBECONFIG("", "token: !!int s3cret"), "error: "),
        EXAMPLE("{\"users\": [{\"user\": {\"token\": \"s3cret\\q\"}}]}", "error: "),
        EXAMPLE(KUBECONFIG("", "exec: {args: [a, 1]}"), "user.exec.args[1] must be text"),
        EXAMPLE(KUBECONFIG("", "as-user-extra: {a: b}"), "user.as-user-extra.a must be a list"),
        EXAMPLE(KUBECONFIG("insecure-skip-tls-verify: 'true'", ""), "must be true or false"),
    };
    check(examples, COUNT_OF(examples));
}

TEST(names_must_exist)
{
    const char *dangling =
        "current-context: c\ncontexts: [{name: c, context: {cluster: gone, user: gone}}]";
    const struct example examples[] = {
        EXAMPLE(PLAIN, "config; did you mean \"here\"?", .flags.context = "hree"),
        EXAMPLE(PLAIN, "error: cluster \"nowhere\" does not exist", .flags.cluster = "nowhere"),
        EXAMPLE(PLAIN, "error: user \"nobody\" does not exist", .flags.user = "nobody"),
        EXAMPLE("current-context: gone", "current-context: context \"gone\" does not exist"),
        EXAMPLE(PLAIN "current-context: ''", "current-context is not set"),
        EXAMPLE(PLAIN "current-context: ''", "lab.invalid default.", .flags.cluster = "lab"),
        EXAMPLE(PLAIN "current-context: gone", "lab.invalid default.", .flags.context = "here"),
        EXAMPLE(dangling, "context \"c\": its cluster \"gone\" does not exist"),
        EXAMPLE(dangling, "https://flag.invalid default.", .flags.server = "https://flag.invalid"),
        EXAMPLE(KUBECONFIG("server: ''", ""), "cluster \"lab\": server is not set"),
    };
    check(examples, COUNT_OF(examples));
}

TEST(server_and_trust)
{
    sandbox_write(".kube/ca.crt", PEM("BESIDE"));
    sandbox_write("ca.crt", PEM("WORKING"));
    sandbox_write("notes", "s3cret");
    assert_int_equal(symlink(".kube/config", "link"), 0);
    const char *with_file = KUBECONFIG("certificate-authority: ca.crt", "");
    const char *named = KUBECONFIG("tls-server-name: api", "");
    const struct example examples[] = {
        EXAMPLE(with_file, "authority=BESIDE."),
        EXAMPLE(with_file, "authority=WORKING.", .flags.kubeconfig = "link"),
        EXAMPLE(with_file, "authority=WORKING.", .flags.certificate_authority = "ca.crt"),
        EXAMPLE(with_file, "default insecure=yes.", .flags.insecure_skip_tls_verify = true),
        EXAMPLE(KUBECONFIG("insecure-skip-tls-verify: true", ""), "default authority=WORKING.",
                .flags.certificate_authority = "ca.crt"),
        EXAMPLE(KUBECONFIG("certificate-authority: ca.crt, insecure-skip-tls-verify: true", ""),
                "cluster \"lab\": certificate-authority and insecure-skip-tls-verify are both set"),
        EXAMPLE(KUBECONFIG("certificate-authority-data: \"LS0tLS1CRUdJ\\nTiBEQVRBLS0tLS0K\"", ""),
                "authority=DATA."),
        EXAMPLE(KUBECONFIG("certificate-authority-data: '!'", ""), "authority-data is not base64"),
        EXAMPLE(KUBECONFIG("certificate-authority-data: YQ==", ""), "does not decode to PEM"),
        EXAMPLE(KUBECONFIG("certificate-authority: ca.crt, certificate-authority-data: YQ==", ""),
                "are both set"),
        EXAMPLE(KUBECONFIG("certificate-authority: gone", ""), "/.kube/gone: No such file"),
        EXAMPLE(KUBECONFIG("certificate-authority: ../notes", ""), "/notes: not in PEM form"),
        EXAMPLE(named, "name=api."),
        EXAMPLE(named, "name=flag.", .flags.tls_server_name = "flag"),
        EXAMPLE(named, "https://flag.invalid default.", .flags.server = "https://flag.invalid"),
        EXAMPLE(PLAIN, "is not a host name", .flags.tls_server_name = "api@other.invalid/"),
        EXAMPLE(PLAIN, "https://a.invalid/k8s default.",
                .flags.server = "https://u:s3cret@a.invalid/k8s/?q"),
        EXAMPLE(PLAIN, "--server: the URL's scheme", .flags.server = "ftp://u:s3cret@a.invalid"),
        EXAMPLE(KUBECONFIG("proxy-url: 'socks5h://u:s3cret@p.invalid'", ""),
                "\"lab\": proxy-url: the scheme"),
        EXAMPLE(PLAIN, "timeout=90000.", .flags.request_timeout = "1m30s"),
        EXAMPLE(PLAIN, "timeout=0.", .flags.request_timeout = "0"),
        EXAMPLE(PLAIN, "error: --request-timeout", .flags.request_timeout = "1d"),
    };
    check(examples, COUNT_OF(examples));
}

#define EXEC "exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: login}"
#define OIDC "auth-provider: {name: oidc, config: {idp-issuer-url: u, client-id: c}}"
#define PAIR "client-certificate: me.crt, client-key: me.key"

TEST(one_way_to_log_in_is_chosen)
{
    sandbox_write(".kube/me.crt", PEM("MINE"));
    sandbox_write(".kube/me.key", PEM("KEY"));
    sandbox_write("flag.pem", PEM("FLAG"));
    sandbox_write("locked.key", PEM("ENCRYPTED PRIVATE KEY"));
    const struct example examples[] = {
        EXAMPLE(KUBECONFIG("", "token: t, tokenFile: f"), "token=t file=/.kube/f."),
        EXAMPLE(KUBECONFIG("", "token: t, tokenFile: f"), "token=flag.", .flags.token = "flag"),
        EXAMPLE(KUBECONFIG("", "token: t, " PAIR), "token=t certificate=MINE key=KEY."),
        EXAMPLE(KUBECONFIG("", "client-certificate-data: YQ==, client-key-data: YQ=="),
                "certificate=FLAG key=FLAG.",
                .flags = {.client_certificate = "flag.pem", .client_key = "flag.pem"}),
        EXAMPLE(KUBECONFIG("", "client-certificate: me.crt"),
                "client-certificate needs client-key"),
        EXAMPLE(KUBECONFIG("", PAIR), "client-key is encrypted", .flags.client_key = "locked.key"),
        EXAMPLE(KUBECONFIG("", PAIR ", client-key: '-----BEGIN KEY----- s3cret'"),
                "client-key: must name a file"),
        EXAMPLE(KUBECONFIG("", "token: s3cret, password: s3cret"),
                "user \"me\": a token and a username"),
        EXAMPLE(KUBECONFIG("", EXEC), "default plugin=login."),
        EXAMPLE(KUBECONFIG("", EXEC), "default token=flag.", .flags.token = "flag"),
        EXAMPLE(KUBECONFIG("", EXEC ", username: u"), "default username=u."),
        EXAMPLE(KUBECONFIG("", EXEC ", " PAIR), "key=KEY."),
        EXAMPLE(KUBECONFIG("", EXEC ", " OIDC), "exec and auth-provider are both set"),
        EXAMPLE(KUBECONFIG("", OIDC), "oidc=me."),
        EXAMPLE(KUBECONFIG("", "auth-provider: {name: oidc}"), "needs idp-issuer-url"),
        EXAMPLE(KUBECONFIG("", "auth-provider: {name: gcp}"), "gke-gcloud-auth-plugin"),
        EXAMPLE(KUBECONFIG("", EXEC ", as: a, " PAIR), "http://a.invalid:80 default User=a.",
                .flags = {.server = "a.invalid:80", .token = "flag"}),
    };
    check(examples, COUNT_OF(examples));
}

TEST(impersonation)
{
    const char *full =
        KUBECONFIG("", "as: a, as-uid: '7', as-groups: [g, h], as-user-extra: {x.io/k: [v, w]}");
    const struct example examples[] = {
        EXAMPLE(full, "User=a Uid=7 Group=g Group=h Extra-x.io%2Fk=v Extra-x.io%2Fk=w."),
        EXAMPLE(
            full, "User=b Uid=7 Group=i,j Extra-k=a=b.",
            .flags = {.as = "b", .as_groups = STRINGS("i,j"), .as_user_extras = STRINGS("k=a=b")}),
        EXAMPLE(PLAIN, "needs a user", .flags.as_groups = STRINGS("g")),
        EXAMPLE(full, "is not KEY=VALUE", .flags.as_user_extras = STRINGS("k")),
    };
    check(examples, COUNT_OF(examples));
}

#define IN_POD "KUBERNETES_SERVICE_HOST=fd00::1;KUBERNETES_SERVICE_PORT=443"

TEST(a_pod_uses_its_service_account)
{
    check(&(struct example)EXAMPLE(NULL, "no configuration found", .environment = IN_POD), 1);
    assert_int_equal(mkdir("account", 0700), 0);
    sandbox_write("account/token", "t");
    sandbox_write("account/ca.crt", PEM("POD"));
    sandbox_write("account/namespace", "own\n");
    const struct example examples[] = {
        EXAMPLE(NULL, "https://[fd00::1]:443 own authority=POD file=/account/token.",
                .environment = IN_POD),
        EXAMPLE(NULL, ":443 set authority", .environment = IN_POD ";POD_NAMESPACE=set"),
        EXAMPLE(NULL, ":443 flag authority=POD token=flag User=a timeout=1000.",
                .environment = IN_POD,
                .flags = {.namespace = "flag", .token = "flag", .as = "a", .request_timeout = "1"}),
        EXAMPLE(PLAIN, "https://lab.invalid own.", .environment = IN_POD),
        EXAMPLE(NULL, "https://flag.invalid own.", .environment = IN_POD,
                .flags.server = "https://flag.invalid"),
        EXAMPLE(PLAIN, "https://lab.invalid default.", .environment = "POD_NAMESPACE=set"),
        EXAMPLE(NULL, "no configuration found", .environment = "KUBERNETES_SERVICE_HOST=fd00::1"),
    };
    check(examples, COUNT_OF(examples));
}

#define PLUGIN(fields) KUBECONFIG("", "exec: {apiVersion: client.authentication.k8s.io/" fields "}")

TEST(a_plugin_is_checked_before_it_runs)
{
    const struct example examples[] = {
        EXAMPLE(PLUGIN("v1, command: ./bin/../login, interactiveMode: Never"),
                "plugin=/.kube/login."),
        EXAMPLE(PLUGIN("v1, command: login"), "user \"me\": exec: interactiveMode must be"),
        EXAMPLE(PLUGIN("v1alpha1, command: login"), "exec: apiVersion must be"),
        EXAMPLE(PLUGIN("v1beta1"), "exec: command is not set"),
        EXAMPLE(PLUGIN("v1beta1, command: a, env: [{value: s3cret}]"), "env[0] has no name"),
    };
    check(examples, COUNT_OF(examples));
}

#define ALLOW(list) "credentialPluginPolicy: Allowlist\ncredentialPluginAllowlist: " list

TEST(kuberc_decides_which_plugins_run)
{
    const struct {
        const char *kuberc, *expected, *environment;
    } policies[] = {
        {"kind: Preference", "plugin=sh.", NULL},
        {"credentialPluginPolicy: AllowAll", "plugin=sh.", NULL},
        {"credentialPluginPolicy: DenyAll", "kuberc: credentialPluginPolicy is DenyAll", NULL},
        {"credentialPluginPolicy: DenyAll", "plugin=sh.", "KUBERC=off"},
        {"credentialPluginPolicy: DenyAll", "plugin=sh.", "KUBECTL_KUBERC=false"},
        {"", "exec: gone: No such file", "KUBERC=gone"},
        {"credentialPluginPolicy: denyall", "must be AllowAll, DenyAll or Allowlist", NULL},
        {"credentialPluginPolicy: [", "error: ", NULL},
        {"credentialPluginAllowlist: [{command: sh}]", "needs the Allowlist policy", NULL},
        {ALLOW("[]"), "needs a credentialPluginAllowlist", NULL},
        {ALLOW("[{command: aws}, {command: sh}]"), "plugin=sh.", NULL},
        {ALLOW("[{name: sh}]"), "plugin=sh.", NULL},
        {ALLOW("[{command: /bin/sh}]"), "plugin=sh.", "PATH=/bin"},
        {ALLOW("[{command: aws}]"), "\"sh\" is not in credentialPluginAllowlist", NULL},
        {ALLOW("[{command: sh}, {command: /bin/../bin/sh}]"), "Allowlist[1].command must be", NULL},
    };
    for (size_t index = 0; index < COUNT_OF(policies); index++) {
        sandbox_write(".kube/kuberc", policies[index].kuberc);
        check(&(struct example)EXAMPLE(PLUGIN("v1beta1, command: sh"), policies[index].expected,
                                       .environment = policies[index].environment),
              1);
    }
}

TEST(names_are_listed_in_order)
{
    sandbox_write("one", "users: [{name: c}, {name: a}]");
    sandbox_write("two", "users: [{name: b}, {name: a}]\ncontexts: [{name: d}]");
    sandbox_set_environment("KUBECONFIG=one:two");
    struct strings names;
    struct error error;
    struct connection_flags flags = {0};
    assert_true(connection_list_names(&sandbox.arena, &flags, "users", &names, &error));
    assert_string_equal(strings_join(&sandbox.arena, &names, " "), "a b c");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(files_are_merged_entry_by_entry),
        SANDBOX_TEST(faults_in_a_file_are_named_by_field),
        SANDBOX_TEST(names_must_exist),
        SANDBOX_TEST(server_and_trust),
        SANDBOX_TEST(one_way_to_log_in_is_chosen),
        SANDBOX_TEST(impersonation),
        SANDBOX_TEST(a_pod_uses_its_service_account),
        SANDBOX_TEST(a_plugin_is_checked_before_it_runs),
        SANDBOX_TEST(kuberc_decides_which_plugins_run),
        SANDBOX_TEST(names_are_listed_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
