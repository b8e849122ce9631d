#include "analysis/audit.h"

#include <stdlib.h>

#include "analysis/evidence.h"
#include "analysis/inert.h"
#include "analysis/tally.h"
#include "api/selector.h"
#include "base/text.h"

enum {
    /* A busy quota has a create in flight on about one look in six. */
    SIGHTINGS_WHEN_BUSY = 4,
};

static bool is_selected(const struct audit *audit, const struct selection *selection,
                        const struct object *quota)
{
    if ((selection->names.count && !strings_contain(&selection->names, quota->metadata->name)) ||
        !selector_matches(selection->labels, FIELD(quota->metadata, labels))) {
        return false;
    }
    if (!selection->namespace_labels) {
        return true;
    }
    struct arena scratch = {0};
    const struct object *namespace =
        store_get(&audit->cluster->store, &scratch, NAMESPACES, "", quota->metadata->namespace_);
    bool selected = namespace && selector_matches(selection->namespace_labels,
                                                  FIELD(namespace->metadata, labels));
    arena_free(&scratch);
    return selected;
}

static int compare_rows(const void *left, const void *right)
{
    return strcmp(((const struct audit_row *)left)->key, ((const struct audit_row *)right)->key);
}

struct audit_row *audit_find_row(const struct audit_quota *quota, const char *key)
{
    return !quota->rows.count ? NULL
                              : bsearch(&(struct audit_row){.key = key}, quota->rows.items,
                                        quota->rows.count, sizeof *quota->rows.items, compare_rows);
}

static void read_column(struct arena *arena, struct audit_quota *quota, Amount *const *amounts,
                        size_t count, size_t column)
{
    for (size_t index = 0; index < count; index++) {
        struct audit_row *row = audit_find_row(quota, amounts[index]->key);
        if (row && row->open) {
            struct quantity value = quantity_of(amount_text(amounts[index]));
            value.spelling = arena_strdup(arena, value.spelling);
            *(struct quantity *)((char *)row + column) = value;
        }
    }
}

/* Takes the quota's values into its open rows. */
static void read_quota(struct arena *arena, struct audit_quota *quota, const ResourceQuota *object)
{
    quota->version = arena_strdup(arena, object->metadata->resource_version);
    quota->scopes = scopes_read(arena, object->spec);
    quota->has_status = object->status->n_hard > 0;
    LIST_EACH (row, quota->rows) {
        if (row->open) {
            row->hard = row->enforced = row->stored = (struct quantity){0};
        }
    }
    read_column(arena, quota, FIELD(object->spec, hard), offsetof(struct audit_row, hard));
    read_column(arena, quota, FIELD(object->status, hard), offsetof(struct audit_row, enforced));
    read_column(arena, quota, FIELD(object->status, used), offsetof(struct audit_row, stored));
}

static void add_quota(struct audit *audit, const struct selection *selection,
                      const struct object *object)
{
    struct arena *arena = &audit->arena;
    struct arena scratch = {0};
    struct map keys = {0};
    /* A key that has left the spec is enforced for as long as it stays in the status. */
    FIELD_EACH (limit, object->quota->spec, hard) {
        map_put(&scratch, &keys, (*limit)->key, NULL);
    }
    FIELD_EACH (limit, object->quota->status, hard) {
        map_put(&scratch, &keys, (*limit)->key, NULL);
    }
    struct audit_quota *quota = ARENA_NEW(arena, struct audit_quota);
    quota->namespace = arena_strdup(arena, object->metadata->namespace_);
    quota->name = arena_strdup(arena, object->metadata->name);
    quota->rows.items = ARENA_ARRAY(arena, struct audit_row, keys.count);
    quota->rows.capacity = keys.count;
    MAP_EACH (key, &keys) {
        const char *resource = key_classify(key->key, &audit->cluster->rules).resource;
        if (!selection->resources.count ||
            (resource && strings_contain(&selection->resources, resource))) {
            LIST_PUSH(arena, quota->rows, {.key = arena_strdup(arena, key->key), .open = true});
        }
    }
    LIST_SORT(quota->rows, compare_rows);
    read_quota(arena, quota, object->quota);
    LIST_PUSH(arena, audit->quotas, quota);
    arena_free(&scratch);
}

bool audit_wants_discovery(const struct audit *audit)
{
    LIST_EACH (quota, audit->quotas) {
        LIST_EACH (row, (*quota)->rows) {
            const char *name = key_classify(row->key, &audit->cluster->rules).resource;
            if (name && cluster_wants_discovery(audit->cluster, name)) {
                return true;
            }
        }
    }
    return false;
}

static void index_by_namespace(struct audit *audit)
{
    audit->by_namespace = (struct map){0};
    LIST_EACH (quota, audit->quotas) {
        struct audit_quotas *run = map_get(&audit->by_namespace, (*quota)->namespace);
        if (!run) {
            run = ARENA_NEW(&audit->arena, struct audit_quotas);
            run->items = quota;
            map_put(&audit->arena, &audit->by_namespace, (*quota)->namespace, run);
        }
        run->count++;
    }
}

struct audit_quotas audit_in_namespace(const struct audit *audit, const char *namespace)
{
    const struct audit_quotas *run =
        namespace ? map_get(&audit->by_namespace, namespace) : &audit->quotas;
    return run ? *run : (struct audit_quotas){0};
}

/* A plain dump has no discovery. A kind that its version serves only on request is taken to be
 * absent, unless the quota or the dump shows it. */
static bool is_too_new(const struct cluster *cluster, const struct audit_quota *quota,
                       const struct audit_row *row)
{
    return row->resource && row->resource->since > cluster->rules.emulated_minor &&
           !cluster->catalog.discovered && !cluster->catalog.failure && !row->stored.present &&
           store_gap(&cluster->store, row->resource->name, quota->namespace);
}

static void bind_row(struct audit *audit, const struct audit_quota *quota, struct audit_row *row)
{
    static const struct gap GONE = {GAP_NOT_FOUND, NULL};
    static const struct gap UNKNOWN_SCOPE = {GAP_FAILED,
                                             "the quota has a scope that we do not know"};
    const struct cluster *cluster = audit->cluster;
    const struct catalog *catalog = &cluster->catalog;
    row->meaning = key_classify(row->key, &cluster->rules);
    if (!row->meaning.resource && row->stored.present &&
        rules_gate(&cluster->rules, RULE_DEVICE_EXTENDED)) {
        struct rules gated = rules_flipped(&cluster->rules, RULE_BIT(RULE_DEVICE_EXTENDED));
        row->meaning = key_classify(row->key, &gated);
    }
    const char *name = row->gap_resource = row->meaning.resource;
    row->resource = name ? catalog_find(catalog, name) : NULL;
    if (is_too_new(cluster, quota, row)) {
        row->gap = &GONE;
    } else if (name && !row->resource) {
        /* Nobody can add to a built-in group, so no discovery is needed to rule a name out. */
        bool may_exist = catalog->discovered || row->stored.present ||
                         !resource_group_is_builtin(resource_group(name));
        row->gap = may_exist ? catalog_gap(&audit->arena, catalog, name) : &GONE;
    } else if (scopes_find_unknown(&quota->scopes)) {
        row->gap = &UNKNOWN_SCOPE;
    }
    if (inert_mark(audit, quota, row)) {
        row->open = false;
    } else if (row->gap) {
        row->resource = NULL;
    }
    if (row->open) {
        tally_reset_row(row);
    }
}

/* Any other group can be switched off, or be served in another version. */
static bool is_core(const struct cluster *cluster, const struct audit_row *row)
{
    const char *name = key_classify(row->key, &cluster->rules).resource;
    return name && !*resource_group(name) && !cluster_wants_discovery(cluster, name);
}

static void bind_rows(struct audit *audit, bool only_core)
{
    LIST_EACH (quota, audit->quotas) {
        LIST_EACH (row, (*quota)->rows) {
            if (!row->bound && (!only_core || is_core(audit->cluster, row))) {
                row->bound = true;
                bind_row(audit, *quota, row);
            }
        }
    }
}

void audit_bind_core(struct audit *audit)
{
    bind_rows(audit, true);
}

void audit_bind(struct audit *audit)
{
    bind_rows(audit, false);
}

static void compare_row(struct audit *audit, const struct audit_quota *quota, struct audit_row *row)
{
    bool counted = !row->gap && !row->actual.too_large;
    if (!counted) {
        row->actual = (struct quantity){0};
    }
    if (row->gap && row->gap->kind == GAP_NOT_FOUND && inert_mark(audit, quota, row)) {
        return;
    }
    /* Where we merely may not list a kind that exists, a missing value still blocks creates. */
    bool surely_served =
        counted || (row->resource && (!row->gap || row->gap->kind <= GAP_FORBIDDEN));
    bool malformed =
        !quantity_equal(row->hard, row->enforced) || (!row->stored.present && surely_served);
    if (malformed || (counted && !quantity_stores_as(row->actual, row->stored))) {
        row->state = ROW_CHANGING;
        evidence_note_sighting(audit, row, malformed);
    } else {
        row->state = counted ? ROW_OK : ROW_UNCHECKED;
    }
}

void audit_compare(struct audit *audit)
{
    LIST_EACH (quota, audit->quotas) {
        size_t kept = 0;
        LIST_EACH (row, (*quota)->rows) {
            if (row->open) {
                row->open = false;
                compare_row(audit, *quota, row);
            }
            if (row->hard.present || row->enforced.present) {
                (*quota)->rows.items[kept++] = *row;
            }
        }
        (*quota)->rows.count = kept;
    }
}

static bool any_row_differs(const struct audit_quotas *quotas)
{
    LIST_EACH (quota, *quotas) {
        LIST_EACH (row, (*quota)->rows) {
            if (row->state == ROW_CHANGING) {
                return true;
            }
        }
    }
    return false;
}

struct strings audit_reopen(struct audit *audit, bool whole_namespaces)
{
    struct strings namespaces = {0};
    MAP_EACH (entry, &audit->by_namespace) {
        const struct audit_quotas *quotas = entry->value;
        if (!any_row_differs(quotas)) {
            continue;
        }
        LIST_PUSH(&audit->arena, namespaces, entry->key);
        LIST_EACH (quota, *quotas) {
            LIST_EACH (row, (*quota)->rows) {
                row->open = whole_namespaces ? row->state != ROW_INERT : row->state == ROW_CHANGING;
            }
        }
    }
    return namespaces;
}

static void reread_quota(struct audit *audit, struct audit_quota *quota, struct arena *scratch)
{
    const struct store *store = &audit->cluster->store;
    const struct object *object = store_get(store, scratch, QUOTAS, quota->namespace, quota->name);
    quota->quiet = object && text_equal(quota->version, object->metadata->resource_version);
    if (object) {
        read_quota(&audit->arena, quota, object->quota);
    } else if (!store_gap(store, QUOTAS, quota->namespace)) {
        quota->deleted = true;
    }
    LIST_EACH (row, quota->rows) {
        row->open &= object != NULL;
        if (row->open) {
            tally_reset_row(row);
        }
    }
}

void audit_reread(struct audit *audit)
{
    struct arena scratch = {0};
    size_t kept = 0;
    LIST_EACH (each, audit->quotas) {
        struct audit_quota *quota = *each;
        bool open = false;
        LIST_EACH (row, quota->rows) {
            open |= row->open;
        }
        if (open) {
            reread_quota(audit, quota, &scratch);
            arena_reset(&scratch);
        }
        if (!quota->deleted) {
            audit->quotas.items[kept++] = quota;
        }
    }
    if (kept < audit->quotas.count) {
        audit->quotas.count = kept;
        index_by_namespace(audit);
    }
    arena_free(&scratch);
}

void audit_confirm(struct audit *audit)
{
    LIST_EACH (quota, audit->quotas) {
        LIST_EACH (row, (*quota)->rows) {
            if (row->state == ROW_CHANGING &&
                evidence_sightings(row) >= ((*quota)->quiet ? 2 : SIGHTINGS_WHEN_BUSY)) {
                row->state = ROW_DRIFT;
            }
        }
    }
}

void audit_add_quotas(struct audit *audit, const struct selection *selection)
{
    const struct store *store = &audit->cluster->store;
    struct arena arena = {0};
    struct arena scratch = {0};
    const char *only = selection->namespace;
    struct strings namespaces =
        only ? (struct strings){&only, 1, 1} : store_namespaces(store, &arena, QUOTAS);
    LIST_EACH (namespace, namespaces) {
        struct objects quotas = store_list(store, &scratch, QUOTAS, *namespace);
        LIST_EACH (quota, quotas) {
            if (is_selected(audit, selection, quota)) {
                add_quota(audit, selection, quota);
            }
        }
        arena_reset(&scratch);
    }
    index_by_namespace(audit);
    arena_free(&scratch);
    arena_free(&arena);
}

void audit_count_store(struct audit *audit, const struct selection *selection)
{
    audit_add_quotas(audit, selection);
    audit_bind(audit);
    tally_store(audit, NULL);
    audit_compare(audit);
    /* Nothing can have changed, but evidence is gathered only once the difference is known. */
    if (audit_reopen(audit, false).count) {
        audit_reread(audit);
        tally_store(audit, NULL);
        audit_compare(audit);
        audit_confirm(audit);
    }
}

void audit_store(struct audit *audit, const struct selection *selection)
{
    audit_count_store(audit, selection);
    audit_diagnose(audit);
}

void audit_free(struct audit *audit)
{
    arena_free(&audit->arena);
    *audit = (struct audit){.cluster = audit->cluster};
}
