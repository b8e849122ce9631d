/* Asking a server which resources it has. */
#pragma once

#include "api/resource.h"
#include "client/http.h"

struct discovery *discovery_start(struct http *http, struct catalog *catalog);

/* Waits for its own requests, and frees it. The catalog then is `discovered`, or has a `failure`.
 */
void discovery_finish(struct discovery *discovery);
