#include "base/error.h"

#include <stdio.h>
#include <string.h>

void error_write(struct error *error, const char *format, ...)
{
    struct error written; /* An argument may be the old message. */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(written.message, sizeof written.message, format, arguments);
    va_end(arguments);
    *error = written;
}

void error_prepend(struct error *error, const char *format, ...)
{
    char context[sizeof error->message / 2];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
    error_write(error, "%s: %s", context, error->message);
}
