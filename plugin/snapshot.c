/* The snapshot command. */
#include "source/snapshot.h"
#include "commands.h"
#include "source/surroundings.h"

static enum exit_code write_snapshot(struct session *session, struct recount *recount,
                                     int64_t settle_ms)
{
    struct source *source = &session->source;
    const char *namespace = recount->selection.namespace;
    struct strings namespaces = map_sorted_keys(&session->arena, &recount->audit.by_namespace);
    source_discover(source);
    surroundings_want_everything(source, namespace);
    source_load_owners(source, &namespaces);
    recount_count(recount);
    /* A create in flight would look like drift for as long as the file is kept. */
    recount_finish(recount, settle_ms);
    source_load_owners(source, &namespaces); /* of what a further look has brought */
    session_end_progress(session);
    snapshot_write(stdout, &source->cluster, namespace);

    struct strings reasons = {0};
    LIST_EACH (quota, recount->audit.quotas) {
        LIST_EACH (row, (*quota)->rows) {
            if (row->state == ROW_UNCHECKED || row->state == ROW_CHANGING) {
                strings_add_once(&session->arena, &reasons, row->cause->message);
            }
        }
    }
    LIST_EACH (reason, reasons) {
        session_remark(session, "%s", *reason);
    }
    return reasons.count ? EXIT_UNCHECKED : EXIT_CLEAN;
}

static enum exit_code run(struct session *session)
{
    struct recount recount = {.source = &session->source, .keep = true, .reads_all = true};
    enum exit_code code = EXIT_CANNOT_RUN;
    int64_t settle_ms;
    if (session_settle(session, &settle_ms) && session_open(session) &&
        session_select(session, &session->source, &recount.selection, &session->error) &&
        recount_start(&recount, &session->error)) {
        code = write_snapshot(session, &recount, settle_ms);
    }
    recount_free(&recount);
    return code;
}

const struct command SNAPSHOT_COMMAND = {
    .name = "snapshot",
    .run = run,
    .bit = FOR_SNAPSHOT,
    .usage = "[FLAGS] > FILE",
    .summary = "Save what the other commands read, for --from",
    .description = "Writes to standard output what the other commands read, so that --from gives "
                   "the same answers later and elsewhere. It holds no Secret or ConfigMap data, "
                   "environment values or last-applied annotations.",
    .examples = "kubectl quota snapshot -A > cluster.json\n"
                "kubectl quota --from cluster.json --problems",
};
