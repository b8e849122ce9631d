#include "quota/usage.h"

static const struct {
    const ProtobufCMessageDescriptor *type;
    evaluator *evaluate;
} EVALUATORS[] = {
    {&pod__descriptor, pod_evaluate},
    {&service__descriptor, service_evaluate},
    {&claim__descriptor, claim_evaluate},
    {&device_claim__descriptor, device_claim_evaluate},
};

struct usage usage_of(const struct evaluation *evaluation, const struct object *object)
{
    struct usage usage = {.resource = object->resource};
    for (size_t index = 0; index < COUNT_OF(EVALUATORS); index++) {
        if (EVALUATORS[index].type == object->message->descriptor) {
            EVALUATORS[index].evaluate(evaluation, object, &usage);
        }
    }
    return usage;
}

struct quantity usage_charge(const struct usage *usage, const char *key, bool counts_objects)
{
    return counts_objects ? quantity_whole(1) : amounts_find(&usage->amounts, key);
}
