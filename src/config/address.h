/* The URL of a server or a proxy, taken apart. */
#pragma once

#include "base/error.h"

struct address {
    const char *scheme;    /* lower case */
    const char *login;     /* "USER:PASSWORD", still escaped, or NULL */
    const char *host;      /* lower case; an IPv6 address has no brackets */
    const char *host_port; /* as a Host header gives it */
    const char *path;      /* without a query or a final slash, so often empty */
    int port;              /* the scheme's own if none was written */
};

/* Text without a scheme is http. An error never repeats the text, which may hold a password. */
bool address_parse(struct arena *arena, const char *text, struct address *address,
                   struct error *error);

/* Whether this is a name or an IP address, with nothing that a URL would read as more. */
bool address_is_host(const char *host);

/* The host as a URL holds it: in brackets if it is an IPv6 address. */
const char *address_url_host(struct arena *arena, const char *host);

bool address_is_secure(const struct address *address);
