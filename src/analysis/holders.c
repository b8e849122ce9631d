#include "analysis/holders.h"

#include "analysis/owners.h"
#include "analysis/tally.h"
#include "base/text.h"
#include "quota/pod.h"

enum {
    ROWS_AT_ONCE = 64, /* each has all of its holders in memory until they are sorted */
};

/* The work on some rows of one namespace. */
struct survey {
    struct arena *results;
    struct arena arena, scratch; /* for the namespace, and for one object */
    const struct cluster *cluster;
    struct grouping grouping;
    const char *namespace;
    struct holdings holdings;
    struct map *by_name; /* for each holding, its holders */
    struct owners owners;
    struct map mounted; /* names of claims */
};

static void note_mounts(struct survey *survey, const struct object *pod)
{
    if (!pod->whole || pod_life(pod->pod, survey->cluster->now) == POD_FINISHED) {
        return;
    }
    FIELD_EACH (volume, pod->pod->spec, volumes) {
        const ClaimReference *named = (*volume)->volume_source->persistent_volume_claim;
        char *claim =
            named ? arena_strdup(&survey->arena, named->claim_name)
                  : arena_printf(&survey->arena, "%s-%s", pod->metadata->name, (*volume)->name);
        map_put(&survey->arena, &survey->mounted, claim, claim);
    }
}

static enum idleness idleness_of(const struct survey *survey, const struct object *object)
{
    if (object->metadata->deletion_timestamp) {
        return IDLE_DELETING;
    }
    if (resource_is(object->resource, PODS) && object->whole &&
        pod_life(object->pod, survey->cluster->now) == POD_FINISHED) {
        return IDLE_FINISHED;
    }
    if (resource_is(object->resource, CLAIMS) &&
        !store_gap(&survey->cluster->store, PODS, survey->namespace) &&
        !map_get(&survey->mounted, object->metadata->name)) {
        return IDLE_UNMOUNTED;
    }
    return IDLENESS_COUNT;
}

static struct holder identify(struct survey *survey, const struct object *object)
{
    const char *label = survey->grouping.label;
    if (survey->grouping.by == BY_LABEL) {
        const char *value = object_label(object, label);
        return (struct holder){.kind = "Label",
                               .name = value ? arena_printf(&survey->scratch, "%s=%s", label, value)
                                             : label};
    }
    struct owner owner = owners_top(&survey->owners, object);
    if (survey->grouping.by == BY_OWNER) {
        return (struct holder){.kind = owner.kind, .name = owner.name};
    }
    return (struct holder){object->resource->kind, object->metadata->name, owner.kind, owner.name,
                           .objects = 0};
}

static void copy_identity(struct arena *arena, struct holder *holder, const struct holder *identity)
{
    holder->kind = arena_strdup(arena, identity->kind);
    holder->name = arena_strdup(arena, identity->name);
    holder->owner_kind = arena_strdup(arena, identity->owner_kind);
    holder->owner_name = arena_strdup(arena, identity->owner_name);
}

static struct holder *need_holder(struct survey *survey, struct holding *holding, const char *key,
                                  const struct holder *identity)
{
    struct map *by_name = &survey->by_name[holding - survey->holdings.items];
    struct holder *holder = map_get(by_name, key);
    if (!holder) {
        struct arena *arena = &survey->arena;
        holder = ARENA_NEW(arena, struct holder);
        copy_identity(arena, holder, identity);
        map_put(arena, by_name, arena_strdup(arena, key), holder);
        LIST_PUSH(arena, holding->holders, holder);
    }
    return holder;
}

static void attribute(void *context, const struct object *object)
{
    struct survey *survey = context;
    const struct cluster *cluster = survey->cluster;
    struct usage usual =
        usage_of(&(struct evaluation){&survey->scratch, cluster, &cluster->rules}, object);
    struct holder identity = identify(survey, object);
    const char *key = arena_printf(&survey->scratch, "%s/%s", identity.kind, identity.name);
    enum idleness idleness = idleness_of(survey, object);
    LIST_EACH (holding, survey->holdings) {
        const struct audit_row *row = holding->row;
        struct rules rules = rules_flipped(&cluster->rules, row->gates);
        if (!row->actual.present || !tally_row_counts(row, object->resource, &rules)) {
            continue;
        }
        struct usage usage =
            row->gates ? usage_of(&(struct evaluation){&survey->scratch, cluster, &rules}, object)
                       : usual;
        struct quantity charge = tally_charge(row, &usage);
        if (!charge.value || !scopes_match(&holding->quota->scopes, &usage.traits, &rules)) {
            continue;
        }
        struct holder *holder = need_holder(survey, holding, key, &identity);
        holder->objects++;
        holder->amount = quantity_add(holder->amount, charge);
        if (idleness < IDLENESS_COUNT) {
            holder->idle_objects[idleness]++;
            holder->idle_amount = quantity_add(holder->idle_amount, charge);
        }
    }
    arena_reset(&survey->scratch);
}

static void attribute_pod(void *survey, const struct object *pod)
{
    note_mounts(survey, pod);
    attribute(survey, pod);
}

static int compare_holders(const void *left_pointer, const void *right_pointer)
{
    const struct holder *left = *(struct holder *const *)left_pointer;
    const struct holder *right = *(struct holder *const *)right_pointer;
    if (left->amount.value != right->amount.value) {
        return left->amount.value > right->amount.value ? -1 : 1;
    }
    int order = strcmp(left->name, right->name);
    return order ? order : strcmp(left->kind, right->kind);
}

static void add_holder(struct holder *sum, const struct holder *holder)
{
    sum->objects += holder->objects;
    sum->amount = quantity_add(sum->amount, holder->amount);
    for (size_t idleness = 0; idleness < IDLENESS_COUNT; idleness++) {
        sum->idle_objects[idleness] += holder->idle_objects[idleness];
    }
    if (holder->idle_amount.present) {
        sum->idle_amount = quantity_add(sum->idle_amount, holder->idle_amount);
    }
}

/* Moves the holders that are wanted from the survey's arena to the results. */
static void keep_largest(const struct survey *survey, struct holding *holding)
{
    LIST_SORT(holding->holders, compare_holders);
    struct holder **found = holding->holders.items;
    size_t most = survey->grouping.most;
    size_t count = holding->holders.count;
    size_t kept = most && count > most + 1 ? most + 1 : count;
    holding->summed = kept < count ? count - most : 0;
    holding->holders.items = ARENA_ARRAY(survey->results, struct holder *, kept);
    holding->holders.count = holding->holders.capacity = kept;
    for (size_t index = 0; index < count; index++) {
        if (index < kept) {
            holding->holders.items[index] = ARENA_CLONE(survey->results, found[index]);
            copy_identity(survey->results, holding->holders.items[index], found[index]);
        } else {
            add_holder(holding->holders.items[most], found[index]);
        }
    }
}

static void survey_namespace(struct survey *survey)
{
    const struct store *store = &survey->cluster->store;
    struct strings resources = {0};
    survey->by_name = ARENA_ARRAY(&survey->arena, struct map, survey->holdings.count);
    survey->owners = (struct owners){&survey->arena, survey->cluster, {0}};
    LIST_EACH (holding, survey->holdings) {
        if (holding->row->resource) {
            strings_add_once(&survey->arena, &resources, holding->row->resource->name);
        }
        if (holding->row->meaning.extended) {
            strings_add_once(&survey->arena, &resources, DEVICE_CLAIMS);
        }
    }
    /* Pods come first, since they tell which claims are idle. */
    if (strings_contain(&resources, CLAIMS) || strings_contain(&resources, PODS)) {
        store_visit(store, PODS, survey->namespace, attribute_pod, survey);
    }
    LIST_EACH (resource, resources) {
        if (!text_equal(*resource, PODS)) {
            store_visit(store, *resource, survey->namespace, attribute, survey);
        }
    }
    LIST_EACH (holding, survey->holdings) {
        keep_largest(survey, holding);
    }
    arena_free(&survey->scratch);
    arena_free(&survey->arena);
}

void holders_collect(struct arena *arena, const struct cluster *cluster, struct grouping grouping,
                     struct holdings *holdings)
{
    for (size_t start = 0, end = 0; start < holdings->count; start = end) {
        const char *namespace = holdings->items[start].quota->namespace;
        while (end < holdings->count && end - start < ROWS_AT_ONCE &&
               text_equal(holdings->items[end].quota->namespace, namespace)) {
            end++;
        }
        survey_namespace(&(struct survey){.results = arena,
                                          .cluster = cluster,
                                          .grouping = grouping,
                                          .namespace = namespace,
                                          .holdings = {holdings->items + start, end - start, 0}});
    }
}

struct holding holders_of_row(struct arena *arena, const struct cluster *cluster,
                              struct grouping grouping, const struct audit_quota *quota,
                              const struct audit_row *row)
{
    struct holding holding = {.quota = quota, .row = row};
    holders_collect(arena, cluster, grouping, &(struct holdings){&holding, 1, 1});
    return holding;
}

const char *holder_label(struct arena *arena, const struct holder *holder)
{
    if (!text_equal(holder->kind, "Label")) {
        return resource_label(arena, holder->kind, holder->name);
    }
    return strchr(holder->name, '=') ? holder->name
                                     : arena_printf(arena, "(no %s label)", holder->name);
}

const char *holder_idleness(struct arena *arena, const struct holder *holder)
{
    static const char *const WORDS[] = {"finished", "being deleted", "not mounted"};
    struct strings parts = {0};
    for (size_t index = 0; index < IDLENESS_COUNT; index++) {
        size_t count = holder->idle_objects[index];
        if (count) {
            LIST_PUSH(arena, parts,
                      holder->objects == 1 ? WORDS[index]
                                           : arena_printf(arena, "%zu %s", count, WORDS[index]));
        }
    }
    return parts.count ? strings_join(arena, &parts, ", ") : NULL;
}
