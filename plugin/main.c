#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/moment.h"
#include "base/text.h"
#include "complete.h"

enum {
    USUAL_WIDTH = 80,
    LARGE_ALLOCATION = 512 * 1024,
};

const struct command *const COMMANDS[] = {
    &AUDIT_COMMAND,   &TOP_COMMAND,      &EXPLAIN_COMMAND,
    &BROWSE_COMMAND,  &SNAPSHOT_COMMAND, &COMPLETION_COMMAND,
    &VERSION_COMMAND, &HELP_COMMAND,     NULL,
};

const struct command *command_find(const char *name)
{
    const struct command *const *command = COMMANDS;
    while (*command && !text_equal((*command)->name, name)) {
        command++;
    }
    return *command;
}

static struct printer standard_printer(struct arena *arena)
{
    struct winsize size = {0};
    bool terminal = isatty(STDOUT_FILENO);
    if (!terminal || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || !size.ws_col) {
        size.ws_col = USUAL_WIDTH;
    }
    return (struct printer){.stream = stdout,
                            .terminal = terminal,
                            .colour = terminal && !text_is_set(getenv("NO_COLOR")) &&
                                      !text_equal(getenv("TERM"), "dumb"),
                            .width = size.ws_col < WIDEST_SENTENCE ? size.ws_col : WIDEST_SENTENCE,
                            .arena = arena};
}

static enum exit_code unknown_command(struct session *session, const char *name)
{
    for (const struct command *const *command = COMMANDS; *command; command++) {
        if (text_distance(name, (*command)->name) <= 2) {
            return session_fail(session, "unknown command \"%s\"; did you mean %s?", name,
                                (*command)->name);
        }
    }
    return session_fail(session,
                        "unknown command \"%s\". For a quota of that name, use `kubectl "
                        "quota audit %s`; `kubectl quota help` lists the commands",
                        name, text_shell_word(&session->arena, name));
}

static enum exit_code run(struct session *session, int count, char *const *arguments)
{
    if (count > 0 && text_equal(arguments[0], "__complete")) {
        return complete_run(session, count - 1, arguments + 1);
    }
    /* Flags can come before the command, so a first reading only finds out which it is. */
    struct options first = {0};
    if (!flags_parse(&session->arena, count, arguments, FOR_ALL, &first, &session->error) &&
        !first.operands.count) {
        return session_fail(session, "%s\nSee `kubectl quota help`.", session->error.message);
    }
    const char *name = first.operands.count ? first.operands.items[0] : NULL;
    const struct command *command = name ? command_find(name) : &AUDIT_COMMAND;
    if (!command) {
        return unknown_command(session, name);
    }
    struct options *options = &session->options;
    if (!flags_parse(&session->arena, count, arguments, command->bit, options, &session->error)) {
        return session_fail(session, "%s\nSee `kubectl quota help %s`.", session->error.message,
                            command->name);
    }
    if (name) {
        options->operands.items++;
        options->operands.count--;
    }
    if (options->help) {
        help_print(&session->printer, name ? command : NULL);
        return EXIT_CLEAN;
    }
    if (options->operands.count > command->most_operands) {
        return session_fail(session, "unexpected argument \"%s\". Usage: kubectl quota %s %s",
                            options->operands.items[command->most_operands], command->name,
                            command->usage);
    }
    session->printer.format = flag_choice("output", FOR_AUDIT, options->output);
    session->printer.no_headers = options->no_headers;
    return (options->version ? &VERSION_COMMAND : command)->run(session);
}

int main(int count, char **arguments)
{
    setlocale(LC_CTYPE, "");
    signal(SIGPIPE, SIG_IGN);
#ifdef M_MMAP_THRESHOLD
    /* Once it has freed one of libcurl's large buffers, glibc would stop giving memory back. */
    mallopt(M_MMAP_THRESHOLD, LARGE_ALLOCATION);
#endif
    struct session session = {.started_ms = steady_milliseconds()};
    session.printer = standard_printer(&session.arena);
    enum exit_code code = run(&session, count - 1, arguments + 1);
    if (code != EXIT_CANNOT_RUN && (fflush(stdout) != 0 || ferror(stdout))) {
        code = session_fail(&session, "cannot write to standard output: %s", strerror(errno));
    }
    if (code == EXIT_CANNOT_RUN) {
        struct strings lines = text_split(&session.arena, session.error.message, "\n");
        LIST_EACH (line, lines) {
            session_remark(&session, "%s%s", line == lines.items ? "error: " : "  ", *line);
        }
    } else if (session.warned && session.options.warnings_as_errors) {
        session_remark(&session, "error: the server sent a warning");
        code = EXIT_FINDING;
    }
    source_close(&session.source);
    arena_free(&session.arena);
    return (int)code;
}
