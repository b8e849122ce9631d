/* The commands, each in a file of its own, and what they share. */
#pragma once

#include "flags.h"
#include "output/printer.h"
#include "source/recount.h"

enum exit_code {
    EXIT_CLEAN = 0,
    EXIT_FINDING = 1,
    EXIT_CANNOT_RUN = 2,
    EXIT_UNCHECKED = 3,
};

/* One run of the program. */
struct session {
    struct arena arena;
    struct options options;
    struct printer printer;
    struct error error; /* printed if the command gives EXIT_CANNOT_RUN */
    struct source source;
    int64_t started_ms;
    /* A fleet's threads share these. */
    _Atomic int64_t progress_ms;
    _Atomic bool progress_shown, prompting, warned;
};

struct command {
    const char *name;
    enum exit_code (*run)(struct session *session);
    enum command_bit bit;
    const char *usage; /* after the name */
    size_t most_operands;
    enum value_kind operand;
    const char *summary, *description, *examples;
};

/* Ends with NULL. */
extern const struct command *const COMMANDS[];
extern const struct command AUDIT_COMMAND, TOP_COMMAND, EXPLAIN_COMMAND, BROWSE_COMMAND,
    SNAPSHOT_COMMAND, COMPLETION_COMMAND, HELP_COMMAND, VERSION_COMMAND;

const struct command *command_find(const char *name);

/* NULL gives the help for the whole program. */
void help_print(const struct printer *printer, const struct command *command);

/* Sets the session's error, and gives EXIT_CANNOT_RUN. */
#define session_fail(session, ...) (error_write(&(session)->error, __VA_ARGS__), EXIT_CANNOT_RUN)

/* Opens the session's source: the files of --from, or else the cluster. */
bool session_open(struct session *session);

/* Opens another source, on a context of its own. It may be called from any thread. */
bool session_connect(struct session *session, const char *context, struct source *source,
                     struct error *error);

/* The namespace and labels that the flags ask for, in an open source. */
bool session_select(const struct session *session, struct source *source,
                    struct selection *selection, struct error *error);
bool session_settle(struct session *session, int64_t *milliseconds);

/* Call before printing results. */
void session_end_progress(struct session *session);

/* A line on standard error, such as "No quotas in namespace shop." */
void session_remark(struct session *session, const char *format, ...) PRINTF_LIKE(2);

/* Says so if the recount found no quotas, and tells whether that is a complete answer. */
bool session_remark_on_empty(struct session *session, const struct recount *recount);
