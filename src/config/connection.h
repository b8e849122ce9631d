/* Which server to talk to and as whom, worked out from flags, kubeconfigs and the environment as
 * kubectl works it out. */
#pragma once

#include <stdint.h>

#include "base/error.h"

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

struct connection {
    const char *context;   /* its name; NULL in a pod, or with flags alone */
    const char *namespace; /* from -n, the context or the pod, else "default" */
    const char *server;    /* the URL, without credentials or a final slash */
};

/* Contacts nothing and runs nothing. The result lives in the arena. */
bool connection_resolve(struct arena *arena, const struct connection_flags *flags,
                        struct connection *connection, struct error *error);

/* The sorted names in the merged kubeconfig's "contexts", "clusters" or "users". */
bool connection_list_names(struct arena *arena, const struct connection_flags *flags,
                           const char *section, struct strings *names, struct error *error);
