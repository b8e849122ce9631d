#include "tui/standing.h"

#include <stdlib.h>

#include "base/text.h"
#include "explain/origin.h"
#include "output/explanation_view.h"
#include "output/report.h"
#include "source/surroundings.h"

const char *row_id(struct arena *arena, const struct audit_quota *quota,
                   const struct audit_row *row)
{
    return holder_id(arena, quota->name, row->key);
}

const char *holder_id(struct arena *arena, const char *kind, const char *name)
{
    return arena_printf(arena, "%s/%s", kind, name);
}

struct focus focus_copy(struct arena *arena, const struct focus *focus)
{
    return (struct focus){arena_strdup(arena, focus->namespace), arena_strdup(arena, focus->row),
                          arena_strdup(arena, focus->object), focus->width};
}

bool focus_equal(const struct focus *left, const struct focus *right)
{
    return text_equal(left->namespace, right->namespace) && text_equal(left->row, right->row) &&
           text_equal(left->object, right->object) && left->width == right->width;
}

bool standing_awaits(const struct standing *standing, const struct audit_row *row)
{
    return standing->loading && row->state == ROW_UNCHECKED && row->gap &&
           row->gap->kind == GAP_UNREAD;
}

bool standing_faults(const struct standing *standing, const struct audit_quota *quota,
                     const struct audit_row *row)
{
    struct audit_row settled = *row;
    if (row->state == ROW_CHANGING || standing_awaits(standing, row)) {
        settled.state = ROW_OK;
    }
    return row_is_problem(quota, &settled);
}

bool standing_is_blocked_by(const struct standing *standing, const char *row)
{
    LIST_EACH (blockage, standing->blockages) {
        if (blockage->verdict == VERDICT_REFUSED && strings_contain(&blockage->rows, row)) {
            return true;
        }
    }
    return false;
}

/* Tells whether some difference has yet to be confirmed. */
static bool sum_up_rows(struct standing *standing, bool live)
{
    bool changing = false;
    LIST_EACH (quota, standing->audit.quotas) {
        LIST_EACH (row, (*quota)->rows) {
            standing->loading |=
                live && row->state == ROW_UNCHECKED && row->gap && row->gap->kind == GAP_UNREAD;
            changing |= row->state == ROW_CHANGING;
            if (row_percent(row) > (standing->fullest ? row_percent(standing->fullest) : -1)) {
                standing->fullest = row;
            }
            if (row->state == ROW_DRIFT) {
                standing->drifting++;
            } else {
                standing->flawed += standing_faults(standing, *quota, row);
            }
        }
    }
    return changing;
}

static bool rests_on_drift(const struct explanation *explanation)
{
    bool only_drift = explanation->refusals.count > 0;
    LIST_EACH (refusal, explanation->refusals) {
        only_drift &= refusal->drift_only;
    }
    return only_drift;
}

static void add_blockage(struct standing *standing, const struct explanation *explanation)
{
    struct arena *arena = &standing->arena;
    struct blockage blockage = {holder_id(arena, explanation->kind, explanation->name),
                                arena_strdup(arena, explanation->summary),
                                .verdict = explanation->verdict};
    if (explanation->has_replicas) {
        blockage.have = explanation->have;
        blockage.wanted = explanation->wanted;
    }
    LIST_EACH (obstacle, explanation->obstacles) {
        LIST_PUSH(arena, blockage.rows, holder_id(arena, obstacle->quota, obstacle->key));
    }
    LIST_PUSH(arena, standing->blockages, blockage);
    standing->blocked += explanation->verdict == VERDICT_REFUSED;
}

static void print_explanations(struct standing *standing, struct arena *scratch,
                               const struct explanations *explanations)
{
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    if (stream) {
        struct printer printer = {stream, .terminal = true, .colour = true,
                                  .width = standing->focus.width, .arena = scratch};
        explanations_print_each(&printer, explanations, false);
        fclose(stream);
        standing->explanations = arena_strdup(&standing->arena, text);
        free(text);
    }
}

/* An explanation holds on to every pod that it looked at, so only its words are kept. */
static void explain(struct standing *standing, struct cluster *cluster, bool changing)
{
    struct arena scratch = {0};
    struct inquiry inquiry = {&scratch, cluster, &standing->audit, .probes = NULL};
    struct subjects lacking = {0};
    struct explanations found = {0};
    struct explanations kept = {0};
    explain_find_lacking(&inquiry, standing->namespace, &lacking);
    explain_blocked(&inquiry, &(struct strings){&standing->namespace, 1, 1}, &lacking, &found);
    LIST_EACH (explanation, found) {
        /* A pod in flight is charged but not yet there, and would seem to block itself. */
        if (!changing || standing->drifting || !rests_on_drift(explanation)) {
            add_blockage(standing, explanation);
            LIST_PUSH(&scratch, kept, *explanation);
        }
    }
    surroundings_note_unseen(&standing->arena, &cluster->store, standing->namespace,
                             &standing->unseen);
    if (standing->focus.namespace) {
        print_explanations(standing, &scratch, &kept);
    }
    arena_free(&scratch);
}

static void break_down(struct standing *standing, const struct cluster *cluster,
                       const struct audit_row *row)
{
    static const char *const ROLES[] = {
        [CONTAINER_APP] = "app", [CONTAINER_SIDECAR] = "sidecar", [CONTAINER_INIT] = "init"};
    struct arena *arena = &standing->arena;
    const char *name =
        text_after(standing->focus.object, holder_id(arena, row->resource->kind, ""));
    struct object *object =
        name ? store_get(&cluster->store, arena, row->resource->name, standing->namespace, name)
             : NULL;
    if (!object) {
        return;
    }
    struct rules rules = rules_flipped(&cluster->rules, row->gates);
    struct admission admission = {.evaluation = {arena, cluster, &rules}, .object = object};
    standing->origin = origin_of_charge(&admission, row->key);
    bool is_limit;
    const char *measured = key_measured_resource(row->key, &is_limit);
    if (!measured || !object->whole || !resource_is(object->resource, PODS)) {
        return;
    }
    struct pod_containers containers = pod_containers(arena, object->pod, &rules);
    LIST_EACH (each, containers) {
        struct amounts amounts =
            pod_container_amounts(arena, object->pod, each, is_limit ? LIMITS : REQUESTS, &rules);
        LIST_PUSH(arena, standing->containers,
                  {each->container->name, ROLES[each->role], amounts_find(&amounts, measured)});
    }
}

static void find_holders(struct standing *standing, const struct cluster *cluster)
{
    struct arena *arena = &standing->arena;
    LIST_EACH (quota, standing->audit.quotas) {
        LIST_EACH (row, (*quota)->rows) {
            LIST_PUSH(arena, standing->by_owner, {.quota = *quota, .row = row});
            if (!row->resource || !text_equal(standing->focus.row, row_id(arena, *quota, row))) {
                continue;
            }
            standing->by_object =
                holders_of_row(arena, cluster, (struct grouping){.by = BY_OBJECT}, *quota, row);
            if (standing->focus.object) {
                break_down(standing, cluster, row);
            }
        }
    }
    holders_collect(arena, cluster, (struct grouping){.by = BY_OWNER}, &standing->by_owner);
}

struct standing *standing_make(struct rounds *rounds, const char *namespace,
                               const struct focus *focus)
{
    struct source *source = rounds->mirror.source;
    struct standing *standing = memory_resize(NULL, sizeof *standing);
    *standing = (struct standing){0};
    standing->namespace = arena_strdup(&standing->arena, namespace);
    if (text_equal(focus->namespace, namespace)) {
        standing->focus = focus_copy(&standing->arena, focus);
    }
    rounds_audit(rounds, namespace, &standing->audit);
    standing->loading = !mirror_can_explain(&rounds->mirror, namespace);
    if (!standing->audit.quotas.count && !standing->focus.namespace) {
        return standing;
    }
    bool changing = sum_up_rows(standing, source->http != NULL);
    if (mirror_can_explain(&rounds->mirror, namespace)) {
        explain(standing, &source->cluster, changing);
    }
    if (standing->focus.namespace) {
        find_holders(standing, &source->cluster);
    }
    return standing;
}

static void standing_free(struct standing *standing)
{
    if (standing) {
        audit_free(&standing->audit);
        arena_free(&standing->arena);
        free(standing);
    }
}

void standings_put(struct map *standings, struct standing *standing)
{
    struct standing *replaced = map_get(standings, standing->namespace);
    map_put(NULL, standings, standing->namespace, standing);
    standing_free(replaced);
}

void standings_free(struct map *standings)
{
    MAP_EACH (entry, standings) {
        standing_free(entry->value);
    }
    map_free(standings);
}
