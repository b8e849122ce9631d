/* What a PersistentVolumeClaim is charged. */
#include "base/text.h"
#include "quota/key.h"
#include "quota/usage.h"

/* "" if it has none. */
static const char *claim_storage_class(const struct object *claim)
{
    const char *annotated = object_annotation(claim, ANNOTATION_STORAGE_CLASS);
    return annotated ? annotated : text_or(claim->claim->spec->storage_class_name, "");
}

static struct quantity claim_size(const Claim *claim, const struct rules *rules)
{
    const Resources *resources = claim->spec->resources;
    struct quantity size =
        quantity_of(resources ? amounts_get(FIELD(resources, requests), "storage") : NULL);
    struct quantity allocated =
        quantity_of(amounts_get(FIELD(claim->status, allocated_resources), "storage"));
    if (rules_have(rules, RULE_CLAIM_ALLOCATED) && size.present && allocated.value > size.value) {
        size = allocated;
    }
    return rules_have(rules, RULE_WHOLE_BYTES) ? quantity_round_up_whole(size) : size;
}

static struct traits claim_traits(const Claim *claim)
{
    const ModifyVolumeStatus *change = claim->status->modify_volume_status;
    const char *names[] = {claim->spec->volume_attributes_class_name,
                           claim->status->current_volume_attributes_class_name,
                           change ? change->target_volume_attributes_class_name : NULL};
    struct traits traits = {.subject = SUBJECT_CLAIM};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        if (text_is_set(names[index])) {
            traits.classes[traits.class_count++] = names[index];
        }
    }
    return traits;
}

void claim_evaluate(const struct evaluation *evaluation, const struct object *object,
                    struct usage *usage)
{
    struct arena *arena = evaluation->arena;
    struct quantity size = claim_size(object->claim, evaluation->rules);
    const char *class = claim_storage_class(object);
    usage->traits = claim_traits(object->claim);
    amounts_set(arena, &usage->amounts, "requests.storage", size);
    if (*class) {
        amounts_set(arena, &usage->amounts,
                    arena_printf(arena, "%s" KEY_STORAGE_CLASS "persistentvolumeclaims", class),
                    quantity_whole(1));
        amounts_set(arena, &usage->amounts,
                    arena_printf(arena, "%s" KEY_STORAGE_CLASS "requests.storage", class), size);
    }
}
