/* Why something failed, in words for the user. The caller owns the struct. */
#pragma once

#include "base/arena.h"

struct error {
    char message[1024];
};

void error_write(struct error *error, const char *format, ...) PRINTF_LIKE(2);
void error_prepend(struct error *error, const char *format, ...) PRINTF_LIKE(2);

static inline bool error_failure(void)
{
    return false;
}

/* Both give false, so that a failing function can end with `return error_set(...)`.
 * error_wrap puts "context: " before the message that is there. */
#define error_set(...) (error_write(__VA_ARGS__), error_failure())
#define error_wrap(...) (error_prepend(__VA_ARGS__), error_failure())
