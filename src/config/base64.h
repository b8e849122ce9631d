/* Base64, as kubeconfigs, JSON Web Tokens and Basic authentication use it. */
#pragma once

#include "base/arena.h"

NEVER_NULL const char *base64_encode(struct arena *arena, const char *text);

/* Takes either alphabet, with or without padding and line breaks. NULL if it is not base64. */
const char *base64_decode(struct arena *arena, const char *encoded);
