/* The top command. */
#include "base/text.h"
#include "commands.h"
#include "output/holders_view.h"

enum {
    HOLDERS_IN_OVERVIEW = 5,
};

/* The rows of the named key. If no quota has that key, "cpu" stands for every key about cpu. */
static struct holdings choose_rows(struct arena *arena, const struct audit *audit, const char *key)
{
    struct holdings exact = {0};
    struct holdings related = {0};
    LIST_EACH (quota, audit->quotas) {
        LIST_EACH (row, (*quota)->rows) {
            bool is_limit;
            struct holding holding = {.quota = *quota, .row = row};
            if (row->state == ROW_INERT) {
                continue;
            }
            if (!key || text_equal(row->key, key)) {
                LIST_PUSH(arena, exact, holding);
            } else if (text_equal(key_measured_resource(row->key, &is_limit), key) ||
                       (row->meaning.counts_objects && text_equal(row->meaning.resource, key))) {
                LIST_PUSH(arena, related, holding);
            }
        }
    }
    return exact.count ? exact : related;
}

/* What must be listed to count the rows that choose_rows may choose. */
static struct strings resources_behind(struct arena *arena, const char *key,
                                       const struct rules *rules)
{
    const char *const candidates[] = {
        key, key_classify(key, rules).resource,
        key_classify(arena_printf(arena, "requests.%s", key), rules).resource};
    struct strings resources = {0};
    for (size_t index = 0; index < COUNT_OF(candidates); index++) {
        if (candidates[index]) {
            LIST_PUSH(arena, resources, candidates[index]);
        }
    }
    return resources;
}

static enum exit_code no_such_key(struct session *session, struct selection selection,
                                  const char *key)
{
    struct audit unfiltered = {.cluster = &session->source.cluster};
    struct map keys = {0};
    selection.resources.count = 0;
    audit_add_quotas(&unfiltered, &selection);
    LIST_EACH (quota, unfiltered.quotas) {
        LIST_EACH (row, (*quota)->rows) {
            map_put(&session->arena, &keys, row->key, NULL);
        }
    }
    struct strings sorted = map_sorted_keys(&session->arena, &keys);
    error_write(&session->error, "no quota limits \"%s\". Their keys are: %s", key,
                strings_join(&session->arena, &sorted, ", "));
    audit_free(&unfiltered);
    return EXIT_CANNOT_RUN;
}

/* Says once for each reason what could not be counted, and tells whether there was any. */
static bool remark_on_gaps(struct session *session, const struct holdings *holdings)
{
    struct strings reasons = {0};
    bool held = false;
    LIST_EACH (holding, *holdings) {
        held |= holding->holders.count > 0;
        if (!holding->row->actual.present) {
            strings_add_once(&session->arena, &reasons,
                             row_why_uncounted(&session->arena, holding->row));
        }
    }
    LIST_EACH (reason, reasons) {
        session_remark(session, "%s", *reason);
    }
    if (holdings->count && !held && !reasons.count) {
        session_remark(session, "Nothing holds any of it.");
    }
    return reasons.count > 0;
}

static enum exit_code show(struct session *session, struct recount *recount)
{
    const struct options *options = &session->options;
    struct source *source = &session->source;
    const char *key = options->operands.count ? options->operands.items[0] : NULL;
    bool overview = !key && session->printer.format == OUTPUT_TABLE;
    struct grouping grouping = {flag_choice("by", FOR_TOP, options->by),
                                text_after(text_or(options->by, ""), "label="),
                                .most = overview ? HOLDERS_IN_OVERVIEW : 0};
    struct strings namespaces = map_sorted_keys(&session->arena, &recount->audit.by_namespace);
    struct holdings holdings = choose_rows(&session->arena, &recount->audit, key);
    if (key && !holdings.count && namespaces.count) {
        return no_such_key(session, recount->selection, key);
    }
    bool has_claims = false;
    LIST_EACH (holding, holdings) {
        has_claims |= resource_is(holding->row->resource, CLAIMS);
    }
    if (has_claims) {
        source_want_in(source, PODS, &namespaces, true); /* to tell which claims are mounted */
    }
    if (grouping.by == BY_OWNER) {
        source_load_owners(source, &namespaces);
    }
    recount_count(recount);
    recount_finish(recount, -1);
    holdings = choose_rows(&session->arena, &recount->audit, key);
    holders_collect(&session->arena, &source->cluster, grouping, &holdings);
    session_end_progress(session);
    if (session->printer.format >= OUTPUT_JSON) {
        holders_print_data(&session->printer, &holdings);
    } else {
        holders_print_table(&session->printer, &holdings, !recount->selection.namespace);
    }
    fflush(stdout);
    bool incomplete = remark_on_gaps(session, &holdings);
    return session_remark_on_empty(session, recount) && !incomplete ? EXIT_CLEAN : EXIT_UNCHECKED;
}

static enum exit_code run(struct session *session)
{
    struct recount recount = {.source = &session->source, .keep = true};
    if (session->options.quota) {
        LIST_PUSH(&session->arena, recount.selection.names, session->options.quota);
    }
    if (!session_open(session)) {
        return EXIT_CANNOT_RUN;
    }
    LIST_EACH (key, session->options.operands) {
        recount.selection.resources =
            resources_behind(&session->arena, *key, &session->source.cluster.rules);
    }
    enum exit_code code = EXIT_CANNOT_RUN;
    if (session_select(session, &session->source, &recount.selection, &session->error) &&
        recount_start(&recount, &session->error)) {
        code = show(session, &recount);
    }
    recount_free(&recount);
    return code;
}

const struct command TOP_COMMAND = {
    .name = "top",
    .run = run,
    .bit = FOR_TOP,
    .usage = "[RESOURCE] [FLAGS]",
    .most_operands = 1,
    .operand = VALUE_KEY,
    .summary = "Show who holds the quota",
    .description = "Shows who holds each resource of each quota, rolled up to the topmost owner, "
                   "and marks what is easy to free. Without a RESOURCE or -o wide, it lists the "
                   "five largest holders of each.",
    .examples =
        "# The largest holders of everything\n kubectl quota top\n"
        "# Every pod that holds cpu requests\n kubectl quota top requests.cpu --by object\n"
        "# Memory by team, across the cluster\n kubectl quota top memory -A --by label=team",
};
