#include "source/hearing.h"

#include "base/text.h"
#include "explain/message_check.h"
#include "explain/workload.h"
#include "source/dry_run.h"
#include "source/surroundings.h"

/* The part of a hearing that rests on one recount. */
struct sitting {
    struct recount recount;
    struct strings namespaces;
    struct subjects subjects;
    const struct messages *messages;
    void (*explain)(const struct sitting *sitting, const struct inquiry *inquiry,
                    struct explanations *explanations);

    struct probes probes;
    json_t *fetched;
    struct arena arena; /* of the latest explanations */
    struct explanations explanations;
};

static struct sitting *add_sitting(struct hearing *hearing, const char *namespace)
{
    struct sitting *sitting = ARENA_NEW(&hearing->arena, struct sitting);
    sitting->recount = (struct recount){hearing->source, {.namespace = namespace}, .keep = true};
    sitting->fetched = json_array();
    if (namespace) {
        LIST_PUSH(&hearing->arena, sitting->namespaces, namespace);
    }
    LIST_PUSH(&hearing->arena, hearing->sittings, sitting);
    return sitting;
}

/* Live workloads create only these, so no other key needs a recount. */
static struct strings created_by_workloads(void)
{
    static const char *RESOURCES[] = {
        PODS, CLAIMS, DEVICE_CLAIMS, REPLICA_SETS, CONTROLLER_REVISIONS, JOBS};
    return (struct strings){RESOURCES, COUNT_OF(RESOURCES), COUNT_OF(RESOURCES)};
}

static bool dry_runs(const struct hearing *hearing)
{
    return hearing->dry_run && dry_run_is_safe(hearing->source);
}

static void work_out(const struct hearing *hearing, struct sitting *sitting, bool draft)
{
    arena_free(&sitting->arena);
    sitting->explanations = (struct explanations){0};
    sitting->explain(sitting,
                     &(struct inquiry){&sitting->arena, &hearing->source->cluster,
                                       &sitting->recount.audit,
                                       dry_runs(hearing) ? &sitting->probes : NULL, draft},
                     &sitting->explanations);
}

static void cross_check(const struct hearing *hearing, struct sitting *sitting, bool draft)
{
    work_out(hearing, sitting, draft);
    if (dry_run_send(hearing->source, &sitting->probes)) {
        work_out(hearing, sitting, draft);
    }
}

/* Owners and a second look at drift cost time, and only a refusal calls for them. */
static void conclude(struct hearing *hearing, struct sitting *sitting)
{
    bool live = hearing->source->http != NULL;
    cross_check(hearing, sitting, live);
    bool refused = false;
    bool drifted = false;
    LIST_EACH (explanation, sitting->explanations) {
        refused |= explanation->refusals.count > 0;
        drifted |= explanation->drifted;
    }
    if (refused && live) {
        recount_finish(&sitting->recount, drifted ? hearing->settle_ms : -1);
        source_load_owners(hearing->source, &sitting->namespaces);
        cross_check(hearing, sitting, false);
    }
    LIST_EACH (explanation, sitting->explanations) {
        LIST_PUSH(&hearing->arena, hearing->explanations, *explanation);
    }
}

static void fetch_subjects(struct hearing *hearing, struct sitting *sitting)
{
    if (dry_runs(hearing)) {
        dry_run_fetch_subjects(hearing->source, &sitting->subjects, sitting->fetched);
    }
}

static void explain_as_bundle(const struct sitting *sitting, const struct inquiry *inquiry,
                              struct explanations *explanations)
{
    explain_bundle(inquiry, sitting->namespaces.items[0], &sitting->subjects, explanations);
}

/* With no sign of any right in a namespace, its name is likely mistyped. */
static bool check_access(const struct hearing *hearing, const struct sitting *sitting,
                         struct error *error)
{
    const struct store *store = &hearing->source->cluster.store;
    const char *namespace = sitting->namespaces.items[0];
    const struct gap *gaps[] = {store_gap(store, QUOTAS, namespace),
                                store_gap(store, LIMIT_RANGES, namespace)};
    bool any = !gaps[0] || gaps[0]->kind != GAP_FORBIDDEN || !gaps[1];
    MAP_EACH (entry, &sitting->probes.by_name) {
        any |= ((const struct probe *)entry->value)->outcome != PROBE_NO_ANSWER;
    }
    return any || error_set(error,
                            "you may not list resourcequotas in namespace \"%s\". Check its name; "
                            "the \"view\" role there grants this",
                            namespace);
}

static bool hear_bundle_in(struct hearing *hearing, const char *namespace,
                           const struct subjects *subjects, struct error *error)
{
    struct sitting *sitting = add_sitting(hearing, namespace);
    sitting->subjects = *subjects;
    sitting->explain = explain_as_bundle;
    sitting->recount.lenient = true;
    LIST_EACH (subject, *subjects) {
        sitting->recount.may_be_missing |= resource_is(subject->object.resource, NAMESPACES) &&
                                           text_equal(subject->object.metadata->name, namespace);
    }
    if (!recount_start(&sitting->recount, error)) {
        return false;
    }
    surroundings_want_admission(hearing->source, &sitting->namespaces);
    LIST_EACH (subject, *subjects) {
        if (text_equal(subject->object.metadata->namespace_, namespace)) {
            surroundings_want_for(hearing->source, &subject->object, &sitting->namespaces);
        }
    }
    recount_count(&sitting->recount);
    conclude(hearing, sitting);
    return check_access(hearing, sitting, error);
}

static int compare_positions(const void *left_pointer, const void *right_pointer)
{
    const struct explanation *left = left_pointer;
    const struct explanation *right = right_pointer;
    return (left->position > right->position) - (left->position < right->position);
}

bool hearing_of_bundle(struct hearing *hearing, const struct subjects *subjects,
                       struct error *error)
{
    struct arena *arena = &hearing->arena;
    struct map namespaces = {0};
    LIST_EACH (subject, *subjects) {
        const struct object *object = &subject->object;
        if (*object->metadata->namespace_) {
            map_put(arena, &namespaces, object->metadata->namespace_, NULL);
        } else {
            LIST_PUSH(arena, hearing->explanations, explain_cluster_wide(arena, subject));
        }
    }
    struct strings sorted = map_sorted_keys(arena, &namespaces);
    LIST_EACH (namespace, sorted) {
        if (!hear_bundle_in(hearing, *namespace, subjects, error)) {
            return false;
        }
    }
    LIST_SORT(hearing->explanations, compare_positions);
    return true;
}

static void explain_as_live(const struct sitting *sitting, const struct inquiry *inquiry,
                            struct explanations *explanations)
{
    explain_live(inquiry, &sitting->subjects, explanations);
}

static const char *target_type(struct arena *arena, const char *target)
{
    return arena_strndup(arena, target, strcspn(target, "/"));
}

static const struct resource *target_resource(struct hearing *hearing, const char *target,
                                              struct error *error)
{
    const struct resource *resource =
        catalog_find_typed(&(struct catalog){0}, target_type(&hearing->arena, target));
    const char *slash = strchr(target, '/');
    if (!slash || !slash[1] || !resource || !resource_is_workload(resource)) {
        error_write(error,
                    "\"%s\" is not TYPE/NAME, with deploy, rs, rc, sts, ds, job or cronjob as the "
                    "type. For a manifest, use -f",
                    target);
        return NULL;
    }
    return resource;
}

static bool add_target(struct hearing *hearing, struct sitting *sitting, const char *target,
                       struct error *error)
{
    const struct store *store = &hearing->source->cluster.store;
    const char *resource = target_resource(hearing, target, error)->name;
    const char *namespace = sitting->namespaces.items[0];
    const char *name = strchr(target, '/') + 1;
    const struct object *object = store_get(store, &hearing->arena, resource, namespace, name);
    const struct gap *gap = store_gap(store, resource, namespace);
    if (!object) {
        return gap ? error_set(error, "%s: %s", target,
                               gap_describe(&hearing->arena, gap, resource))
                   : error_set(error, "%s \"%s\" not found in namespace %s", resource, name,
                               namespace);
    }
    LIST_PUSH(&hearing->arena, sitting->subjects,
              {*object, .live = true, .position = sitting->subjects.count});
    return true;
}

bool hearing_of_workloads(struct hearing *hearing, const char *namespace,
                          const struct strings *targets, struct error *error)
{
    struct sitting *sitting = add_sitting(hearing, namespace);
    sitting->explain = explain_as_live;
    sitting->recount.selection.resources = created_by_workloads();
    LIST_EACH (target, *targets) {
        if (!target_resource(hearing, *target, error)) {
            return false;
        }
    }
    if (!recount_start(&sitting->recount, error)) {
        return false;
    }
    surroundings_want_for_pods(hearing->source, &sitting->namespaces);
    source_want(hearing->source, EVENTS, namespace, true);
    LIST_EACH (target, *targets) {
        surroundings_want_for_workload(
            hearing->source, target_resource(hearing, *target, error)->name, &sitting->namespaces);
    }
    recount_count(&sitting->recount);
    LIST_EACH (target, *targets) {
        if (!add_target(hearing, sitting, *target, error)) {
            return false;
        }
    }
    surroundings_complete(hearing->source, &sitting->subjects, &sitting->namespaces);
    fetch_subjects(hearing, sitting);
    conclude(hearing, sitting);
    return true;
}

static void explain_as_blocked(const struct sitting *sitting, const struct inquiry *inquiry,
                               struct explanations *explanations)
{
    explain_blocked(inquiry, &sitting->namespaces, &sitting->subjects, explanations);
}

bool hearing_of_blocked(struct hearing *hearing, const char *namespace, struct error *error)
{
    struct source *source = hearing->source;
    struct sitting *sitting = add_sitting(hearing, namespace);
    sitting->explain = explain_as_blocked;
    if (!recount_start(&sitting->recount, error)) {
        return false;
    }
    if (!namespace) {
        sitting->namespaces =
            map_sorted_keys(&hearing->arena, &sitting->recount.audit.by_namespace);
    }
    surroundings_want_for_pods(source, &sitting->namespaces);
    source_want_in(source, EVENTS, &sitting->namespaces, true);
    for (const char *const *resource = WORKLOAD_RESOURCES; *resource; resource++) {
        surroundings_want_for_workload(source, *resource, &sitting->namespaces);
    }
    recount_count(&sitting->recount);
    struct inquiry inquiry = {&hearing->arena, &source->cluster, &sitting->recount.audit,
                              .probes = NULL};
    LIST_EACH (each, sitting->namespaces) {
        explain_find_lacking(&inquiry, *each, &sitting->subjects);
        surroundings_note_unseen(&hearing->arena, &source->cluster.store, *each, &hearing->unseen);
    }
    surroundings_complete(source, &sitting->subjects, &sitting->namespaces);
    fetch_subjects(hearing, sitting);
    conclude(hearing, sitting);
    return true;
}

static void explain_as_messages(const struct sitting *sitting, const struct inquiry *inquiry,
                                struct explanations *explanations)
{
    LIST_EACH (message, *sitting->messages) {
        LIST_PUSH(inquiry->arena, *explanations,
                  explain_message(inquiry, sitting->namespaces.items[0], message));
    }
}

bool hearing_of_messages(struct hearing *hearing, const char *namespace,
                         const struct messages *messages, struct error *error)
{
    struct sitting *sitting = add_sitting(hearing, namespace);
    sitting->messages = messages;
    sitting->explain = explain_as_messages;
    sitting->recount.lenient = true;
    sitting->recount.may_be_missing =
        !hearing->source->http || messages->items[0].form == FORM_TERMINATING;
    if (!recount_start(&sitting->recount, error)) {
        return false;
    }
    surroundings_want_admission(hearing->source, &sitting->namespaces);
    recount_count(&sitting->recount);
    conclude(hearing, sitting);
    return check_access(hearing, sitting, error);
}

void hearing_free(struct hearing *hearing)
{
    LIST_EACH (each, hearing->sittings) {
        struct sitting *sitting = *each;
        recount_free(&sitting->recount);
        json_decref(sitting->fetched);
        arena_free(&sitting->probes.arena);
        arena_free(&sitting->arena);
    }
    arena_free(&hearing->arena);
}
