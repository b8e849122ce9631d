/* The user's policy on credential plugins. kubectl cannot enforce it inside another program. */
#pragma once

#include "base/error.h"

/* Fails unless the kuberc file (`flag`, else KUBERC, else the default) lets the command run.
 * A policy that cannot be understood allows nothing. */
bool kuberc_check_plugin(struct arena *arena, const char *flag, const char *command,
                         struct error *error);
