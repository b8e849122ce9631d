/* Which server to talk to and as whom, worked out from flags, kubeconfigs and the environment as
 * kubectl works it out. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "config/address.h"

/* kubectl's global flags. NULL, false or empty where one was not given. */
struct connection_flags {
    const char *kubeconfig, *context, *cluster, *user, *namespace, *server;
    const char *token, *username, *password;
    const char *as, *as_uid;
    struct strings as_groups, as_user_extras;
    const char *certificate_authority, *client_certificate, *client_key, *tls_server_name;
    const char *request_timeout, *kuberc;
    bool insecure_skip_tls_verify, disable_compression;
    bool never_prompt; /* standard input is taken, or nobody is there to answer */
    bool silent; /* completion: a credential plugin's stderr is dropped, and its time is short */
};

/* A credential plugin: the `exec` of a kubeconfig's user. */
struct connection_plugin {
    const char *command, *api_version, *install_hint;
    struct strings arguments;
    struct strings environment; /* NAME=VALUE */
    const char *cluster;        /* JSON for spec.cluster, if the plugin asked for it */
    bool wants_terminal, needs_terminal;
};

/* Where a user of the oidc provider keeps the token, and how kubectl is made to refresh it. */
struct connection_oidc {
    const char *kubeconfig, *user;
    struct strings kubectl_arguments;
};

/* How to prove who we are. Over plain http it is empty. */
struct connection_login {
    const char *token, *token_file, *username, *password;
    const char *certificate, *key; /* PEM */
    const struct connection_plugin *plugin;
    const struct connection_oidc *oidc;
};

struct connection_header {
    const char *name, *value;
};

struct connection {
    const char *context;   /* its name; NULL in a pod, or with flags alone */
    const char *namespace; /* from -n, the context or the pod, else "default" */
    const char *server;    /* the URL, without credentials or a final slash */

    struct address address;      /* the parts of `server` */
    const struct address *proxy; /* NULL for a direct connection */
    const char *authority;       /* PEM that replaces the system's authorities, or NULL */
    const char *tls_server_name;
    bool insecure, disable_compression;
    bool has_timeout;
    int64_t timeout_ms; /* from --request-timeout; 0 is no limit */

    struct connection_login login;
    struct {
        LIST_OF(struct connection_header);
    } impersonation;
    bool never_prompt, silent; /* as in the flags */
};

/* Contacts nothing and runs nothing. The result lives in the arena. */
bool connection_resolve(struct arena *arena, const struct connection_flags *flags,
                        struct connection *connection, struct error *error);

/* The sorted names in the merged kubeconfig's "contexts", "clusters" or "users". */
bool connection_list_names(struct arena *arena, const struct connection_flags *flags,
                           const char *section, struct strings *names, struct error *error);
