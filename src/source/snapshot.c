#include "source/snapshot.h"

#include <stdlib.h>

#include "base/moment.h"
#include "base/text.h"

#define API_VERSION "kubectl-quota/v1"
#define HEADER_KIND "SnapshotHeader"

enum {
    FORMAT_VERSION = 1,
};

/* These spellings are part of the format. */
static const char *const GAP_NAMES[] = {[GAP_UNREAD] = "unread",
                                        [GAP_FORBIDDEN] = "forbidden",
                                        [GAP_NOT_FOUND] = "notFound",
                                        [GAP_UNAVAILABLE] = "unavailable",
                                        [GAP_FAILED] = "failed"};
static const struct {
    const char *name;
    enum resource_flag flag;
} FLAGS[] = {
    {"clusterWide", RESOURCE_CLUSTER_WIDE},
    {"unlistable", RESOURCE_UNLISTABLE},
    {"uncreatable", RESOURCE_UNCREATABLE},
};

static json_t *write_resources(struct arena *arena, const struct catalog *catalog)
{
    json_t *written = json_array();
    struct strings names = map_sorted_keys(arena, &catalog->by_name);
    LIST_EACH (name, names) {
        const struct resource *resource = catalog_find(catalog, *name);
        json_t *entry = json_pack("{ss ss ss}", "name", resource->name, "version",
                                  resource->version, "kind", resource->kind);
        for (size_t index = 0; index < COUNT_OF(FLAGS); index++) {
            if (resource->flags & FLAGS[index].flag) {
                json_object_set_new(entry, FLAGS[index].name, json_true());
            }
        }
        json_array_append_new(written, entry);
    }
    return written;
}

static json_t *write_list(const char *resource, const char *namespace, const struct gap *gap)
{
    return json_pack("{ss ss* ss* ss*}", "resource", resource, "namespace", namespace, "gap",
                     gap ? GAP_NAMES[gap->kind] : NULL, "detail", gap ? gap->detail : NULL);
}

static json_t *write_lists(struct arena *arena, const struct store *store)
{
    json_t *written = json_array();
    struct strings resources = store_resources(store, arena);
    LIST_EACH (resource, resources) {
        const struct gap *general = store_gap(store, *resource, NULL);
        if (!general || general->kind != GAP_UNREAD || general->detail) {
            json_array_append_new(written, write_list(*resource, NULL, general));
        }
        struct strings namespaces = store_namespaces(store, arena, *resource);
        LIST_EACH (namespace, namespaces) {
            const struct gap *gap = store_gap(store, *resource, *namespace);
            if (gap != general) {
                json_array_append_new(written, write_list(*resource, *namespace, gap));
            }
        }
    }
    return written;
}

static json_t *write_header(struct arena *arena, const struct cluster *cluster,
                            const char *namespace)
{
    const struct catalog *catalog = &cluster->catalog;
    json_t *gates = json_array();
    json_t *stale = json_array();
    for (int rule = 0; rule < RULE_COUNT; rule++) {
        if (cluster->flipped_gates >> rule & 1) {
            json_array_append_new(gates, json_string(rules_gate(&cluster->rules, rule)));
        }
    }
    LIST_EACH (group, catalog->stale_groups) {
        json_array_append_new(stale, json_string(*group));
    }
    return json_pack("{ss ss si ss? si ss ss* so sb ss* so so so}", "apiVersion", API_VERSION,
                     "kind", HEADER_KIND, "formatVersion", FORMAT_VERSION, "serverVersion",
                     cluster->version, "emulatedMinor", cluster->rules.emulated_minor, "time",
                     moment_format(arena, cluster->now), "namespace", namespace, "flippedGates",
                     gates, "discovered", catalog->discovered, "discoveryFailure", catalog->failure,
                     "staleGroups", stale, "resources", write_resources(arena, catalog), "lists",
                     write_lists(arena, &cluster->store));
}

static void write_item(FILE *stream, const char *before, json_t *item)
{
    char *text = json_dumps(item, JSON_COMPACT | JSON_ENSURE_ASCII);
    fprintf(stream, "%s\n%s", before, text);
    free(text);
    json_decref(item);
}

void snapshot_write(FILE *stream, const struct cluster *cluster, const char *namespace)
{
    struct arena arena = {0};
    struct arena scratch = {0};
    write_item(stream, "{\"apiVersion\":\"" API_VERSION "\",\"kind\":\"QuotaSnapshot\",\"items\":[",
               write_header(&arena, cluster, namespace));
    struct strings resources = store_resources(&cluster->store, &arena);
    LIST_EACH (resource, resources) {
        struct strings namespaces = store_namespaces(&cluster->store, &arena, *resource);
        LIST_EACH (each, namespaces) {
            struct objects objects = store_list(&cluster->store, &scratch, *resource, *each);
            LIST_EACH (object, objects) {
                write_item(stream, ",", object_to_json(object));
            }
            arena_reset(&scratch);
        }
    }
    fputs("\n]}\n", stream);
    arena_free(&scratch);
    arena_free(&arena);
}

bool snapshot_is_header(const json_t *item)
{
    return text_equal(json_text(item, "kind"), HEADER_KIND) &&
           text_equal(json_text(item, "apiVersion"), API_VERSION);
}

static void read_catalog(struct catalog *catalog, const json_t *header)
{
    size_t position;
    json_t *entry;
    json_array_foreach (json_object_get(header, "resources"), position, entry) {
        struct resource resource = {.name = json_text(entry, "name"),
                                    .version = json_text(entry, "version"),
                                    .kind = json_text(entry, "kind")};
        for (size_t index = 0; index < COUNT_OF(FLAGS); index++) {
            resource.flags |=
                json_is_true(json_object_get(entry, FLAGS[index].name)) ? FLAGS[index].flag : 0;
        }
        catalog_add(catalog, resource);
    }
    json_array_foreach (json_object_get(header, "staleGroups"), position, entry) {
        LIST_PUSH(&catalog->arena, catalog->stale_groups,
                  arena_strdup(&catalog->arena, text_or(json_string_value(entry), "")));
    }
    catalog->discovered = json_is_true(json_object_get(header, "discovered"));
    catalog->failure =
        arena_strdup(&catalog->arena, text_or(json_text(header, "discoveryFailure"), NULL));
}

static void read_lists(struct store *store, const json_t *lists)
{
    size_t position;
    json_t *list;
    json_array_foreach (lists, position, list) {
        struct gap gap = {GAP_UNREAD, json_text(list, "detail")};
        while (gap.kind < GAP_FAILED && !text_equal(GAP_NAMES[gap.kind], json_text(list, "gap"))) {
            gap.kind++;
        }
        store_cover(store, json_text(list, "resource"),
                    json_string_value(json_object_get(list, "namespace")),
                    json_object_get(list, "gap") ? &gap : NULL);
    }
}

bool snapshot_read_header(struct source *source, const json_t *header, struct error *error)
{
    struct cluster *cluster = &source->cluster;
    json_int_t format = json_integer_value(json_object_get(header, "formatVersion"));
    if (format != FORMAT_VERSION) {
        return error_set(error,
                         "formatVersion: this snapshot has format %lld, and this kubectl-quota "
                         "reads format %d; a newer one may read it",
                         (long long)format, FORMAT_VERSION);
    }
    if (!moment_parse(json_text(header, "time"), &cluster->now)) {
        return error_set(error, "time: must be a time, such as 2025-01-31T12:00:00Z");
    }
    const char *version = json_text(header, "serverVersion");
    if (rules_for_version(version,
                          (int)json_integer_value(json_object_get(header, "emulatedMinor")),
                          &cluster->rules)) {
        cluster->version = arena_strdup(&source->arena, version);
    }
    size_t position;
    json_t *gate;
    json_array_foreach (json_object_get(header, "flippedGates"), position, gate) {
        for (int rule = 0; rule < RULE_COUNT; rule++) {
            bool named = text_equal(text_or(rules_gate(&cluster->rules, rule), "-"),
                                    json_string_value(gate));
            cluster->flipped_gates |= (uint64_t)named << rule;
        }
    }
    source->namespace = arena_strdup(&source->arena, text_or(json_text(header, "namespace"), NULL));
    read_catalog(&cluster->catalog, header);
    read_lists(&cluster->store, json_object_get(header, "lists"));
    return true;
}
