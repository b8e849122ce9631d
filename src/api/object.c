#include "api/object.h"

#include "api/applied_template.h"
#include "api/json_mapping.h"
#include "api/template_digest.h"
#include "api/template_shape.h"
#include "base/text.h"

const char *const OBJECT_UNREAD_MEMBERS[] = {
    "managedFields", "data",   "binaryData", "stringData", "state", "lastState",
    "hostIPs",       "podIPs", "images",     "schema",     NULL,
};

const char *json_text(const json_t *json, const char *member)
{
    return text_or(json_string_value(json_object_get(json, member)), "");
}

json_t *json_inside(const json_t *json, const char *outer, const char *inner)
{
    return json_object_get(json_object_get(json, outer), inner);
}

static bool is_always_there(const ProtobufCFieldDescriptor *field)
{
    return text_equal(field->name, "metadata") || text_equal(field->name, "spec") ||
           text_equal(field->name, "status") || text_equal(field->name, "template");
}

/* Fills in the parts that `struct object` promises. Only they, and templates, lead to more. */
static void complete(struct arena *arena, ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type == &object_meta__descriptor || type == &pod_status__descriptor) {
        return;
    }
    if (type == &pod_spec__descriptor) {
        FIELD_EACH (volume, (PodSpec *)message, volumes) {
            const VolumeSource *source = (*volume)->volume_source;
            if (source && source->ephemeral && source->ephemeral->volume_claim_template) {
                complete(arena, &source->ephemeral->volume_claim_template->base);
            }
        }
        return;
    }
    if (type == &workload_spec__descriptor) {
        FIELD_EACH (claim, (WorkloadSpec *)message, volume_claim_templates) {
            complete(arena, &(*claim)->base);
        }
    }
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        if (field->type != PROTOBUF_C_TYPE_MESSAGE || field->label == PROTOBUF_C_LABEL_REPEATED) {
            continue;
        }
        ProtobufCMessage **part = field_value(message, field);
        if (!*part && is_always_there(field)) {
            *part = message_new(arena, field->descriptor);
        }
        if (*part) {
            complete(arena, *part);
        }
    }
}

struct object object_of(struct arena *arena, const struct resource *resource, void *message)
{
    struct object object = {.resource = resource, .message = message};
    complete(arena, object.message);
    object.metadata = *(ObjectMeta **)field_value(message, &object.message->descriptor->fields[0]);
    object.whole = object.message->descriptor == resource->type;
    return object;
}

struct object object_clone(struct arena *arena, const struct object *object)
{
    return object_of(arena, object->resource, message_clone(arena, object->message));
}

static const ProtobufCMessageDescriptor *type_to_read(const struct resource *resource, bool whole)
{
    return whole && resource->type ? resource->type : &partial_object__descriptor;
}

bool object_from_wire(struct arena *arena, const struct resource *resource, bool whole,
                      const void *bytes, size_t size, struct object *object, struct error *error)
{
    void *message = message_unpack(arena, type_to_read(resource, whole), bytes, size);
    if (!message) {
        return error_set(error, "a %s is not valid protobuf", resource->kind);
    }
    *object = object_of(arena, resource, message);
    return true;
}

static void add_digests(struct arena *arena, const struct object *object, const json_t *workload)
{
    WorkloadSpec *spec = object->workload->spec;
    spec->template_digest = template_digest(arena, template_of(workload));
    bool server_side;
    json_t *applied = applied_template(workload, &server_side);
    if (!applied) {
        return;
    }
    struct error error;
    PodSpec *pod =
        message_from_json(arena, &pod_spec__descriptor, json_object_get(applied, "spec"), &error);
    spec->applied_digest = template_digest(arena, applied);
    if (pod && (!template_digest_same_spec(spec->template_digest, spec->applied_digest) ||
                !template_same_sidecars(pod, object_pod_spec(object)))) {
        spec->applied_spec = pod;
        spec->has_applied_server_side = spec->applied_server_side = server_side;
    }
    json_decref(applied);
}

bool object_from_json(struct arena *arena, const struct resource *resource, bool whole,
                      const json_t *json, struct object *object, struct error *error)
{
    if (resource_is_misspelt(resource)) {
        return error_set(error, "Kubernetes has no kind \"%.80s\"; check its spelling and case",
                         resource->kind);
    }
    void *message = message_from_json(arena, type_to_read(resource, whole), json, error);
    if (!message) {
        return error_wrap(error, "%s \"%s\"", resource->kind,
                          json_text(json_object_get(json, "metadata"), "name"));
    }
    *object = object_of(arena, resource, message);
    if (object->message->descriptor == &workload__descriptor &&
        !*object->workload->spec->template_digest) {
        add_digests(arena, object, json);
    }
    return true;
}

void catalog_add_definition(struct catalog *catalog, const json_t *definition)
{
    const json_t *spec = json_object_get(definition, "spec");
    const json_t *names = json_object_get(spec, "names");
    const json_t *version = json_array_get(json_object_get(spec, "versions"), 0);
    bool cluster_wide = text_equal(json_text(spec, "scope"), "Cluster");
    catalog_add(catalog, (struct resource){.name = arena_printf(&catalog->arena, "%s.%s",
                                                                json_text(names, "plural"),
                                                                json_text(spec, "group")),
                                           .version = text_or(json_text(version, "name"), "v1"),
                                           .kind = json_text(names, "kind"),
                                           .flags = cluster_wide ? RESOURCE_CLUSTER_WIDE : 0});
}

json_t *object_to_json(const struct object *object)
{
    struct arena scratch = {0};
    json_t *json =
        json_pack("{ss ss}", "apiVersion", resource_api_version(&scratch, object->resource), "kind",
                  object->resource->kind);
    json_object_update_new(json, message_to_json(object->message));
    arena_free(&scratch);
    return json;
}

/* Keeps the elements of a repeated field for which `test` holds of `item`. */
#define FIELD_KEEP(item, message, field, test)                                                     \
    do {                                                                                           \
        size_t kept = 0;                                                                           \
        FIELD_EACH (item, message, field) {                                                        \
            if (test) {                                                                            \
                (message)->field[kept++] = *(item);                                                \
            }                                                                                      \
        }                                                                                          \
        (message)->n_##field = kept;                                                               \
    } while (0)

static void prune_message(void *context, ProtobufCMessage *message)
{
    (void)context;
    static char *const ANNOTATIONS[] = {
        ANNOTATION_STORAGE_CLASS,  ANNOTATION_DEFAULT_CLASS, ANNOTATION_BETA_DEFAULT_CLASS,
        ANNOTATION_EXTENDED_CLAIM, ANNOTATION_REVISION,      ANNOTATION_TEMPLATE_GENERATION,
    };
    const ProtobufCMessageDescriptor *type = message->descriptor;
    message->n_unknown_fields = 0;
    if (type == &object_meta__descriptor) {
        FIELD_KEEP(pair, (ObjectMeta *)message, annotations,
                   values_contain(ANNOTATIONS, COUNT_OF(ANNOTATIONS), (*pair)->key));
    } else if (type == &pod_status__descriptor) {
        FIELD_KEEP(each, (PodStatus *)message, conditions,
                   text_equal((*each)->type, "PodResizePending"));
    } else if (type == &pod_spec__descriptor) {
        FIELD_KEEP(each, (PodSpec *)message, volumes,
                   (*each)->volume_source && ((*each)->volume_source->persistent_volume_claim ||
                                              (*each)->volume_source->ephemeral));
    }
}

void object_prune(struct object *object)
{
    if (object->message->descriptor == &pod__descriptor) {
        /* Only a DaemonSet's template is ever matched against nodes. */
        object->pod->spec->n_tolerations = 0;
        object->pod->spec->n_node_selector = 0;
    }
    message_walk(object->message, prune_message, NULL);
}

const PodSpec *object_pod_spec(const struct object *object)
{
    if (object->message->descriptor == &workload__descriptor) {
        const Workload *job = object->workload->spec->job_template;
        return (job ? job : object->workload)->spec->template_->spec;
    }
    return object->message->descriptor == &pod__descriptor ? object->pod->spec : NULL;
}

const char *object_label(const struct object *object, const char *key)
{
    return pairs_get(FIELD(object->metadata, labels), key);
}

const char *object_annotation(const struct object *object, const char *key)
{
    return pairs_get(FIELD(object->metadata, annotations), key);
}

const OwnerReference *object_controller(const struct object *object)
{
    FIELD_EACH (owner, object->metadata, owner_references) {
        if ((*owner)->controller) {
            return *owner;
        }
    }
    return NULL;
}

bool object_is_controlled_by(const struct object *object, const struct object *owner)
{
    const OwnerReference *controller = object_controller(object);
    return controller && text_equal(controller->uid, owner->metadata->uid) &&
           text_equal(controller->name, owner->metadata->name);
}

int64_t object_created(const struct object *object)
{
    return object->metadata->creation_timestamp ? object->metadata->creation_timestamp->seconds : 0;
}
