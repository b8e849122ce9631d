#include "source/manifests.h"

#include "base/text.h"
#include "document/document.h"

enum {
    MOST_CONTAINERS = 1000, /* refusals and fixes cost the square of their number */
};

static bool on_object(void *context, json_t *json, struct document_place place, struct error *error)
{
    (void)error;
    struct manifests *manifests = context;
    LIST_PUSH(&manifests->arena, manifests->read,
              {json_incref(json), arena_strdup(&manifests->arena, place.file), place.line});
    return true;
}

bool manifests_read(struct manifests *manifests, const struct strings *paths, bool recursive,
                    struct error *error)
{
    const struct document_visitor visitor = {.context = manifests, .object = on_object};
    LIST_EACH (path, *paths) {
        if (!document_read_objects(*path, recursive, &visitor, error)) {
            return false;
        }
    }
    return manifests->read.count ||
           error_set(error, "%s: there are no objects in it",
                     text_equal(paths->items[0], "-") ? "standard input" : paths->items[0]);
}

static void find_too_large(void *found, ProtobufCMessage *part)
{
    if (part->descriptor == &amount__descriptor &&
        quantity_of(amount_text((Amount *)part)).too_large) {
        *(Amount **)found = (Amount *)part;
    }
}

static bool check_object(const struct object *object, struct error *error)
{
    const char *kind = object->resource->kind;
    const char *name = object->metadata->name;
    const Amount *huge = NULL;
    if (!*name && !*object->metadata->generate_name) {
        return error_set(error, "a %s has no metadata.name", kind);
    }
    message_walk(object->message, find_too_large, (void *)&huge);
    if (huge) {
        return error_set(error,
                         "%s \"%s\": %s: %.40s is more than " QUANTITY_LIMIT
                         ", the most that we can hold exactly",
                         kind, name, huge->key, amount_text(huge));
    }
    const PodSpec *pod = object_pod_spec(object);
    if (pod && pod->n_containers + pod->n_init_containers > MOST_CONTAINERS) {
        return error_set(error, "%s \"%s\": its pod has more than the limit of %d containers", kind,
                         name, MOST_CONTAINERS);
    }
    return !pod || pod->n_containers ||
           error_set(error, "%s \"%s\": its pod has no containers", kind, name);
}

static bool place_object(struct object *object, const char *namespace, bool explicit,
                         struct error *error)
{
    ObjectMeta *metadata = object->metadata;
    if (!resource_is_namespaced(object->resource)) {
        metadata->namespace_ = "";
    } else if (!*metadata->namespace_) {
        metadata->namespace_ = (char *)namespace;
    } else if (explicit && !text_equal(metadata->namespace_, namespace)) {
        return error_set(error, "%s \"%s\": metadata.namespace is \"%s\", but -n says \"%s\"",
                         object->resource->kind, metadata->name, metadata->namespace_, namespace);
    }
    return true;
}

static void learn_kinds(const struct manifests *manifests, struct source *source)
{
    struct catalog *catalog = &source->cluster.catalog;
    LIST_EACH (manifest, manifests->read) {
        if (!catalog_find_kind(catalog, json_text(manifest->json, "apiVersion"),
                               json_text(manifest->json, "kind"))) {
            source_discover(source);
        }
    }
    LIST_EACH (manifest, manifests->read) {
        if (text_equal(json_text(manifest->json, "kind"), "CustomResourceDefinition")) {
            catalog_add_definition(catalog, manifest->json);
        }
    }
}

bool manifests_resolve(struct manifests *manifests, struct source *source, const char *namespace,
                       bool explicit, struct error *error)
{
    struct arena *arena = &manifests->arena;
    struct subjects *subjects = &manifests->subjects;
    struct map by_name = {0};
    learn_kinds(manifests, source);
    subjects->items = ARENA_ARRAY(arena, struct subject, manifests->read.count);
    LIST_EACH (manifest, manifests->read) {
        const struct resource *resource =
            catalog_need_kind(&source->cluster.catalog, json_text(manifest->json, "apiVersion"),
                              json_text(manifest->json, "kind"));
        struct object object;
        if (!object_from_json(arena, resource, true, manifest->json, &object, error) ||
            !check_object(&object, error) || !place_object(&object, namespace, explicit, error)) {
            return error_wrap(error, "%s:%ld", manifest->file, manifest->line);
        }
        const char *key = arena_printf(arena, "%s/%s/%s", resource->name,
                                       object.metadata->namespace_, object.metadata->name);
        struct subject *subject = *object.metadata->name ? map_get(&by_name, key) : NULL;
        subject = subject ? subject : &subjects->items[subjects->count++];
        *subject = (struct subject){object, manifest->json,
                                    .position = (size_t)(subject - subjects->items)};
        map_put(arena, &by_name, key, subject);
    }
    return true;
}

void manifests_free(struct manifests *manifests)
{
    LIST_EACH (manifest, manifests->read) {
        json_decref(manifest->json);
    }
    arena_free(&manifests->arena);
}
