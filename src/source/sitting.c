#include "source/sitting.h"

#include "base/text.h"
#include "explain/apply.h"
#include "source/dry_run.h"

struct sitting *sitting_open(struct hearing *hearing, const char *namespace)
{
    struct sitting *sitting = ARENA_NEW(&hearing->arena, struct sitting);
    sitting->hearing = hearing;
    sitting->recount = (struct recount){hearing->source, {.namespace = namespace}, .keep = true};
    sitting->fetched = json_array();
    if (namespace) {
        LIST_PUSH(&hearing->arena, sitting->namespaces, namespace);
    }
    LIST_PUSH(&hearing->arena, hearing->sittings, sitting);
    return sitting;
}

static bool dry_runs(const struct sitting *sitting)
{
    return sitting->hearing->dry_run && dry_run_is_safe(sitting->hearing->source);
}

void sitting_fetch_subjects(struct sitting *sitting)
{
    if (dry_runs(sitting)) {
        dry_run_fetch_subjects(sitting->hearing->source, &sitting->subjects, sitting->fetched);
    }
    source_wait(sitting->hearing->source);
}

void sitting_fetch_amended(struct sitting *sitting)
{
    struct arena *arena = &sitting->hearing->arena;
    struct source *source = sitting->hearing->source;
    if (!source->http) {
        return;
    }
    struct subjects amended = {0};
    LIST_EACH (subject, sitting->subjects) {
        bool here = text_equal(subject->object.metadata->namespace_, sitting->namespaces.items[0]);
        const struct object *old =
            here ? apply_find_amended(arena, &source->cluster.store, &subject->object) : NULL;
        if (old) {
            LIST_PUSH(arena, amended,
                      {*old, .position = (size_t)(subject - sitting->subjects.items)});
        }
    }
    dry_run_fetch_subjects(source, &amended, sitting->fetched);
    LIST_EACH (old, amended) {
        sitting->subjects.items[old->position].old_json = old->json;
    }
}

static void work_out(struct sitting *sitting, bool draft)
{
    family_restore(&sitting->family);
    arena_free(&sitting->arena);
    sitting->explanations = (struct explanations){0};
    sitting->explain(sitting,
                     &(struct inquiry){&sitting->arena, &sitting->hearing->source->cluster,
                                       &sitting->recount.audit,
                                       dry_runs(sitting) ? &sitting->probes : NULL, draft},
                     &sitting->explanations);
}

void sitting_probe_early(struct sitting *sitting)
{
    work_out(sitting, true);
    dry_run_send(sitting->hearing->source, &sitting->probes);
}

static void cross_check(struct sitting *sitting, bool draft)
{
    work_out(sitting, draft);
    if (dry_run_send(sitting->hearing->source, &sitting->probes)) {
        work_out(sitting, draft);
    }
}

/* Owners and a second look at drift cost time, and only a refusal calls for them. */
void sitting_conclude(struct sitting *sitting)
{
    struct hearing *hearing = sitting->hearing;
    bool live = hearing->source->http != NULL;
    cross_check(sitting, live);
    bool refused = false;
    bool drifted = false;
    LIST_EACH (explanation, sitting->explanations) {
        refused |= explanation->refusals.count > 0;
        drifted |= explanation->drifted;
    }
    if (refused && live) {
        recount_finish(&sitting->recount, drifted ? hearing->settle_ms : -1);
        source_load_owners(hearing->source, &sitting->namespaces);
        cross_check(sitting, false);
    }
    LIST_EACH (explanation, sitting->explanations) {
        LIST_PUSH(&hearing->arena, hearing->explanations, *explanation);
    }
}

void sitting_free(struct sitting *sitting)
{
    family_free(&sitting->family);
    recount_free(&sitting->recount);
    json_decref(sitting->fetched);
    arena_free(&sitting->probes.arena);
    arena_free(&sitting->arena);
}
