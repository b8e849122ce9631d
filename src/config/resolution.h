/* The steps of connection_resolve, and the kubeconfig entries that they all work from. */
#pragma once

#include "config/connection.h"
#include "config/kubeconfig.h"

struct resolution {
    struct arena *arena;
    const struct connection_flags *flags;
    struct kubeconfig_entry context, cluster, user;
};

/* connection_resolve, given the folder in which a pod finds its service account. */
bool connection_resolve_with_account(struct arena *arena, const struct connection_flags *flags,
                                     const char *account_folder, struct connection *connection,
                                     struct error *error);

/* The server, its TLS settings and the proxy. The other steps come after this one. */
bool cluster_resolve(const struct resolution *resolution, struct connection *connection,
                     struct error *error);

bool login_resolve(const struct resolution *resolution, struct connection *connection,
                   struct error *error);

bool impersonation_resolve(const struct resolution *resolution, struct connection *connection,
                           struct error *error);

/* The part of login_resolve for a user with `exec`. */
bool plugin_resolve(const struct resolution *resolution, struct connection *connection,
                    struct error *error);

/* The part of login_resolve for a user with `auth-provider`. */
bool oidc_resolve(const struct resolution *resolution, struct connection *connection,
                  struct error *error);

/* A copy of a flag if it was given, else of the entry's field. NULL if neither is set. */
const char *resolution_text(const struct resolution *resolution, const char *flag,
                            const struct kubeconfig_entry *entry, const char *field);
