/* The one table of flags, which drives parsing, help and completion. */
#pragma once

#include "config/connection.h"

enum command_bit {
    FOR_AUDIT = 1,
    FOR_TOP = 2,
    FOR_EXPLAIN = 4,
    FOR_BROWSE = 8,
    FOR_SNAPSHOT = 16,
    FOR_OTHERS = 32,
    FOR_READERS = FOR_AUDIT | FOR_TOP | FOR_EXPLAIN | FOR_BROWSE | FOR_SNAPSHOT,
    FOR_ALL = FOR_READERS | FOR_OTHERS,
};

struct options {
    struct connection_flags connection;
    struct strings operands;       /* without the command's name */
    const struct flag *unfinished; /* the last argument, if it is a flag that lacks its value */

    bool help, version, all_namespaces, no_headers, warnings_as_errors, match_server_version;
    const char *output, *selector, *server_version, *verbosity, *cache_directory;
    struct strings from;

    bool problems, all_contexts;
    const char *above, *sort_by, *namespace_selector, *settle;
    struct strings fail_on, contexts;

    const char *quota, *by;

    struct strings files;
    bool recursive;
    const char *message, *dry_run;
};

enum flag_type {
    FLAG_SWITCH, /* bool */
    FLAG_TEXT,   /* const char *; the last one wins */
    FLAG_REPEAT, /* struct strings */
    FLAG_LIST,   /* struct strings, also split at commas */
};

/* What a flag's value, or a command's operand, names. */
enum value_kind {
    VALUE_OTHER,
    VALUE_FILE,
    VALUE_MANIFEST,
    VALUE_CONTEXT,
    VALUE_CLUSTER,
    VALUE_USER,
    VALUE_NAMESPACE,
    VALUE_QUOTA,
    VALUE_KEY,
    VALUE_WORKLOAD,
    VALUE_COMMAND,
    VALUE_SHELL,
};

struct flag {
    const char *name;
    char letter;
    enum flag_type type;
    size_t offset;     /* in struct options */
    unsigned commands; /* that take it */
    const char *placeholder, *help;
    /* The only values that it takes, between commas. One that ends in "=" is a prefix. */
    const char *choices;
    enum value_kind value;
    bool global; /* one of kubectl's own, which help lists apart */
};

/* Ends with a NULL name. A name can stand twice, for different commands. */
extern const struct flag FLAGS[];

/* NULL if none of the commands takes it. `name` may have "_" for "-"; if it is NULL, `letter` is
 * looked up. */
const struct flag *flag_find(const char *name, size_t length, char letter, unsigned commands);

/* Reads flags as kubectl does. Those that none of the commands takes, and bad choices, are errors.
 * After a failure, `options` holds what came before it. */
bool flags_parse(struct arena *arena, int count, char *const *arguments, unsigned commands,
                 struct options *options, struct error *error);

/* Where a value stands among a flag's choices; 0 for NULL. */
int flag_choice(const char *name, unsigned command, const char *value);
