/* From flags to an open source, and what the user sees on standard error meanwhile. */
#include <stdlib.h>
#include <unistd.h>

#include "api/selector.h"
#include "base/moment.h"
#include "base/text.h"
#include "commands.h"

enum {
    PROGRESS_AFTER_MS = 1000,
    PROGRESS_EVERY_MS = 150,
};

void session_end_progress(struct session *session)
{
    if (session->progress_shown) {
        fputs("\r\033[K", stderr);
        session->progress_shown = false;
    }
}

void session_remark(struct session *session, const char *format, ...)
{
    struct arena scratch = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *text = arena_vprintf(&scratch, format, arguments);
    va_end(arguments);
    session_end_progress(session);
    fprintf(stderr, "%s\n", text_printable(&scratch, text));
    arena_free(&scratch);
}

static void on_tick(void *context)
{
    struct session *session = context;
    int64_t now = steady_milliseconds();
    if (session->prompting || now - session->started_ms < PROGRESS_AFTER_MS ||
        now - session->progress_ms < PROGRESS_EVERY_MS) {
        return;
    }
    session->progress_ms = now;
    session->progress_shown = true;
    long long seconds = (now - session->started_ms) / 1000;
    size_t objects = session->source.objects_read; /* 0 for a fleet, whose sources are elsewhere */
    if (objects) {
        fprintf(stderr, "\rReading: %zu objects in %lld s\033[K", objects, seconds);
    } else {
        fprintf(stderr, "\rReading: %lld s\033[K", seconds);
    }
}

static bool is_watched(void)
{
    return isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb");
}

static void on_log(void *session, const char *line)
{
    session_remark(session, "%s", line);
}

static void on_warning(void *context, const char *text)
{
    struct session *session = context;
    session->warned = true;
    session_remark(session, "Warning: %s", text);
}

static void on_prompt(void *context, bool starting)
{
    struct session *session = context;
    session->prompting = starting;
    session_end_progress(session);
}

/* A suggested command must reach the cluster that we read. */
static const char *kubectl_flags(struct arena *arena, const struct connection_flags *flags)
{
    const char *const given[][2] = {{"kubeconfig", flags->kubeconfig},
                                    {"context", flags->context},
                                    {"cluster", flags->cluster}};
    const char *text = "";
    for (size_t index = 0; index < COUNT_OF(given); index++) {
        if (text_is_set(given[index][1])) {
            text = arena_printf(arena, "%s --%s %s", text, given[index][0],
                                text_shell_word(arena, given[index][1]));
        }
    }
    return text;
}

bool session_connect(struct session *session, const char *context, struct source *source,
                     struct error *error)
{
    const struct options *options = &session->options;
    struct connection_flags flags = options->connection;
    flags.context = context;
    flags.never_prompt |=
        strings_contain(&options->files, "-") || text_equal(options->message, "-");
    char *end = NULL;
    long verbosity = strtol(text_or(options->verbosity, "0"), &end, 10);
    if (*end) {
        return error_set(error, "-v takes a number, such as -v 1, not \"%s\"", options->verbosity);
    }
    struct http_options http = {.verbosity = (int)verbosity,
                                .context = session,
                                .on_log = on_log,
                                .on_warning = on_warning,
                                .on_tick = is_watched() && !flags.silent ? on_tick : NULL,
                                .on_prompt = on_prompt};
    source->cluster.kubectl_flags = kubectl_flags(&source->arena, &flags);
    if (!source_open_live(source, &flags, &http, error)) {
        return false;
    }
    if (text_is_set(flags.server)) {
        source->cluster.kubectl_flags =
            arena_printf(&source->arena, "%s --server %s", source->cluster.kubectl_flags,
                         text_shell_word(&source->arena, source->connection.server));
    }
    return true;
}

bool session_open(struct session *session)
{
    const struct options *options = &session->options;
    if (options->from.count) {
        session->source.on_progress = is_watched() ? on_tick : NULL;
        session->source.progress_context = session;
        return source_open_files(&session->source, &options->from, options->server_version,
                                 &session->error);
    }
    if (options->server_version) {
        return error_set(&session->error, "--server-version goes with --from; a live server tells "
                                          "its own version");
    }
    http_initialize();
    return session_connect(session, options->connection.context, &session->source, &session->error);
}

static bool parse_selector(struct arena *arena, const char *flag, const char *text,
                           const LabelSelector **selector, struct error *error)
{
    return !text || (*selector = selector_parse(arena, text, error)) ||
           error_wrap(error, "%s", flag);
}

bool session_select(const struct session *session, struct source *source,
                    struct selection *selection, struct error *error)
{
    const struct options *options = &session->options;
    const char *named = text_or(options->connection.namespace, NULL);
    bool all = options->all_namespaces || (options->namespace_selector && !named);
    selection->namespace = all ? NULL : text_or(named, source->namespace);
    return parse_selector(&source->arena, "--selector", options->selector, &selection->labels,
                          error) &&
           parse_selector(&source->arena, "--namespace-selector", options->namespace_selector,
                          &selection->namespace_labels, error);
}

bool session_settle(struct session *session, int64_t *milliseconds)
{
    const char *text = session->options.settle;
    *milliseconds = SETTLE_DEFAULT_MS;
    return !text || duration_parse(text, milliseconds) ||
           error_set(&session->error, "--settle takes a duration, such as 500ms or 10s, not \"%s\"",
                     text);
}

bool session_remark_on_empty(struct session *session, const struct recount *recount)
{
    const struct selection *selection = &recount->selection;
    const char *context =
        recount->source == &session->source ? NULL : recount->source->connection.context;
    if (!recount->audit.quotas.count) {
        session_remark(session, "No quotas%s in %s%s%s%s.%s",
                       selection->labels || selection->namespace_labels ? " match" : "",
                       selection->namespace ? "namespace " : "any namespace",
                       text_or(selection->namespace, ""), context ? " of context " : "",
                       text_or(context, ""),
                       recount->namespace_unverified
                           ? " Whether it exists is unknown: that takes \"get namespaces\"."
                           : "");
    }
    return !recount->namespace_unverified;
}
