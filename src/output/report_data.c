/* An audit as JSON or YAML. */
#include "output/data.h"
#include "output/report.h"

static json_t *cause_data(const struct cause *cause)
{
    json_t *data = json_pack("{ss so}", "code", cause->code, "message", data_text(cause->message));
    data_set_optional(data, "effect", cause->effect);
    data_set_optional(data, "remedy", cause->remedy);
    data_set_optional(data, "suggestion", cause->suggestion);
    if (cause->commands.count) {
        json_object_set_new(data, "commands", data_strings(&cause->commands));
    }
    return data;
}

static json_t *row_data(const struct audit_row *row)
{
    /* Equal values read best in equal words, and the recount's format is a matter of chance. */
    struct quantity actual = quantity_equal(row->actual, row->stored) ? row->stored : row->actual;
    json_t *data = json_pack("{so so so so so ss}", "name", data_text(row->key), "hard",
                             data_quantity(row->hard), "stored", data_quantity(row->stored),
                             "actual", data_quantity(actual), "drift",
                             data_quantity(row_drift(row)), "state", row_state_name(row->state));
    if (!quantity_equal(row->hard, row->enforced)) {
        json_object_set_new(data, "enforced", data_quantity(row->enforced));
    }
    if (row_is_over(row)) {
        json_object_set_new(data, "over", json_true());
    }
    if (row->cause) {
        json_object_set_new(data, "cause", cause_data(row->cause));
    }
    return data;
}

static json_t *quota_data(struct arena *arena, const struct report_quota *shown)
{
    const struct audit_quota *quota = shown->quota;
    json_t *data = json_object();
    json_t *rows = json_array();
    LIST_EACH (row, shown->rows) {
        json_array_append_new(rows, row_data(*row));
    }
    data_set_optional(data, "context", shown->context);
    data_set_optional(data, "namespace", quota->namespace);
    data_set_optional(data, "name", quota->name);
    data_set_optional(data, "scope", scopes_describe(arena, &quota->scopes));
    json_object_set_new(data, "resources", rows);
    if (quota->notes.count) {
        json_object_set_new(data, "notes", data_strings(&quota->notes));
    }
    return data;
}

void report_print_data(const struct printer *printer, const struct report *report)
{
    json_t *summary =
        json_pack("{sI sI sI}", "namespaces", (json_int_t)report->namespace_count, "quotas",
                  (json_int_t)report->quota_count, "over", (json_int_t)report->over_count);
    for (int state = 0; state < ROW_STATE_COUNT; state++) {
        json_object_set_new(summary, row_state_name(state),
                            json_integer((json_int_t)report->row_counts[state]));
    }
    json_t *failures = report->failure_count ? json_array() : NULL;
    LIST_EACH (cluster, report->clusters) {
        if (!cluster->audit) {
            json_array_append_new(failures,
                                  json_pack("{so so}", "context", data_text(cluster->context),
                                            "message", data_text(cluster->failure)));
        }
    }
    struct data_writer writer =
        data_begin(printer, "QuotaAudit",
                   json_pack("{so so*}", "summary", summary, "errors", failures), "quotas");
    LIST_EACH (shown, report->quotas) {
        data_add(&writer, quota_data(printer->arena, *shown));
    }
    data_end(&writer);
}
