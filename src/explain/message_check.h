/* What a refusal from the past meant, and whether it still holds. */
#pragma once

#include "explain/explanation.h"
#include "explain/message.h"

struct explanation explain_message(const struct inquiry *inquiry, const char *namespace,
                                   const struct message *message);
