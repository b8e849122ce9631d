/* The completion command, which prints a file of completions/. */
#include "base/text.h"
#include "complete.h"

static const struct {
    const char *shell, *text;
} SCRIPTS[] = {
#include "completion_scripts.inc"
};

struct strings completion_shells(struct arena *arena)
{
    struct strings shells = {0};
    for (size_t index = 0; index < COUNT_OF(SCRIPTS); index++) {
        LIST_PUSH(arena, shells, SCRIPTS[index].shell);
    }
    return shells;
}

static enum exit_code run(struct session *session)
{
    const struct strings *operands = &session->options.operands;
    for (size_t index = 0; operands->count && index < COUNT_OF(SCRIPTS); index++) {
        if (text_equal(SCRIPTS[index].shell, operands->items[0])) {
            fputs(SCRIPTS[index].text, session->printer.stream);
            return EXIT_CLEAN;
        }
    }
    struct strings shells = completion_shells(&session->arena);
    return session_fail(session, "completion takes one of %s",
                        strings_join(&session->arena, &shells, ", "));
}

const struct command COMPLETION_COMMAND = {
    .name = "completion",
    .run = run,
    .bit = FOR_OTHERS,
    .usage = "bash|zsh|fish|kubectl",
    .most_operands = 1,
    .operand = VALUE_SHELL,
    .summary = "Print a script for tab completion",
    .description = "Prints a script for tab completion. Those for bash, zsh and fish complete "
                   "`kubectl-quota`. The one for kubectl completes `kubectl quota` in any shell "
                   "that completes kubectl, once it is on PATH as kubectl_complete-quota.",
    .examples = "# For kubectl quota\n"
                "kubectl quota completion kubectl > ~/.local/bin/kubectl_complete-quota\n"
                "chmod +x ~/.local/bin/kubectl_complete-quota\n"
                "# For kubectl-quota, in ~/.bashrc\n"
                "source <(kubectl-quota completion bash)",
};
