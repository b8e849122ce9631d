/* The help and version commands. */
#include "base/text.h"
#include "commands.h"

enum {
    FLAG_COLUMN = 30,
    COMMAND_COLUMN = 14,
};

static void print_entry(const struct printer *printer, const char *term, int column,
                        const char *text)
{
    struct printer plain = *printer;
    plain.colour = false;
    if ((int)strlen(term) > column - 4) {
        print_line(&plain, STYLE_PLAIN, arena_printf(printer->arena, "  %s", term));
        term = "";
    }
    print_paragraph(&plain, arena_printf(printer->arena, "  %-*s  ", column - 4, term),
                    (size_t)column, text);
}

static void print_heading(const struct printer *printer, const char *heading)
{
    print_line(printer, STYLE_PLAIN, "");
    print_line(printer, STYLE_STRONG, heading);
}

static void print_flags(const struct printer *printer, unsigned command, bool global)
{
    struct arena *arena = printer->arena;
    for (const struct flag *flag = FLAGS; flag->name; flag++) {
        if (!(flag->commands & command) || flag->global != global) {
            continue;
        }
        const char *term = arena_printf(
            arena, "%s--%s%s%s", flag->letter ? arena_printf(arena, "-%c, ", flag->letter) : "    ",
            flag->name, flag->placeholder ? " " : "", text_or(flag->placeholder, ""));
        const char *text = flag->help;
        if (flag->choices) {
            struct strings choices = text_split(arena, flag->choices, ",");
            choices.items[0] = arena_printf(arena, "%s (default)", choices.items[0]);
            text = arena_printf(arena, "%s: %s%s", text, strings_join(arena, &choices, ", "),
                                text_ends_with(flag->choices, "=") ? "KEY" : "");
        }
        print_entry(printer, term, FLAG_COLUMN, text);
    }
}

static void print_examples(const struct printer *printer, const char *examples)
{
    print_heading(printer, "Examples:");
    struct strings lines = text_split(printer->arena, examples, "\n");
    LIST_EACH (line, lines) {
        print_line(printer, **line == '#' ? STYLE_FAINT : STYLE_PLAIN,
                   arena_printf(printer->arena, "  %s", *line));
    }
}

static void print_overview(const struct printer *printer)
{
    print_paragraph(printer, "", 0,
                    "Recounts the usage of Kubernetes resource quotas, shows where the stored "
                    "number has drifted, and explains why creates are refused. It only reads.");
    print_heading(printer, "Usage:");
    print_line(printer, STYLE_PLAIN, "  kubectl quota [COMMAND] [FLAGS]");
    print_heading(printer, "Commands:");
    for (const struct command *const *command = COMMANDS; *command; command++) {
        print_entry(printer, (*command)->name, COMMAND_COLUMN, (*command)->summary);
    }
    print_examples(printer, "# Audit the current namespace\n kubectl quota\n"
                            "# Find trouble anywhere in the cluster\n kubectl quota -A --problems\n"
                            "# Why does this Deployment lack pods?\n"
                            "kubectl quota explain deploy/web\n"
                            "# Will this release fit?\n"
                            "helm template ./chart | kubectl quota explain -f -");
    print_heading(printer, "Flags of audit:");
    print_flags(printer, FOR_AUDIT, false);
    print_heading(printer, "Flags of kubectl, for every command:");
    print_flags(printer, FOR_AUDIT, true);
    print_heading(printer, "Exit codes:");
    print_entry(printer, "0", 5, "No finding, and everything was checked");
    print_entry(printer, "1", 5, "Drift, or something is or would be refused");
    print_entry(printer, "2", 5, "Could not run");
    print_entry(printer, "3", 5, "No finding, but something could not be checked");
}

void help_print(const struct printer *printer, const struct command *command)
{
    if (!command) {
        print_overview(printer);
        return;
    }
    print_paragraph(printer, "", 0, text_or(command->description, command->summary));
    print_heading(printer, "Usage:");
    print_line(printer, STYLE_PLAIN,
               arena_printf(printer->arena, "  kubectl quota %s%s%s", command->name,
                            *command->usage ? " " : "", command->usage));
    if (command->examples) {
        print_examples(printer, command->examples);
    }
    if (command->bit & FOR_READERS) {
        print_heading(printer, "Flags:");
        print_flags(printer, command->bit, false);
        print_line(printer, STYLE_PLAIN, "");
        print_line(printer, STYLE_PLAIN,
                   "kubectl's own flags work too; `kubectl quota help` lists them.");
    }
}

static enum exit_code run_help(struct session *session)
{
    const struct strings *operands = &session->options.operands;
    const struct command *command = operands->count ? command_find(operands->items[0]) : NULL;
    if (operands->count && !command) {
        return session_fail(session, "unknown command \"%s\"; `kubectl quota help` lists them",
                            operands->items[0]);
    }
    help_print(&session->printer, command);
    return EXIT_CLEAN;
}

static enum exit_code run_version(struct session *session)
{
    print_line(&session->printer, STYLE_PLAIN, "kubectl-quota v" QUOTA_VERSION);
    return EXIT_CLEAN;
}

const struct command HELP_COMMAND = {
    .name = "help",
    .run = run_help,
    .bit = FOR_OTHERS,
    .usage = "[COMMAND]",
    .most_operands = 1,
    .operand = VALUE_COMMAND,
    .summary = "Show a command's flags and examples",
};

const struct command VERSION_COMMAND = {
    .name = "version",
    .run = run_version,
    .bit = FOR_OTHERS,
    .usage = "",
    .summary = "Print the plugin's version",
};
