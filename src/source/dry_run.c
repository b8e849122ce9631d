#include "source/dry_run.h"

#include "base/text.h"
#include "client/reply.h"

bool dry_run_is_safe(const struct source *source)
{
    return source->http && source->cluster.version &&
           rules_have(&source->cluster.rules, RULE_DRY_RUN);
}

void dry_run_fetch_subjects(struct source *source, struct subjects *subjects, json_t *owner)
{
    struct arena arena = {0};
    struct http_request *requests = ARENA_ARRAY(&arena, struct http_request, subjects->count);
    for (size_t index = 0; index < subjects->count; index++) {
        const struct object *object = &subjects->items[index].object;
        requests[index].path = arena_printf(
            &arena, "%s/%s", resource_path(&arena, object->resource, object->metadata->namespace_),
            text_url_part(&arena, object->metadata->name));
        requests[index].accept = MEDIA_JSON;
        http_start(source->http, &requests[index]);
    }
    source_wait(source);
    for (size_t index = 0; index < subjects->count; index++) {
        json_t *json = reply_take_json(&requests[index]);
        subjects->items[index].json = json;
        json_array_append_new(owner, json);
        buffer_free(&requests[index].reply);
    }
    arena_free(&arena);
}

/* Whether admission judged the object, as against the request going wrong in some other way. */
static bool is_refusal(const struct http_request *request, const char *message)
{
    static const char *const NOT_JUDGED[] = {
        "cannot create",
        "cannot patch",
        "does not support dry run",
        "evaluation timed out",
    };
    static const char *const JUDGED_WITH_500[] = {
        "error matching scopes",
        "insufficient quota",
        "failed calling webhook",
        "denied the request",
    };
    bool refusal = request->status == 400 || request->status == 403 || request->status == 422;
    for (size_t index = 0; index < COUNT_OF(JUDGED_WITH_500); index++) {
        refusal |= strstr(message, JUDGED_WITH_500[index]) != NULL;
    }
    for (size_t index = 0; index < COUNT_OF(NOT_JUDGED); index++) {
        refusal &= !strstr(message, NOT_JUDGED[index]);
    }
    return refusal && !request->failed && text_after(request->content_type, MEDIA_JSON);
}

static void read_answer(struct arena *arena, struct probe *probe, struct http_request *request)
{
    json_t *json = reply_take_json(request);
    if (json && text_equal(json_text(json, "kind"), probe->resource->kind) &&
        object_from_json(arena, probe->resource, true, json, &probe->admitted, &request->error)) {
        probe->outcome = PROBE_ADMITTED;
    } else {
        probe->message =
            json ? "the server's answer could not be read" : reply_problem(arena, request);
        probe->outcome = is_refusal(request, probe->message) ? PROBE_REFUSED : PROBE_NO_ANSWER;
    }
    if (probe->outcome == PROBE_NO_ANSWER && request->status == 403) {
        probe->message =
            arena_printf(arena, "it takes the permission \"%s %s\"",
                         probe->patch_type ? "patch" : "create", probe->resource->name);
    }
    json_decref(json);
    buffer_free(&request->reply);
}

bool dry_run_send(struct source *source, struct probes *probes)
{
    struct http_request *requests =
        ARENA_ARRAY(&probes->arena, struct http_request, probes->by_name.count);
    size_t count = 0;
    MAP_EACH (entry, &probes->by_name) {
        struct probe *probe = entry->value;
        if (probe->outcome == PROBE_UNSENT) {
            requests[count] = (struct http_request){
                .method = probe->patch_type ? HTTP_DRY_RUN_PATCH : HTTP_DRY_RUN_POST,
                .path = probe->path,
                .accept = MEDIA_JSON,
                .body = probe->body,
                .body_type = text_or(probe->patch_type, MEDIA_JSON),
                .context = probe};
            http_start(source->http, &requests[count++]);
        }
    }
    source_wait(source);
    for (size_t index = 0; index < count; index++) {
        read_answer(&probes->arena, requests[index].context, &requests[index]);
    }
    return count > 0;
}
