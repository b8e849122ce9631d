/* Working out what the word being typed is, and answering the shell. */
#include "complete.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

enum directive {
    DIRECT_FILES = 0,
    DIRECT_NO_SPACE = 2,
    DIRECT_NO_FILES = 4,
    DIRECT_EXTENSIONS = 8,
};

enum {
    GIVE_UP_SECONDS = 5,
};

struct request {
    struct session *session;
    const char *head;     /* the finished items of a list, with their commas */
    const char *typed;    /* what follows them */
    struct strings taken; /* values that the line has already */
    size_t offered;
    bool open_ended; /* the latest candidate is only the start of a value */
};

static void offer(struct request *request, const char *value, const char *description)
{
    struct arena *arena = &request->session->arena;
    const char *word = arena_printf(arena, "%s%s", request->head, value);
    /* kubectl's bash script expands candidates, so one that holds $(...) would be run. */
    bool plain = text_equal(text_shell_word(arena, word), word);
    if (plain && text_after(value, request->typed) && !strings_contain(&request->taken, value)) {
        printf("%s%s%s\n", word, description ? "\t" : "", text_or(description, ""));
        request->offered++;
        request->open_ended = text_ends_with(value, "=");
    }
}

static enum directive offer_each(struct request *request, struct strings values)
{
    LIST_EACH (value, values) {
        offer(request, *value, NULL);
    }
    return request->offered == 1 && request->open_ended ? DIRECT_NO_FILES | DIRECT_NO_SPACE
                                                        : DIRECT_NO_FILES;
}

static enum directive offer_kind(struct request *request, enum value_kind kind)
{
    switch (kind) {
    case VALUE_FILE:
        return DIRECT_FILES;
    case VALUE_MANIFEST:
        fputs("json\nyaml\nyml\n", stdout);
        return DIRECT_EXTENSIONS;
    case VALUE_COMMAND:
        for (const struct command *const *command = COMMANDS; *command; command++) {
            offer(request, (*command)->name, (*command)->summary);
        }
        return DIRECT_NO_FILES;
    case VALUE_SHELL:
        return offer_each(request, completion_shells(&request->session->arena));
    default:
        return offer_each(request, complete_names(request->session, kind, request->typed));
    }
}

static enum directive offer_flag_values(struct request *request, const struct flag *flag)
{
    struct arena *arena = &request->session->arena;
    const char *comma = strrchr(request->typed, ',');
    if (flag->type == FLAG_LIST && comma) {
        request->head = arena_strndup(arena, request->typed, (size_t)(comma + 1 - request->typed));
        request->taken = text_split(arena, request->head, ",");
        request->typed = comma + 1;
    }
    return flag->choices ? offer_each(request, text_split(arena, flag->choices, ","))
                         : offer_kind(request, flag->value);
}

static enum directive offer_flags(struct request *request, const struct command *command)
{
    struct arena *arena = &request->session->arena;
    for (const struct flag *flag = FLAGS; flag->name; flag++) {
        if (flag->commands & command->bit) {
            offer(request, arena_printf(arena, "--%s", flag->name), flag->help);
            if (flag->letter) {
                offer(request, arena_printf(arena, "-%c", flag->letter), flag->help);
            }
        }
    }
    return DIRECT_NO_FILES;
}

/* Reads the words before the one being typed into the session's options. The command is NULL if
 * they name none yet. False if the line is wrong already. */
static bool read_line(struct session *session, const struct strings *words,
                      const struct command **command)
{
    char *const *arguments = (char *const *)words->items;
    struct options *options = &session->options;
    struct options first = {0};
    flags_parse(&session->arena, (int)words->count, arguments, FOR_ALL, &first, &session->error);
    *command = first.operands.count ? command_find(first.operands.items[0]) : NULL;
    if (first.operands.count && !*command) {
        return false;
    }
    bool parsed = flags_parse(&session->arena, (int)words->count, arguments,
                              *command ? (*command)->bit : FOR_ALL, options, &session->error);
    if (options->operands.count) {
        options->operands.items++;
        options->operands.count--;
    }
    return parsed || options->unfinished;
}

static enum directive answer(struct session *session, struct strings words, const char *typed)
{
    const struct options *options = &session->options;
    struct request request = {session, .head = "", .typed = typed};
    bool is_flag = typed[0] == '-' && !strings_contain(&words, "--");
    const char *equals = is_flag ? strchr(typed, '=') : NULL;
    if (equals) {
        LIST_PUSH(&session->arena, words,
                  arena_strndup(&session->arena, typed, (size_t)(equals - typed)));
        request.typed = equals + 1;
    }
    const struct command *command = NULL;
    if (!read_line(session, &words, &command) || (equals && !options->unfinished)) {
        return DIRECT_NO_FILES;
    }
    if (options->unfinished) {
        return offer_flag_values(&request, options->unfinished);
    }
    if (is_flag) {
        return offer_flags(&request, command ? command : &AUDIT_COMMAND);
    }
    if (!command) {
        return offer_kind(&request, VALUE_COMMAND);
    }
    request.taken = options->operands;
    return options->operands.count < command->most_operands ? offer_kind(&request, command->operand)
                                                            : DIRECT_NO_FILES;
}

static void give_up(int signal_number)
{
    (void)signal_number;
    static const char NOTHING[] = {':', '0' + DIRECT_NO_FILES, '\n'};
    _exit(write(STDOUT_FILENO, NOTHING, sizeof NOTHING) < 0 ? EXIT_CANNOT_RUN : EXIT_CLEAN);
}

/* The user is in the middle of a line, so nothing may ask, print or linger. In a session of its
 * own, not even a credential plugin can open /dev/tty. */
static bool leave_terminal(void)
{
    setsid();
    signal(SIGALRM, give_up);
    alarm(GIVE_UP_SECONDS);
    return freopen("/dev/null", "r", stdin) && freopen("/dev/null", "w", stderr);
}

enum exit_code complete_run(struct session *session, int count, char *const *words)
{
    /* Our scripts evaluate nothing, so "--kubeconfig ~/file" arrives as it was typed. */
    struct strings finished = {0};
    for (int index = 0; index + 1 < count; index++) {
        const char *in_home = text_after(words[index], "~/");
        LIST_PUSH(&session->arena, finished,
                  in_home
                      ? arena_printf(&session->arena, "%s/%s", text_or(getenv("HOME"), ""), in_home)
                      : words[index]);
    }
    const char *typed = count ? words[count - 1] : "";
    printf(":%d\n", leave_terminal() ? answer(session, finished, typed) : DIRECT_NO_FILES);
    session->options.warnings_as_errors = false;
    return EXIT_CLEAN;
}
