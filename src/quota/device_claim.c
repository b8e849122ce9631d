/* What a ResourceClaim is charged. */
#include "base/text.h"
#include "quota/key.h"
#include "quota/usage.h"

enum {
    DEVICES_FOR_ALL = 32, /* the most that one claim can be allocated */
};

static struct amounts devices_asked(struct arena *arena, const DeviceRequest *request)
{
    struct amounts devices = {0};
    const char *mode = text_or(request->allocation_mode, "ExactCount");
    int64_t count = text_equal(mode, "All")           ? DEVICES_FOR_ALL
                    : !text_equal(mode, "ExactCount") ? 0
                    : request->count                  ? request->count
                                                      : 1;
    amounts_set(arena, &devices, request->device_class_name, quantity_whole(count));
    return devices;
}

static struct amounts devices_by_class(struct arena *arena, const DeviceClaim *claim)
{
    struct amounts total = {0};
    if (!claim->spec->devices) {
        return total;
    }
    FIELD_EACH (each, claim->spec->devices, requests) {
        const DeviceRequest *request = *each;
        struct amounts devices = {0};
        FIELD_EACH (alternative, request, first_available) {
            struct amounts asked = devices_asked(arena, *alternative);
            amounts_raise_to(arena, &devices, &asked);
        }
        if (!request->n_first_available) {
            devices = devices_asked(arena, request->exactly ? request->exactly : request);
        }
        amounts_add_all(arena, &total, &devices);
    }
    return total;
}

/* The extended resource that a class provides. Of several that name it, the newest class wins. */
static const char *extended_name(const struct objects *classes, const char *name)
{
    const struct object *class = NULL;
    LIST_EACH (each, *classes) {
        class = text_equal(each->metadata->name, name) ? each : class;
    }
    if (!class || !*class->device_class->spec->extended_resource_name) {
        return NULL;
    }
    const char *provided = class->device_class->spec->extended_resource_name;
    LIST_EACH (rival, *classes) {
        int64_t newer_by = object_created(rival) - object_created(class);
        if (text_equal(rival->device_class->spec->extended_resource_name, provided) &&
            (newer_by > 0 || (newer_by == 0 && rival < class))) {
            return NULL;
        }
    }
    return provided;
}

static bool is_made_for(const struct object *claim, const struct object *pod)
{
    return text_equal(object_annotation(claim, ANNOTATION_EXTENDED_CLAIM), "true") &&
           object_is_controlled_by(claim, pod);
}

/* The pod that is charged for these devices already, as extended resources, or NULL. */
static const struct object *paying_pod(const struct evaluation *evaluation,
                                       const struct object *claim, struct usage *usage)
{
    const struct store *store = &evaluation->cluster->store;
    const char *namespace = claim->metadata->namespace_;
    const OwnerReference *owner = object_controller(claim);
    if (!object_annotation(claim, ANNOTATION_EXTENDED_CLAIM) || !owner ||
        !text_equal(owner->kind, "Pod") || !text_equal(owner->api_version, "v1")) {
        return NULL;
    }
    if (store_gap(store, PODS, namespace)) {
        usage->blind_to = PODS;
    }
    const struct object *pod = store_get(store, evaluation->arena, PODS, namespace, owner->name);
    if (!pod || !is_made_for(claim, pod)) {
        return NULL;
    }
    const ExtendedClaimStatus *status = pod->pod->status->extended_resource_claim_status;
    if (status) {
        return text_equal(status->resource_claim_name, claim->metadata->name) ? pod : NULL;
    }
    struct objects rivals = store_list(store, evaluation->arena, DEVICE_CLAIMS, namespace);
    LIST_EACH (rival, rivals) {
        int64_t older_by = object_created(claim) - object_created(rival);
        if (is_made_for(rival, pod) &&
            (older_by > 0 ||
             (older_by == 0 && strcmp(rival->metadata->name, claim->metadata->name) < 0))) {
            return NULL;
        }
    }
    return pod;
}

static void charge_extended(const struct evaluation *evaluation, const struct object *claim,
                            const struct amounts *devices, struct usage *usage)
{
    struct arena *arena = evaluation->arena;
    const struct store *store = &evaluation->cluster->store;
    struct objects classes = store_list(store, arena, DEVICE_CLASSES, "");
    if (store_gap(store, DEVICE_CLASSES, "")) {
        usage->blind_to = DEVICE_CLASSES;
    }
    const struct object *pod = paying_pod(evaluation, claim, usage);
    struct usage paid = pod ? usage_of(evaluation, pod) : (struct usage){0};
    LIST_EACH (device, *devices) {
        const char *names[] = {arena_printf(arena, IMPLICIT_DEVICE_PREFIX "%s", device->name),
                               extended_name(&classes, device->name)};
        for (size_t index = 0; index < COUNT_OF(names) && names[index]; index++) {
            const char *key = arena_printf(arena, "requests.%s", names[index]);
            struct quantity rest =
                quantity_subtract(device->quantity, amounts_find(&paid.amounts, key));
            amounts_add(arena, &usage->amounts, key, rest.value > 0 ? rest : quantity_whole(0));
        }
    }
}

void device_claim_evaluate(const struct evaluation *evaluation, const struct object *object,
                           struct usage *usage)
{
    struct arena *arena = evaluation->arena;
    struct amounts devices = devices_by_class(arena, object->device_claim);
    LIST_EACH (device, devices) {
        amounts_set(arena, &usage->amounts,
                    arena_printf(arena, "%s" KEY_DEVICE_CLASS, device->name), device->quantity);
    }
    if (rules_have(evaluation->rules, RULE_DEVICE_EXTENDED)) {
        charge_extended(evaluation, object, &devices, usage);
    }
}
