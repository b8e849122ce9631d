#include "analysis/tally.h"

#include "analysis/evidence.h"
#include "base/text.h"

bool tally_row_counts(const struct audit_row *row, const struct resource *resource,
                      const struct rules *rules)
{
    return row->resource && row->state != ROW_INERT &&
           key_is_served_by(row->meaning, resource->name, rules);
}

struct quantity tally_charge(const struct audit_row *row, const struct usage *usage)
{
    return usage_charge(usage, row->key, row->meaning.counts_objects);
}

void tally_reset_row(struct audit_row *row)
{
    row->actual = quantity_whole(0);
    row->gap = row->resource ? NULL : row->gap;
    evidence_reset(row);
}

static void add_need(struct arena *arena, struct needs *needs, struct map *by_resource,
                     const struct resource *resource, const char *namespace, bool whole)
{
    struct need *need = map_get(by_resource, resource->name);
    if (!need) {
        need = ARENA_NEW(arena, struct need);
        need->resource = resource;
        map_put(arena, by_resource, resource->name, need);
        LIST_PUSH(arena, *needs, need);
    }
    need->whole |= whole;
    if (!need->namespaces.count || !text_equal(*LIST_LAST(need->namespaces), namespace)) {
        LIST_PUSH(arena, need->namespaces, namespace);
    }
}

struct needs tally_needs(struct arena *arena, const struct audit *audit)
{
    const struct rules *rules = &audit->cluster->rules;
    const struct resource *devices = catalog_find(&audit->cluster->catalog, DEVICE_CLAIMS);
    struct needs needs = {0};
    struct map by_resource = {0};
    LIST_EACH (each, audit->quotas) {
        const struct audit_quota *quota = *each;
        LIST_EACH (row, quota->rows) {
            if (!row->open || !row->resource) {
                continue;
            }
            add_need(arena, &needs, &by_resource, row->resource, quota->namespace,
                     !row->meaning.counts_objects || quota->scopes.count);
            if (devices && row->meaning.extended && !quota->scopes.count &&
                (row->evidence ? rules_allow : rules_have)(rules, RULE_DEVICE_EXTENDED)) {
                add_need(arena, &needs, &by_resource, devices, quota->namespace, true);
            }
        }
    }
    return needs;
}

static void mark_gap(struct audit *audit, struct audit_row *row, const char *resource,
                     const struct gap *gap)
{
    if (!row->gap && gap) {
        struct gap copy = {gap->kind, arena_strdup(&audit->arena, gap->detail)};
        row->gap = ARENA_CLONE(&audit->arena, &copy);
        row->gap_resource = resource;
    }
}

void tally_object(struct audit *audit, struct arena *scratch, const struct object *object)
{
    const struct cluster *cluster = audit->cluster;
    const char *namespace = object->metadata->namespace_;
    struct audit_quotas quotas = audit_in_namespace(audit, namespace);
    if (!quotas.count) {
        return;
    }
    struct witness witness = {.evaluation = {scratch, cluster, &cluster->rules}, .object = object};
    const struct usage *usage = &witness.usage;
    witness.usage = usage_of(&witness.evaluation, object);
    LIST_EACH (each, quotas) {
        struct audit_quota *quota = *each;
        bool matches = scopes_match(&quota->scopes, &usage->traits, &cluster->rules);
        bool suspect = false;
        LIST_EACH (row, quota->rows) {
            suspect |= row->open && row->evidence;
            if (!matches || !row->open ||
                !tally_row_counts(row, object->resource, &cluster->rules)) {
                continue;
            }
            row->actual = quantity_add(row->actual, tally_charge(row, usage));
            if (usage->blind_to && row->meaning.extended) {
                mark_gap(audit, row, usage->blind_to,
                         store_gap(&cluster->store, usage->blind_to, namespace));
            }
        }
        if (suspect) {
            evidence_gather(audit, quota, &witness);
        }
    }
}

void tally_restart(struct audit *audit, const char *resource, const char *namespace)
{
    struct audit_quotas quotas = audit_in_namespace(audit, namespace);
    LIST_EACH (quota, quotas) {
        LIST_EACH (row, (*quota)->rows) {
            if (row->open && resource_is(row->resource, resource)) {
                tally_reset_row(row);
            }
        }
    }
}

void tally_fail(struct audit *audit, const char *resource, const char *namespace,
                const struct gap *gap)
{
    struct audit_quotas quotas = audit_in_namespace(audit, namespace);
    LIST_EACH (quota, quotas) {
        LIST_EACH (row, (*quota)->rows) {
            /* Without the ResourceClaim API, pods alone hold extended resources. */
            bool harmless = gap->kind == GAP_NOT_FOUND && !resource_is(row->resource, resource);
            if (row->open && row->resource && !harmless &&
                key_is_served_by(row->meaning, resource, &audit->cluster->rules)) {
                mark_gap(audit, row, resource, gap);
            }
        }
    }
}

struct counting {
    struct audit *audit;
    struct arena scratch;
};

static void count_stored(void *context, const struct object *object)
{
    struct counting *counting = context;
    tally_object(counting->audit, &counting->scratch, object);
    arena_reset(&counting->scratch);
}

void tally_store(struct audit *audit, const char *only)
{
    const struct store *store = &audit->cluster->store;
    struct arena arena = {0};
    struct counting counting = {.audit = audit};
    struct needs needs = tally_needs(&arena, audit);
    LIST_EACH (need, needs) {
        const char *resource = (*need)->resource->name;
        if (only && !text_equal(only, resource)) {
            continue;
        }
        LIST_EACH (namespace, (*need)->namespaces) {
            const struct gap *gap = store_gap(store, resource, *namespace);
            if (gap) {
                tally_fail(audit, resource, *namespace, gap);
            } else {
                store_visit(store, resource, *namespace, count_stored, &counting);
            }
        }
    }
    arena_free(&counting.scratch);
    arena_free(&arena);
}
