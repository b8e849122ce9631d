/* Choosing a proxy by Go's rules, which differ from libcurl's in many small ways. */
#pragma once

#include "config/address.h"

/* From the kubeconfig's `proxy_url`, else from the environment. NULL is a direct connection. */
bool proxy_choose(struct arena *arena, const struct address *server, const char *proxy_url,
                  const struct address **proxy, struct error *error);
