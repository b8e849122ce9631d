/* The browse command. */
#include <signal.h>
#include <unistd.h>

#include "commands.h"
#include "tui/tui.h"

static enum exit_code run(struct session *session)
{
    struct selection selection = {0};
    /* The source is opened first, so that a credential plugin finds an ordinary terminal. */
    if (!tui_check(&session->error) || !session_open(session) ||
        !session_select(session, &session->source, &selection, &session->error)) {
        return EXIT_CANNOT_RUN;
    }
    struct tui_ending ending =
        tui_run(&session->source, &selection, session->printer.colour, &session->error);
    enum exit_code code = ending.failed ? EXIT_CANNOT_RUN : EXIT_CLEAN;
    if (ending.signal && ending.signal != SIGINT) {
        raise(ending.signal);
    }
    if (ending.source_taken) {
        _exit((int)code);
    }
    return code;
}

const struct command BROWSE_COMMAND = {
    .name = "browse",
    .run = run,
    .bit = FOR_BROWSE,
    .usage = "[FLAGS]",
    .summary = "Browse namespaces, quotas and holders, live",
    .description = "Shows what audit, top and explain show in one view, which follows the cluster "
                   "as it changes. It opens on the current namespace, and Esc leads to the others. "
                   "Press ? there for the keys.",
    .examples = "# The current namespace\n kubectl quota browse\n"
                "# Every namespace, worst first\n kubectl quota browse -A\n"
                "# A snapshot, with no cluster\n kubectl quota browse --from snapshot.json",
};
