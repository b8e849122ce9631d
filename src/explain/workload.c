#include "explain/workload.h"

#include <stdlib.h>

#include "api/template_digest.h"
#include "base/text.h"
#include "explain/helm.h"

/* A workload as it will be, beside the one in the cluster. */
struct reading {
    struct site *site;
    struct workload *workload;
    const WorkloadSpec *spec;
    const struct object *existing;
    bool changed; /* the template */
};

bool resource_is_workload(const struct resource *resource)
{
    return resource->type == &workload__descriptor;
}

static void note_gap(const struct reading *reading, const char *resource)
{
    if (site_gap(reading->site, resource)) {
        reading->workload->blind_to = resource;
    }
}

static struct objects live_pods(const struct reading *reading, const struct object *owner)
{
    struct objects live = {0};
    struct objects pods = owner ? site_children(reading->site, PODS, owner) : live;
    LIST_EACH (pod, pods) {
        if (pod->whole && !pod->metadata->deletion_timestamp &&
            pod_life(pod->pod, reading->site->cluster->now) == POD_LIVE) {
            LIST_PUSH(reading->site->arena, live, *pod);
        }
    }
    /* Having no pods is no guess if the controller says so too. */
    const WorkloadStatus *status = owner ? owner->workload->status : NULL;
    if (status && (status->replicas || status->current_number_scheduled ||
                   resource_is(owner->resource, JOBS))) {
        note_gap(reading, PODS);
    }
    return live;
}

/* The newest of the pods that were made from the owner's template shows what webhooks add. */
static void note_injected(const struct reading *reading, const struct object *owner,
                          const struct objects *pods)
{
    const struct object *newest = NULL;
    LIST_EACH (pod, *pods) {
        newest = !newest || object_created(pod) > object_created(newest) ? pod : newest;
    }
    if (newest) {
        struct arena *arena = reading->site->arena;
        const struct rules *rules = &reading->site->cluster->rules;
        reading->workload->injected =
            pod_containers_beyond(arena, pod_containers(arena, newest->pod, rules),
                                  owner->workload->spec->template_, rules);
    }
}

static void keep_pod(const struct reading *reading, const struct object *pod, bool current)
{
    struct workload *workload = reading->workload;
    LIST_PUSH(reading->site->arena, *(current ? &workload->current : &workload->old), *pod);
}

/* What a manifest leaves out stays as it is, such as the number that an autoscaler has set. */
#define MERGED(reading, member)                                                                    \
    ((reading)->spec->member || !(reading)->existing ? (reading)->spec                             \
                                                     : (reading)->existing->workload->spec)

static int64_t replicas_of(const struct reading *reading)
{
    const struct object *object = reading->workload->object;
    const WorkloadSpec *spec = MERGED(reading, has_replicas);
    const int64_t *least =
        map_get(&reading->site->least_replicas,
                site_key(reading->site, object->resource->kind, object->metadata->name));
    int64_t replicas = spec->has_replicas ? spec->replicas : 1;
    if (least && replicas && *least > replicas) {
        reading->workload->remark = "Its autoscaler's minReplicas decides the number of pods.";
        return *least;
    }
    return replicas;
}

static int64_t scaled(const IntOrString *value, const char *fallback, int64_t total, bool round_up)
{
    const char *text = value ? value->text : fallback;
    int64_t number = strtoll(text, NULL, 10);
    return strchr(text, '%') ? (number * total + (round_up ? 99 : 0)) / 100 : number;
}

static void read_pace(struct workload *workload, const Strategy *strategy, const char *surge,
                      const char *unavailable, bool round_up)
{
    const RollingUpdate *rolling = strategy ? strategy->rolling_update : NULL;
    workload->surge = scaled(rolling ? rolling->max_surge : NULL, surge, workload->wanted, true);
    workload->unavailable =
        scaled(rolling ? rolling->max_unavailable : NULL, unavailable, workload->wanted, round_up);
    if (!workload->surge && !workload->unavailable) {
        workload->unavailable = 1;
    }
}

static long revision_of(const struct object *set)
{
    return strtol(text_or(object_annotation(set, ANNOTATION_REVISION), "0"), NULL, 10);
}

/* The ReplicaSet with the Deployment's template, or NULL. */
static const struct object *current_set(const struct reading *reading, const struct objects *sets)
{
    const WorkloadSpec *spec = reading->changed ? reading->spec : reading->existing->workload->spec;
    const struct object *current = NULL;
    LIST_EACH (set, *sets) {
        if (set->whole && text_equal(set->workload->spec->template_digest, spec->template_digest) &&
            template_same_sidecars(set->workload->spec->template_->spec, spec->template_->spec) &&
            (!current || revision_of(set) > revision_of(current))) {
            current = set;
        }
    }
    return current;
}

static void read_deployment(const struct reading *reading)
{
    struct workload *workload = reading->workload;
    const Strategy *strategy = MERGED(reading, strategy)->strategy;
    workload->wanted = replicas_of(reading);
    workload->revisions = REPLICA_SETS;
    workload->replaces_pods = !reading->spec->paused;
    workload->needs_revision = workload->replaces_pods;
    read_pace(workload, strategy, "25%", "25%", false);
    if (strategy && text_equal(strategy->type, "Recreate")) {
        workload->surge = 0;
        workload->unavailable = workload->wanted;
    }
    if (!reading->existing) {
        workload->wanted = reading->spec->paused ? 0 : workload->wanted;
        return;
    }
    note_gap(reading, REPLICA_SETS);
    struct objects sets = site_children(reading->site, REPLICA_SETS, reading->existing);
    const struct object *current = current_set(reading, &sets);
    workload->needs_revision &= !current;
    long newest = -1;
    LIST_EACH (set, sets) {
        struct objects pods = set->whole ? live_pods(reading, set) : (struct objects){0};
        if (pods.count && revision_of(set) > newest) {
            newest = revision_of(set);
            note_injected(reading, set, &pods);
        }
        LIST_EACH (pod, pods) {
            keep_pod(reading, pod, set == current || !workload->replaces_pods);
        }
    }
    workload->scales_first = workload->old.count && !workload->current.count &&
                             reading->spec->replicas == workload->wanted &&
                             workload->wanted > reading->existing->workload->spec->replicas;
}

static void read_replica_set(const struct reading *reading)
{
    reading->workload->wanted = replicas_of(reading);
    reading->workload->current = live_pods(reading, reading->existing);
}

static void read_revisioned(const struct reading *reading)
{
    struct workload *workload = reading->workload;
    const Strategy *strategy = MERGED(reading, update_strategy)->update_strategy;
    workload->revisions = CONTROLLER_REVISIONS;
    workload->needs_revision = reading->changed;
    workload->replaces_pods = !strategy || !text_equal(strategy->type, "OnDelete");
    read_pace(workload, strategy, "0", "1", true);
}

static void read_stateful_set(const struct reading *reading)
{
    struct workload *workload = reading->workload;
    const Strategy *strategy = MERGED(reading, update_strategy)->update_strategy;
    int64_t first = reading->spec->ordinals ? reading->spec->ordinals->start : 0;
    int64_t partition =
        strategy && strategy->rolling_update ? strategy->rolling_update->partition : 0;
    workload->wanted = replicas_of(reading);
    read_revisioned(reading);
    workload->surge = 0;
    if (!reading->existing) {
        return;
    }
    const char *revision = reading->existing->workload->status->update_revision;
    workload->needs_revision |= !*revision;
    struct objects pods = live_pods(reading, reading->existing);
    LIST_EACH (pod, pods) {
        const char *dash = strrchr(pod->metadata->name, '-');
        int64_t place = (dash ? strtol(dash + 1, NULL, 10) % INT32_MAX : 0) - first;
        bool outdated = reading->changed ||
                        !text_equal(object_label(pod, "controller-revision-hash"), revision);
        bool stays = !outdated || !workload->replaces_pods || place < partition;
        keep_pod(reading, pod, stays && place >= 0 && place < workload->wanted);
    }
}

static void read_daemon_set(const struct reading *reading)
{
    struct workload *workload = reading->workload;
    const struct object *existing = reading->existing;
    int64_t scheduled = existing ? existing->workload->status->desired_number_scheduled : 0;
    if (existing != workload->object && !site_gap(reading->site, NODES)) {
        workload->wanted =
            nodes_running(site_objects(reading->site, NODES), workload->template->spec);
    } else {
        workload->wanted = existing ? scheduled : 1;
        bool same_nodes = existing && nodes_chosen_alike(workload->template->spec,
                                                         existing->workload->spec->template_->spec);
        workload->blind_to = same_nodes ? NULL : NODES;
    }
    read_revisioned(reading);
    if (workload->surge) {
        workload->unavailable = 0;
    }
    struct objects pods = live_pods(reading, existing);
    LIST_EACH (pod, pods) {
        const char *generation = object_label(pod, "pod-template-generation");
        const char *latest = object_annotation(existing, ANNOTATION_TEMPLATE_GENERATION);
        bool outdated =
            reading->changed || (generation && latest && !text_equal(generation, latest));
        keep_pod(reading, pod, !outdated || !workload->replaces_pods);
    }
}

static bool job_has_ended(const struct object *job)
{
    static const char *const ENDINGS[] = {"Complete", "Failed", "FailureTarget",
                                          "SuccessCriteriaMet"};
    for (size_t index = 0; job->whole && index < COUNT_OF(ENDINGS); index++) {
        const Condition *condition =
            conditions_find(FIELD(job->workload->status, conditions), ENDINGS[index]);
        if (condition && text_equal(condition->status, "True")) {
            return true;
        }
    }
    return false;
}

static int64_t job_pods_at_once(const WorkloadSpec *spec, int64_t succeeded)
{
    int64_t parallelism = spec->has_parallelism ? spec->parallelism : 1;
    int64_t left = spec->has_completions ? spec->completions - succeeded
                   : succeeded           ? 0
                                         : parallelism;
    return spec->suspend || left < 0 ? 0 : left < parallelism ? left : parallelism;
}

static void read_job(const struct reading *reading)
{
    /* A Job's template cannot change, so this is a new run, as that of a Helm hook always is. */
    bool rerun = reading->changed || helm_hook(reading->workload->object) != HOOK_NONE;
    const struct object *existing = rerun ? NULL : reading->existing;
    reading->workload->current = live_pods(reading, existing);
    if (rerun && reading->existing) {
        reading->workload->remark =
            "It is taken as a new run, for which the Job of that name is deleted first.";
    }
    if (existing && job_has_ended(existing)) {
        reading->workload->remark = "It has finished, so it creates no more pods.";
        return;
    }
    reading->workload->wanted =
        job_pods_at_once(reading->spec, existing ? existing->workload->status->succeeded : 0);
    if (reading->spec->suspend) {
        reading->workload->remark = "It is suspended, so it creates no pods.";
    }
}

/* A CronJob is judged by its next run, or by the present one if they may not overlap. */
static void read_cron_job(const struct reading *reading)
{
    struct workload *workload = reading->workload;
    const Workload *job = reading->spec->job_template;
    const char *policy = reading->spec->concurrency_policy;
    workload->template_path = "spec.jobTemplate.spec.template.";
    if (!job || reading->spec->suspend) {
        workload->remark = "It is suspended, so it creates no Jobs.";
        return;
    }
    workload->template = job->spec->template_;
    workload->wanted = workload->unavailable = job_pods_at_once(job->spec, 0);
    workload->revisions = JOBS;
    workload->needs_revision = true;
    if (!reading->existing || (!text_equal(policy, "Forbid") && !text_equal(policy, "Replace"))) {
        return;
    }
    struct objects jobs = site_children(reading->site, JOBS, reading->existing);
    LIST_EACH (running, jobs) {
        if (running->whole && !job_has_ended(running)) {
            struct objects pods = live_pods(reading, running);
            workload->needs_revision = false;
            LIST_EACH (pod, pods) {
                keep_pod(reading, pod, false);
            }
        }
    }
}

static bool changes_template(const WorkloadSpec *written, const WorkloadSpec *live)
{
    return !template_digest_covers(live->template_digest, live->applied_digest,
                                   written->template_digest) ||
           !template_same_sidecars(written->template_->spec, live->template_->spec);
}

struct workload workload_read(struct site *site, const struct subject *subject,
                              const struct object *existing)
{
    static const struct {
        const char *resource;
        void (*read)(const struct reading *);
    } READERS[] = {
        {DEPLOYMENTS, read_deployment},
        {REPLICA_SETS, read_replica_set},
        {REPLICATION_CONTROLLERS, read_replica_set},
        {STATEFUL_SETS, read_stateful_set},
        {DAEMON_SETS, read_daemon_set},
        {JOBS, read_job},
        {CRON_JOBS, read_cron_job},
    };
    const struct object *object = &subject->object;
    const WorkloadSpec *spec = object->workload->spec;
    struct workload workload = {object, spec->template_, .template_path = "spec.template."};
    existing = existing && existing->whole ? existing : NULL;
    struct reading reading = {site, &workload, spec, existing,
                              !existing || subject->additions.lost ||
                                  changes_template(spec, existing->workload->spec)};
    for (size_t index = 0; index < COUNT_OF(READERS); index++) {
        if (resource_is(object->resource, READERS[index].resource)) {
            READERS[index].read(&reading);
        }
    }
    if (existing && !resource_is(object->resource, DEPLOYMENTS)) {
        note_injected(&reading, existing,
                      reading.changed && workload.old.count ? &workload.old : &workload.current);
    }
    if (workload.wanted < 0 || (existing && existing->metadata->deletion_timestamp)) {
        workload.wanted = 0;
        workload.needs_revision = false;
    }
    return workload;
}
