/* Asking a server which resources it has. */
#pragma once

#include "api/resource.h"
#include "client/http.h"

/* Runs until no request is left. The catalog then is `discovered`, or has a `failure`. */
void discovery_run(struct http *http, struct catalog *catalog);
