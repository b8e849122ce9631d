/* What to show the server now, from wherever the connection's login says to get it. */
#pragma once

#include "config/connection.h"

struct credentials {
    const char *authorization;     /* the value of that header, or NULL */
    const char *certificate, *key; /* PEM, or NULL */
    int64_t expires;               /* seconds since 1970; 0 is never */
};

/* Told before and after a plugin has the terminal. */
struct credentials_prompt {
    void (*notify)(void *context, bool starting); /* optional */
    void *context;
};

/* May read files and run a plugin or kubectl; nothing is cached. Safe from any thread. */
bool credentials_fetch(struct arena *arena, const struct connection *connection,
                       struct credentials_prompt prompt, struct credentials *credentials,
                       struct error *error);

/* Whether fetching again could give something else. */
bool credentials_can_change(const struct connection *connection);

/* The parts of credentials_fetch for a plugin and for the oidc provider. */
bool plugin_fetch(struct arena *arena, const struct connection *connection,
                  struct credentials_prompt prompt, struct credentials *credentials,
                  struct error *error);
bool oidc_fetch(struct arena *arena, const struct connection *connection,
                struct credentials *credentials, struct error *error);

/* The Authorization value for a token, or NULL without one. */
const char *credentials_bearer(struct arena *arena, const char *token);
