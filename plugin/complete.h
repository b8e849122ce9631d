/* The hidden command `__complete WORD...`, on which every script in completions/ calls. */
#pragma once

#include "commands.h"

/* The last word is the one being typed. It answers in kubectl's protocol: one candidate a line,
 * perhaps with a tab and a description, and then a line that directs the shell. */
enum exit_code complete_run(struct session *session, int count, char *const *words);

/* What the kubeconfig, the cluster or the files of --from have of this kind, as the session's
 * options select it. Whatever cannot be read is left out. */
struct strings complete_names(struct session *session, enum value_kind kind, const char *typed);

/* The operands of the completion command. */
struct strings completion_shells(struct arena *arena);
