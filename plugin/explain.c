/* The explain command, in its four forms. */
#include "base/file.h"
#include "base/text.h"
#include "commands.h"
#include "output/explanation_view.h"
#include "source/hearing.h"
#include "source/manifests.h"

/* Files have no context to give a namespace, so their only one serves, or else "default". */
static const char *one_namespace(struct session *session)
{
    const struct source *source = &session->source;
    struct strings known = store_namespaces(&source->cluster.store, &session->arena, QUOTAS);
    const char *implied = text_or(source->namespace, known.count == 1 ? known.items[0] : "default");
    return text_or(session->options.connection.namespace, implied);
}

static bool hear_files(struct session *session, struct hearing *hearing,
                       struct manifests *manifests)
{
    const struct options *options = &session->options;
    struct error *error = &session->error;
    return manifests_read(manifests, &options->files, options->recursive, error) &&
           session_open(session) &&
           manifests_resolve(manifests, &session->source, one_namespace(session),
                             text_is_set(options->connection.namespace), error) &&
           hearing_of_bundle(hearing, &manifests->subjects, error);
}

static bool hear_message(struct session *session, struct hearing *hearing)
{
    const struct options *options = &session->options;
    const char *text = options->message;
    if (text_equal(text, "-")) {
        struct buffer piped = {0};
        bool read = file_read("-", MESSAGE_LIMIT, &piped, &session->error);
        text = buffer_finish(&piped, &session->arena);
        if (!read) {
            return false;
        }
    }
    struct messages *messages = ARENA_NEW(&session->arena, struct messages);
    *messages = messages_parse(&session->arena, text);
    if (!messages->count) {
        return error_set(
            &session->error,
            "--message: this holds no refusal from a Kubernetes API server. "
            "Paste all of it, such as: pods \"web\" is forbidden: exceeded quota: ...");
    }
    if (!session_open(session)) {
        if (options->from.count || options->connection.context || options->connection.kubeconfig) {
            return false;
        }
        /* What it meant can still be told. */
        session_remark(session, "Warning: %s", session->error.message);
        source_close(&session->source);
        source_open_empty(&session->source);
    }
    const char *named =
        text_or(options->connection.namespace, message_namespace(&session->arena, text));
    return hearing_of_messages(hearing, text_or(named, one_namespace(session)), messages,
                               &session->error);
}

static bool hear_workloads(struct session *session, struct hearing *hearing)
{
    struct strings targets = session->options.operands;
    /* kubectl also takes "deploy web api". */
    if (targets.count > 1 && !strchr(targets.items[0], '/')) {
        const char *type = *targets.items++;
        targets.count--;
        LIST_EACH (name, targets) {
            *name = arena_printf(&session->arena, "%s/%s", type, *name);
        }
    }
    return session_open(session) &&
           hearing_of_workloads(hearing, one_namespace(session), &targets, &session->error);
}

static void print_blocked(struct session *session, const struct hearing *hearing,
                          const char *namespace)
{
    const struct printer *printer = &session->printer;
    size_t blocked = 0;
    LIST_EACH (explanation, hearing->explanations) {
        blocked += explanation->verdict == VERDICT_REFUSED;
    }
    bool certain =
        !hearing->unseen.count && explanations_verdict(&hearing->explanations) != VERDICT_UNKNOWN;
    const char *what = blocked   ? arena_printf(printer->arena, "%zu workload%s", blocked,
                                                text_plural((long long)blocked))
                       : certain ? "nothing"
                                 : "nothing that could be checked";
    print_paragraph(printer, "", 0,
                    arena_printf(printer->arena, "Quota blocks %s in %s%s.", what,
                                 namespace ? "namespace "
                                 : blocked ? "this cluster"
                                           : "any namespace",
                                 text_or(namespace, "")));
    if (hearing->unseen.count) {
        print_paragraph(printer, "Not checked: ", 2,
                        arena_printf(printer->arena, "%s.",
                                     strings_join(printer->arena, &hearing->unseen, "; ")));
    }
    if (hearing->explanations.count) {
        print_line(printer, STYLE_PLAIN, "");
    }
    explanations_print_each(printer, &hearing->explanations, !namespace);
}

static bool check_form(struct session *session)
{
    const struct options *options = &session->options;
    int forms = (options->files.count > 0) + (options->message != NULL) +
                (options->operands.count > 0) + options->all_namespaces;
    bool piped = strings_contain(&options->files, "-") || text_equal(options->message, "-");
    if (piped && strings_contain(&options->from, "-")) {
        return error_set(&session->error,
                         "standard input can be read only once, so --from needs a file here");
    }
    return forms <= 1 ||
           error_set(&session->error, "give only one of -f, --message, TYPE/NAME and -A");
}

static enum exit_code hear(struct session *session, struct hearing *hearing,
                           struct manifests *manifests)
{
    const struct options *options = &session->options;
    const struct explanations *explanations = &hearing->explanations;
    bool asked = options->files.count || options->message || options->operands.count;
    struct selection selection = {0};
    bool heard = options->files.count ? hear_files(session, hearing, manifests)
                 : options->message   ? hear_message(session, hearing)
                 : options->operands.count
                     ? hear_workloads(session, hearing)
                     : session_open(session) &&
                           session_select(session, &session->source, &selection, &session->error) &&
                           hearing_of_blocked(hearing, selection.namespace, &session->error);
    if (!heard) {
        return EXIT_CANNOT_RUN;
    }
    session_end_progress(session);
    if (session->printer.format >= OUTPUT_JSON) {
        explanations_print_data(&session->printer, explanations, &hearing->unseen);
    } else if (options->no_headers || (options->files.count && explanations->count > 1)) {
        explanations_print_bundle(&session->printer, explanations);
    } else if (asked) {
        explanations_print_each(&session->printer, explanations, false);
    } else {
        print_blocked(session, hearing, selection.namespace);
    }
    enum verdict verdict = explanations_verdict(explanations);
    return verdict == VERDICT_REFUSED                            ? EXIT_FINDING
           : verdict == VERDICT_UNKNOWN || hearing->unseen.count ? EXIT_UNCHECKED
                                                                 : EXIT_CLEAN;
}

static enum exit_code run(struct session *session)
{
    struct hearing hearing = {.source = &session->source,
                              .dry_run = !text_equal(session->options.dry_run, "client")};
    struct manifests manifests = {0};
    enum exit_code code = check_form(session) && session_settle(session, &hearing.settle_ms)
                              ? hear(session, &hearing, &manifests)
                              : EXIT_CANNOT_RUN;
    hearing_free(&hearing);
    manifests_free(&manifests);
    return code;
}

const struct command EXPLAIN_COMMAND = {
    .name = "explain",
    .run = run,
    .bit = FOR_EXPLAIN,
    .usage = "[TYPE/NAME | -f PATH | --message TEXT] [FLAGS]",
    .most_operands = SIZE_MAX,
    .operand = VALUE_WORKLOAD,
    .summary = "Explain why a create was or would be refused",
    .description =
        "Works out what admission does with manifests, a live workload or a pasted error, "
        "and shows every reason for a refusal, who holds the quota, and the smallest changes "
        "that would help. With no argument, it finds everything that quota blocks now.",
    .examples = "# What is blocked here?\n kubectl quota explain\n"
                "# Why does this Deployment lack pods?\n kubectl quota explain deploy/web\n"
                "# Will this release fit, with all of its pods and claims?\n"
                "helm template ./chart | kubectl quota explain -f -\n"
                "# What did that error mean, and does it still hold?\n"
                "kubectl apply -f pod.yaml 2>&1 | kubectl quota explain --message -",
};
