#include "source/hearing.h"

#include "base/text.h"
#include "explain/message_check.h"
#include "explain/workload.h"
#include "source/sitting.h"
#include "source/surroundings.h"

/* Live workloads create only these, so no other key needs a recount. */
static struct strings created_by_workloads(bool claims)
{
    static const char *RESOURCES[] = {PODS, DEVICE_CLAIMS, REPLICA_SETS, CONTROLLER_REVISIONS,
                                      JOBS, CLAIMS};
    return (struct strings){RESOURCES, COUNT_OF(RESOURCES) - !claims, COUNT_OF(RESOURCES)};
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
    return any || recount_refuse_access(namespace, error);
}

static bool hear_bundle_in(struct hearing *hearing, const char *namespace,
                           const struct subjects *subjects, struct error *error)
{
    struct sitting *sitting = sitting_open(hearing, namespace);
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
    sitting_fetch_amended(sitting);
    sitting_conclude(sitting);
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

static void want_for_live(struct sitting *sitting)
{
    struct source *source = sitting->recount.source;
    recount_list(&sitting->recount);
    surroundings_want_for_pods(source, &sitting->namespaces);
    source_want_in(source, EVENTS, &sitting->namespaces, true);
}

/* A workload that has all of its pods needs no recount. For another, everything goes out at once.
 */
static void read_around_family(struct sitting *sitting)
{
    struct source *source = sitting->recount.source;
    struct subject *subject = sitting->subjects.items;
    struct inquiry inquiry = {&sitting->hearing->arena, &source->cluster, &sitting->recount.audit,
                              .probes = NULL};
    if (family_read_pods(&sitting->family) && explain_creates_nothing(&inquiry, subject)) {
        return;
    }
    subject->json = sitting->family.json;
    recount_narrow(&sitting->recount,
                   created_by_workloads(surroundings_involve_claims(&subject->object)));
    want_for_live(sitting);
    surroundings_want_beside_family(source, subject->object.resource->name, &sitting->namespaces);
    surroundings_want_for_live(source, &sitting->subjects, &sitting->namespaces);
    sitting_probe_early(sitting);
    recount_count(&sitting->recount);
}

static bool read_among_all(struct sitting *sitting, const struct strings *targets,
                           struct error *error)
{
    struct hearing *hearing = sitting->hearing;
    want_for_live(sitting);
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
    surroundings_want_for_live(hearing->source, &sitting->subjects, &sitting->namespaces);
    sitting_fetch_subjects(sitting);
    return true;
}

bool hearing_of_workloads(struct hearing *hearing, const char *namespace,
                          const struct strings *targets, struct error *error)
{
    struct sitting *sitting = sitting_open(hearing, namespace);
    sitting->explain = explain_as_live;
    sitting->recount.selection.resources = created_by_workloads(true);
    LIST_EACH (target, *targets) {
        const struct resource *resource = target_resource(hearing, *target, error);
        if (!resource) {
            return false;
        }
        if (targets->count == 1) {
            family_start(&sitting->family, hearing->source, resource, namespace,
                         strchr(*target, '/') + 1);
        }
    }
    if (!recount_read_quotas(&sitting->recount, error)) {
        return false;
    }
    if (family_want_revisions(&sitting->family) &&
        add_target(hearing, sitting, targets->items[0], error)) {
        read_around_family(sitting);
    } else if (!read_among_all(sitting, targets, error)) {
        return false;
    }
    sitting_conclude(sitting);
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
    struct sitting *sitting = sitting_open(hearing, namespace);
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
    surroundings_want_for_live(source, &sitting->subjects, &sitting->namespaces);
    sitting_fetch_subjects(sitting);
    sitting_conclude(sitting);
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
    struct sitting *sitting = sitting_open(hearing, namespace);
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
    sitting_conclude(sitting);
    return check_access(hearing, sitting, error);
}

void hearing_free(struct hearing *hearing)
{
    LIST_EACH (sitting, hearing->sittings) {
        sitting_free(*sitting);
    }
    arena_free(&hearing->arena);
}
