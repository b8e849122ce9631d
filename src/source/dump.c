/* Filling a source from files: what `kubectl get -o json|yaml` prints, or a snapshot. */
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#include "base/text.h"
#include "document/document.h"
#include "source/snapshot.h"

/* A plain dump does not say what was listed, so that is inferred file by file: the kinds in a file
 * were listed for the one namespace that it holds, or for all if it holds several. */
struct dump {
    struct source *source;
    struct arena scratch, file_arena;
    struct map resources;        /* in this file */
    const char *first_namespace; /* in this file */
    bool several_namespaces;
    bool partial;  /* this file has a list that goes on in another page */
    bool snapshot; /* this file says for itself what was listed */
};

static void note_resource(struct dump *dump, const struct resource *resource)
{
    map_put(&dump->file_arena, &dump->resources, resource->name, (void *)resource);
}

static bool is_older_copy(struct dump *dump, const struct object *object)
{
    const ObjectMeta *metadata = object->metadata;
    const struct object *known =
        store_get(&dump->source->cluster.store, &dump->scratch, object->resource->name,
                  metadata->namespace_, metadata->name);
    return known && strtoull(known->metadata->resource_version, NULL, 10) >
                        strtoull(metadata->resource_version, NULL, 10);
}

static bool keep_object(struct dump *dump, struct object *object, struct error *error)
{
    ObjectMeta *metadata = object->metadata;
    const struct resource *resource = object->resource;
    if (!*metadata->name) {
        return error_set(error, "a %s has no metadata.name", resource->kind);
    }
    if (!resource_is_namespaced(resource)) {
        metadata->namespace_ = "";
    } else if (!*metadata->namespace_ && !(resource->flags & RESOURCE_GUESSED)) {
        return error_set(error,
                         "%s \"%s\" has no metadata.namespace, so this is not what `kubectl "
                         "get` prints; to try out a manifest, use `explain -f`",
                         resource->kind, metadata->name);
    }
    if (*metadata->namespace_ && !dump->first_namespace) {
        dump->first_namespace = arena_strdup(&dump->file_arena, metadata->namespace_);
    }
    dump->several_namespaces |=
        *metadata->namespace_ && !text_equal(metadata->namespace_, dump->first_namespace);
    note_resource(dump, resource);
    if (!is_older_copy(dump, object)) {
        store_put(&dump->source->cluster.store, object);
    }
    return true;
}

static bool on_object(void *context, json_t *json, struct document_place place, struct error *error)
{
    (void)place;
    struct dump *dump = context;
    struct catalog *catalog = &dump->source->cluster.catalog;
    if (snapshot_is_header(json)) {
        dump->snapshot = true;
        return snapshot_read_header(dump->source, json, error);
    }
    const struct resource *resource =
        catalog_need_kind(catalog, json_text(json, "apiVersion"), json_text(json, "kind"));
    if (resource_is(resource, DEFINITIONS) && !dump->snapshot) {
        catalog_add_definition(catalog, json);
    }
    struct object object;
    dump->source->objects_read++;
    if (dump->source->on_progress) {
        dump->source->on_progress(dump->source->progress_context);
    }
    bool kept = object_from_json(&dump->scratch, resource, true, json, &object, error) &&
                keep_object(dump, &object, error);
    arena_reset(&dump->scratch);
    return kept;
}

static bool on_list(void *context, json_t *list, struct document_place place, struct error *error)
{
    (void)place;
    (void)error;
    struct dump *dump = context;
    const char *kind = json_text(list, "kind");
    dump->partial |= text_is_set(json_text(json_object_get(list, "metadata"), "continue"));
    if (text_ends_with(kind, "List") && !text_equal(kind, "List")) {
        note_resource(
            dump, catalog_need_kind(&dump->source->cluster.catalog, json_text(list, "apiVersion"),
                                    arena_strndup(&dump->scratch, kind, strlen(kind) - 4)));
    }
    return true;
}

/* `kubectl cluster-info dump` keeps each namespace's lists, empty ones too, in a folder of its
 * name. */
static const char *folder_name(struct arena *arena, const char *file)
{
    struct strings steps = text_split(arena, file, "/");
    return steps.count > 1 ? steps.items[steps.count - 2] : NULL;
}

static void record_coverage(struct dump *dump, const char *file)
{
    static const struct gap PARTIAL = {GAP_UNREAD, "the dump has only one page of the"};
    struct store *store = &dump->source->cluster.store;
    const char *namespace = text_or(dump->first_namespace, folder_name(&dump->scratch, file));
    MAP_EACH (entry, &dump->resources) {
        bool everywhere = dump->several_namespaces || !resource_is_namespaced(entry->value);
        if (everywhere || namespace) {
            store_cover(store, entry->key, everywhere ? NULL : namespace,
                        dump->partial ? &PARTIAL : NULL);
        }
    }
}

static void on_file_end(void *context, const char *file)
{
    struct dump *dump = context;
    struct cluster *cluster = &dump->source->cluster;
    if (!dump->snapshot) {
        record_coverage(dump, file);
        /* Whether a deleted pod still counts depends on when the dump was made. */
        struct stat status;
        int64_t written =
            stat(file, &status) == 0 && S_ISREG(status.st_mode) ? status.st_mtime : time(NULL);
        cluster->now = written > cluster->now ? written : cluster->now;
    }
    arena_free(&dump->file_arena);
    *dump = (struct dump){.source = dump->source, .scratch = dump->scratch};
}

bool source_open_files(struct source *source, const struct strings *paths, const char *version,
                       struct error *error)
{
    if (!rules_for_version(text_or(version, RULES_ASSUMED_VERSION), 0, &source->cluster.rules)) {
        return error_set(error, "\"%s\" is not a Kubernetes version, such as 1.30.4", version);
    }
    source->cluster.version = version;
    source->file = text_equal(paths->items[0], "-") ? "standard input" : paths->items[0];
    struct dump dump = {.source = source};
    const struct document_visitor visitor = {.context = &dump,
                                             .object = on_object,
                                             .list = on_list,
                                             .file_end = on_file_end,
                                             .unwanted = OBJECT_UNREAD_MEMBERS};
    bool read = true;
    LIST_EACH (path, *paths) {
        read = read && document_read_objects(*path, true, &visitor, error);
    }
    arena_free(&dump.file_arena);
    arena_free(&dump.scratch);
    return read;
}
