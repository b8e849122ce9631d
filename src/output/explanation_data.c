/* Explanations as JSON or YAML. */
#include "output/data.h"
#include "output/explanation_view.h"

static json_t *refusal_data(const struct refusal *refusal)
{
    json_t *data = json_pack("{ss so sb so}", "reason", refusal_reason_name(refusal->reason),
                             "quota", data_text(refusal->quota), "driftOnly", refusal->drift_only,
                             "message", data_text(refusal->message));
    data_set_optional(data, "limitRange", refusal->limit_range);
    if (refusal->missing_fields.count) {
        json_object_set_new(data, "missingFields", data_strings(&refusal->missing_fields));
    }
    return data;
}

static json_t *obstacle_data(const struct obstacle *obstacle)
{
    json_t *data =
        json_pack("{so so so so so so so}", "quota", data_text(obstacle->quota), "resource",
                  data_text(obstacle->key), "requested", data_quantity(obstacle->each), "free",
                  data_quantity(obstacle->free), "short", data_quantity(obstacle->short_for_one),
                  "shortForAll", data_quantity(obstacle->short_for_all), "origin",
                  data_strings(&obstacle->origin));
    data_set_optional(data, "heldBy", obstacle->held_by);
    data_set_optional(data, "stored", obstacle->stored);
    return data;
}

static json_t *fix_data(const struct fix *fix)
{
    json_t *edits = json_array();
    LIST_EACH (edit, fix->edits) {
        json_array_append_new(edits, json_pack("{so so}", "path", data_text(edit->path), "value",
                                               data_text(edit->value)));
    }
    return json_pack("{so so so}", "description", data_text(fix->description), "commands",
                     data_strings(&fix->commands), "edits", edits);
}

static json_t *explanation_data(const struct explanation *explanation)
{
    json_t *refusals = json_array();
    json_t *shortfalls = json_array();
    json_t *fixes = json_array();
    LIST_EACH (refusal, explanation->refusals) {
        json_array_append_new(refusals, refusal_data(refusal));
    }
    LIST_EACH (obstacle, explanation->obstacles) {
        json_array_append_new(shortfalls, obstacle_data(obstacle));
    }
    LIST_EACH (fix, explanation->fixes) {
        json_array_append_new(fixes, fix_data(fix));
    }
    json_t *replicas =
        !explanation->has_replicas
            ? NULL
            : json_pack("{sI sI sI}", "wanted", (json_int_t)explanation->wanted, "fit",
                        (json_int_t)explanation->fit, "existing", (json_int_t)explanation->have);
    return json_pack(
        "{so so so ss so so* so* so so so so}", "kind", data_text(explanation->kind), "namespace",
        data_text(explanation->namespace), "name", data_text(explanation->name), "verdict",
        verdict_name(explanation->verdict), "summary", data_text(explanation->summary), "replicas",
        replicas, "waitingToRetry", explanation->waiting ? json_true() : NULL, "refusals", refusals,
        "shortfalls", shortfalls, "fixes", fixes, "notes", data_strings(&explanation->notes));
}

void explanations_print_data(const struct printer *printer, const struct explanations *explanations,
                             const struct strings *unseen)
{
    struct data_writer writer = data_begin(
        printer, "QuotaExplanation",
        unseen->count ? json_pack("{so}", "unchecked", data_strings(unseen)) : NULL, "objects");
    LIST_EACH (explanation, *explanations) {
        data_add(&writer, explanation_data(explanation));
    }
    data_end(&writer);
}
