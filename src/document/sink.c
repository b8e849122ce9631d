#include "document/sink.h"

#include <string.h>

static bool is_named(const char *name, size_t length, const char *expected)
{
    return length && *name == *expected && strlen(expected) == length &&
           memcmp(name, expected, length) == 0;
}

bool sink_is_unwanted(const struct sink *sink, const char *name, size_t length)
{
    for (const char *const *each = sink->unwanted; each && *each; each++) {
        if (is_named(name, length, *each)) {
            return true;
        }
    }
    return false;
}

bool sink_takes_items(const struct sink *sink, const char *name, size_t length)
{
    return sink->item && is_named(name, length, "items");
}

bool sink_refuse_depth(struct sink *sink, long line, struct error *error)
{
    return sink_fail(sink, line, error, "nested deeper than the limit of %d levels", LIMIT_DEPTH);
}

bool sink_refuse_size(struct sink *sink, long line, struct error *error)
{
    return sink_fail(sink, line, error, "an object is larger than the limit of %d MiB or %d values",
                     LIMIT_MEBIBYTES, LIMIT_VALUES);
}

/* kubectl would keep only the later array, but the earlier one has been passed on by now. */
bool sink_refuse_second_items(struct sink *sink, long line, struct error *error)
{
    return sink_fail(sink, line, error,
                     "\"items\" appears twice; two YAML lists need a line of --- between them");
}
