/* The audit command, on one cluster or on several at once. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/text.h"
#include "commands.h"
#include "output/report.h"

enum {
    CLUSTERS_AT_ONCE = 16,
};

struct target {
    const char *context; /* NULL for the session's own source */
    struct source *source;
    struct recount recount;
    struct error error;
    bool audited;
};

struct fleet {
    struct session *session;
    int64_t settle_ms;
    struct {
        LIST_OF(struct target);
    } targets;
    atomic_size_t next;
};

static void audit_target(const struct fleet *fleet, struct target *target)
{
    struct session *session = fleet->session;
    struct recount *recount = &target->recount;
    *recount = (struct recount){.source = target->source,
                                .selection = {.names = session->options.operands}};
    target->audited =
        (!target->context ||
         session_connect(session, target->context, target->source, &target->error)) &&
        session_select(session, target->source, &recount->selection, &target->error) &&
        recount_start(recount, &target->error);
    if (target->audited) {
        recount_count(recount);
        recount_finish(recount, fleet->settle_ms);
    }
}

static void *work(void *context)
{
    struct fleet *fleet = context;
    for (size_t index; (index = fleet->next++) < fleet->targets.count;) {
        audit_target(fleet, &fleet->targets.items[index]);
    }
    return NULL;
}

static void audit_fleet(struct fleet *fleet)
{
    pthread_t threads[CLUSTERS_AT_ONCE - 1];
    size_t started = 0;
    json_object_seed(0); /* jansson would otherwise seed itself in whichever threads come first */
    while (started < COUNT_OF(threads) && started + 1 < fleet->targets.count &&
           pthread_create(&threads[started], NULL, work, fleet) == 0) {
        started++;
    }
    work(fleet);
    while (started) {
        pthread_join(threads[--started], NULL);
    }
}

static bool choose_targets(struct session *session, struct fleet *fleet)
{
    const struct options *options = &session->options;
    struct arena *arena = &session->arena;
    if (!options->contexts.count && !options->all_contexts) {
        LIST_PUSH(arena, fleet->targets, {.source = &session->source});
        return session_open(session);
    }
    const struct connection_flags *flags = &options->connection;
    /* The last three would hand one cluster's credentials to all the others. */
    if (options->from.count || flags->context || flags->cluster || flags->server || flags->user ||
        flags->token || flags->password) {
        return error_set(&session->error,
                         "--contexts and --all-contexts do not go with --from, --context, "
                         "--cluster, --server, --user, --token or --password");
    }
    struct strings known = {0};
    struct strings chosen = {0};
    if (!connection_list_names(arena, flags, "contexts", &known, &session->error)) {
        return false;
    }
    LIST_EACH (context, *(options->all_contexts ? &known : &options->contexts)) {
        if (!strings_contain(&known, *context)) {
            return error_set(&session->error, "the kubeconfig has no context \"%s\"", *context);
        }
        strings_add_once(arena, &chosen, *context);
    }
    LIST_EACH (context, chosen) {
        LIST_PUSH(arena, fleet->targets, {*context, .source = ARENA_NEW(arena, struct source)});
    }
    http_initialize();
    return chosen.count || error_set(&session->error, "no kubeconfig with a context was found");
}

static bool read_filters(struct session *session, struct report *report)
{
    const struct options *options = &session->options;
    char *end = NULL;
    long above = options->above ? strtol(options->above, &end, 10) : -1;
    if (end &&
        (end == options->above || above < 0 || above > 9999 || (*end && !text_equal(end, "%")))) {
        return error_set(&session->error,
                         "--above takes a whole percentage, such as 80, not \"%s\"",
                         options->above);
    }
    report->above = (int)above;
    report->problems_only = options->problems;
    report->order = flag_choice("sort-by", FOR_AUDIT, options->sort_by);
    return true;
}

static bool has_finding(const struct strings *fail_on, const struct report *report)
{
    return (report->row_counts[ROW_DRIFT] &&
            (!fail_on->count || strings_contain(fail_on, "drift"))) ||
           (report->row_counts[ROW_INERT] && strings_contain(fail_on, "inert")) ||
           (report->over_count && strings_contain(fail_on, "over"));
}

static enum exit_code show(struct session *session, const struct fleet *fleet,
                           struct report *report)
{
    struct arena *arena = &session->arena;
    const struct printer *printer = &session->printer;
    bool complete = true;
    LIST_EACH (target, fleet->targets) {
        LIST_PUSH(arena, report->clusters,
                  {target->context, target->audited ? &target->recount.audit : NULL,
                   target->error.message});
        if (target->audited) {
            report->all_namespaces |= !target->recount.selection.namespace;
            complete &= session_remark_on_empty(session, &target->recount);
        } else if (target->context) {
            session_remark(session, "error: context %s: %s", target->context,
                           target->error.message);
        } else {
            return session_fail(session, "%s", target->error.message);
        }
    }
    report_build(arena, report);
    session_end_progress(session);
    if (printer->format == OUTPUT_PROMETHEUS) {
        report_print_prometheus(printer, report);
    } else if (printer->format >= OUTPUT_JSON) {
        report_print_data(printer, report);
    } else {
        if (report->quota_count && !report->quotas.count) {
            session_remark(session, "%s%s.", report->above < 0 ? "No problems" : "No rows match",
                           report->failure_count ? " in the contexts that were audited" : "");
        }
        report_print_table(printer, report);
    }
    if (report->failure_count == report->clusters.count) {
        return session_fail(session, "no context could be audited");
    }
    complete &= !report->failure_count && !report->row_counts[ROW_UNCHECKED] &&
                !report->row_counts[ROW_CHANGING];
    return has_finding(&session->options.fail_on, report) ? EXIT_FINDING
           : complete                                     ? EXIT_CLEAN
                                                          : EXIT_UNCHECKED;
}

static enum exit_code run(struct session *session)
{
    struct fleet fleet = {.session = session};
    struct report report = {0};
    if (!read_filters(session, &report) || !session_settle(session, &fleet.settle_ms) ||
        !choose_targets(session, &fleet)) {
        return EXIT_CANNOT_RUN;
    }
    audit_fleet(&fleet);
    enum exit_code code = show(session, &fleet, &report);
    LIST_EACH (target, fleet.targets) {
        recount_free(&target->recount);
        source_close(target->source);
    }
    return code;
}

const struct command AUDIT_COMMAND = {
    .name = "audit",
    .run = run,
    .bit = FOR_AUDIT,
    .usage = "[QUOTA...] [FLAGS]",
    .most_operands = SIZE_MAX,
    .operand = VALUE_QUOTA,
    .summary = "Recount usage and compare it with stored status (the default)",
    .description = "Recounts every key of every quota from the objects themselves, and compares "
                   "the result with the stored usage by which the server admits requests. A "
                   "difference is read again before it is called drift.",
    .examples = "# One namespace\n kubectl quota -n shop\n"
                "# What is nearly full, anywhere\n kubectl quota -A --above 90 --sort-by use\n"
                "# Fail a pipeline on drift or dead limits\n"
                "kubectl quota -A --problems --fail-on drift,inert\n"
                "# Every cluster, for a textfile collector\n"
                "kubectl quota -A --all-contexts -o prometheus",
};
