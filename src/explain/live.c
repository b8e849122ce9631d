/* Workloads as they are in the cluster, and finding those that quota blocks. */
#include "base/text.h"
#include "explain/judgement.h"
#include "explain/message_check.h"

const char *const WORKLOAD_RESOURCES[] = {
    DEPLOYMENTS,  STATEFUL_SETS,           DAEMON_SETS, CRON_JOBS, JOBS,
    REPLICA_SETS, REPLICATION_CONTROLLERS, NULL,
};

static const struct message *quota_message_in(struct arena *arena, const char *text)
{
    struct messages messages = messages_parse(arena, text);
    return messages.count && message_is_about_quota(messages.items) ? messages.items : NULL;
}

static int64_t event_time(const struct object *event)
{
    return event->event->last_timestamp ? event->event->last_timestamp->seconds
                                        : object_created(event);
}

/* For each object, by kind and name, its latest FailedCreate event that is about quota. */
static const struct map *latest_events(struct site *site)
{
    if (site->events) {
        return site->events;
    }
    site->events = ARENA_NEW(site->arena, struct map);
    const struct objects *events = site_objects(site, EVENTS);
    LIST_EACH (event, *events) {
        const ObjectReference *about = event->whole ? event->event->involved_object : NULL;
        if (!about || !text_equal(event->event->reason, "FailedCreate")) {
            continue;
        }
        const char *key = site_key(site, about->kind, about->name);
        const struct object *known = map_get(site->events, key);
        if ((!known || event_time(event) > event_time(known)) &&
            quota_message_in(site->arena, event->event->message)) {
            map_put(site->arena, site->events, key, event);
        }
    }
    return site->events;
}

static void take_later_event(struct site *site, const struct object *object,
                             const struct object **latest)
{
    const struct object *event = map_get(
        latest_events(site), site_key(site, object->resource->kind, object->metadata->name));
    if (event && text_equal(event->event->involved_object->uid, object->metadata->uid) &&
        (!*latest || event_time(event) > event_time(*latest))) {
        *latest = event;
    }
}

const struct message *reported_refusal(struct site *site, const struct object *workload,
                                       int64_t *when)
{
    const struct object *event = NULL;
    struct objects children = site_children(
        site, resource_is(workload->resource, CRON_JOBS) ? JOBS : REPLICA_SETS, workload);
    take_later_event(site, workload, &event);
    LIST_EACH (child, children) {
        take_later_event(site, child, &event);
    }
    const Condition *failure =
        conditions_find(FIELD(workload->workload->status, conditions), "ReplicaFailure");
    const struct message *message = quota_message_in(site->arena, event     ? event->event->message
                                                                  : failure ? failure->message
                                                                            : "");
    *when = event ? event_time(event) : 0;
    return message;
}

static struct explanation explain_alone(struct site *site, const struct subject *subject)
{
    site->ledger = ledger_clone(site->arena, &site->start);
    site->stretched = ledger_clone(site->arena, &site->start);
    site->bookings.count = 0;
    struct judgement judgement = judge(site, subject);
    const struct demand *demand = &judgement.demand;
    bool surges = demand->workload->replaces_pods && !demand->unavailable && !demand->leaving.count;
    fixes_add_raise(site, &judgement.explanation, surges ? demand->pod : NULL);
    LIST_EACH (fix, judgement.explanation.fixes) {
        fix->for_namespace = false;
    }
    return judgement.explanation;
}

void explain_live(const struct inquiry *inquiry, const struct subjects *subjects,
                  struct explanations *explanations)
{
    struct site site = {0};
    LIST_EACH (subject, *subjects) {
        const char *namespace = subject->object.metadata->namespace_;
        if (!site.namespace || !text_equal(site.namespace, namespace)) {
            site = site_open(inquiry, namespace);
        }
        LIST_PUSH(inquiry->arena, *explanations, explain_alone(&site, subject));
    }
}

bool explain_creates_nothing(const struct inquiry *inquiry, const struct subject *subject)
{
    struct site site = site_open(inquiry, subject->object.metadata->namespace_);
    return !demand_plan(&site, subject, NULL, NULL).steps.count;
}

static bool is_lacking(struct site *site, const struct object *object)
{
    const OwnerReference *owner = object_controller(object);
    int64_t when;
    if (!object->whole || (owner && text_equal(owner->kind, "Deployment") &&
                           site_has(site, DEPLOYMENTS, owner->name))) {
        return false;
    }
    /* A CronJob always has a next run, so it takes a complaint to make it a suspect. */
    if (resource_is(object->resource, CRON_JOBS) && !reported_refusal(site, object, &when)) {
        return false;
    }
    struct demand demand = demand_plan(site, &(struct subject){*object, .live = true}, NULL, NULL);
    return demand_is_pending(&demand);
}

void explain_find_lacking(const struct inquiry *inquiry, const char *namespace,
                          struct subjects *subjects)
{
    struct arena scratch = {0};
    struct site site = site_open(
        &(struct inquiry){&scratch, inquiry->cluster, inquiry->audit, .probes = NULL}, namespace);
    for (const char *const *resource = WORKLOAD_RESOURCES; *resource; resource++) {
        const struct objects *objects = site_objects(&site, *resource);
        LIST_EACH (object, *objects) {
            if (is_lacking(&site, object)) {
                LIST_PUSH(inquiry->arena, *subjects,
                          {object_clone(inquiry->arena, object), .live = true,
                           .position = subjects->count});
            }
        }
    }
    arena_free(&scratch);
}

static bool is_blocked_by_quota(struct arena *arena, const struct explanation *explanation)
{
    LIST_EACH (refusal, explanation->refusals) {
        if (refusal->reason != REFUSAL_OTHER || quota_message_in(arena, refusal->message)) {
            return true;
        }
    }
    return explanation->waiting || explanation->verdict == VERDICT_UNKNOWN;
}

/* An operator's object wants we know not what, so its complaint is all there is to check. */
static void add_foreign_complaints(const struct inquiry *inquiry, const char *namespace,
                                   struct explanations *explanations)
{
    struct arena *arena = inquiry->arena;
    struct site site = site_open(inquiry, namespace);
    const struct map *events = latest_events(&site);
    struct strings keys = map_sorted_keys(arena, events);
    LIST_EACH (key, keys) {
        const Event *event = ((const struct object *)map_get(events, *key))->event;
        const struct resource *known =
            catalog_find_typed(&inquiry->cluster->catalog, event->involved_object->kind);
        if (known && resource_is_workload(known)) {
            continue;
        }
        struct explanation explanation =
            explain_message(inquiry, namespace, quota_message_in(arena, event->message));
        explanation.kind = event->involved_object->kind;
        explanation.name = event->involved_object->name;
        explanation.summary = arena_printf(
            arena, "%s reported a refusal. %s",
            resource_label(arena, explanation.kind, explanation.name), explanation.summary);
        if (explanation.verdict == VERDICT_REFUSED) {
            LIST_PUSH(arena, *explanations, explanation);
        }
    }
}

void explain_blocked(const struct inquiry *inquiry, const struct strings *namespaces,
                     const struct subjects *lacking, struct explanations *explanations)
{
    struct explanations all = {0};
    explain_live(inquiry, lacking, &all);
    LIST_EACH (explanation, all) {
        if (is_blocked_by_quota(inquiry->arena, explanation)) {
            LIST_PUSH(inquiry->arena, *explanations, *explanation);
        }
    }
    LIST_EACH (namespace, *namespaces) {
        add_foreign_complaints(inquiry, *namespace, explanations);
    }
}
