#include "explain/overlay.h"

#include "quota/admission.h"

static void respell_by_value(void *arena, ProtobufCMessage *part)
{
    if (part->descriptor == &quantity__descriptor) {
        Quantity *quantity = (Quantity *)part;
        quantity->text = (char *)millis_digits(arena, quantity_of(quantity->text).value);
    }
}

/* What admission reads of the object. Labels matter only on a Namespace, where they choose its
 * webhooks and its pod security level. */
static json_t *content_of(struct arena *arena, const struct object *object)
{
    struct object copy = object_clone(arena, object);
    message_walk(copy.message, respell_by_value, arena);
    json_t *content = object_to_json(&copy);
    const char *telling = resource_is(object->resource, NAMESPACES) ? "labels" : "annotations";
    json_object_set(content, telling, json_inside(content, "metadata", telling));
    json_object_del(content, "metadata");
    json_object_del(content, "status");
    return content;
}

static bool same_content(struct arena *arena, const struct object *left, const struct object *right)
{
    json_t *contents[] = {content_of(arena, left), content_of(arena, right)};
    bool same = json_equal(contents[0], contents[1]);
    json_decref(contents[0]);
    json_decref(contents[1]);
    return same;
}

static void keep_label(struct arena *arena, struct object *object, char *key, char *value)
{
    if (!object_label(object, key)) {
        Pair *pair = message_new(arena, &pair__descriptor);
        pair->key = key;
        pair->value = value;
        FIELD_APPEND(arena, object->metadata, labels, pair);
    }
}

/* Gives the manifest what the server would add to it, or keep of the old object. */
static void complete(struct overlay *overlay, struct object *object, const struct object *old)
{
    struct arena *arena = overlay->arena;
    Time *created = object->metadata->creation_timestamp = message_new(arena, &time__descriptor);
    created->has_seconds = true;
    created->seconds = old ? object_created(old) : overlay->cluster->now;
    if (resource_is(object->resource, LIMIT_RANGES)) {
        limit_range_complete(arena, object->limit_range);
    }
    if (old) {
        FIELD_EACH (label, old->metadata, labels) {
            keep_label(arena, object, (*label)->key, (*label)->value);
        }
    } else if (resource_is(object->resource, NAMESPACES)) {
        keep_label(arena, object, "kubernetes.io/metadata.name", object->metadata->name);
    }
}

enum overlay_effect overlay_put(struct overlay *overlay, const struct object *manifest)
{
    struct arena *arena = overlay->arena;
    struct store *store = &overlay->cluster->store;
    struct object object = object_clone(arena, manifest);
    const struct object *old = store_get(store, arena, object.resource->name,
                                         object.metadata->namespace_, object.metadata->name);
    object_prune(&object);
    complete(overlay, &object, old);
    if (old && same_content(arena, old, &object)) {
        return OVERLAY_UNCHANGED;
    }
    LIST_PUSH(arena, *(old ? &overlay->replaced : &overlay->added), old ? *old : object);
    store_put(store, &object);
    return old ? OVERLAY_CHANGED : OVERLAY_ADDED;
}

void overlay_undo(struct overlay *overlay)
{
    LIST_EACH (object, overlay->added) {
        store_remove(&overlay->cluster->store, object);
    }
    LIST_EACH (object, overlay->replaced) {
        store_put(&overlay->cluster->store, object);
    }
}
