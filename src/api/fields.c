#include "api/fields.h"

#include "base/text.h"

void *field_with(struct arena *arena, const void *items, size_t count, void *added)
{
    void **longer = ARENA_ARRAY(arena, void *, count + 1);
    if (count) {
        memcpy(longer, items, count * sizeof *longer);
    }
    longer[count] = added;
    return longer;
}

void *message_new(struct arena *arena, const ProtobufCMessageDescriptor *type)
{
    void *message = arena_alloc_raw(arena, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

static void *allocate(void *arena, size_t size)
{
    return arena_alloc_raw(arena, size);
}

static void release(void *arena, void *memory)
{
    (void)arena;
    (void)memory;
}

void *message_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type, const void *bytes,
                     size_t size)
{
    return protobuf_c_message_unpack(type, &(ProtobufCAllocator){allocate, release, arena}, size,
                                     bytes);
}

void *message_clone(struct arena *arena, const void *message)
{
    const ProtobufCMessage *original = message;
    uint8_t *bytes = arena_alloc_raw(arena, protobuf_c_message_get_packed_size(original));
    size_t size = protobuf_c_message_pack(original, bytes);
    return message_unpack(arena, original->descriptor, bytes, size);
}

void *field_value(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    return (char *)message + field->offset;
}

size_t *field_count(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    return (size_t *)((char *)message + field->quantifier_offset);
}

protobuf_c_boolean *field_presence(const ProtobufCMessage *message,
                                   const ProtobufCFieldDescriptor *field)
{
    return (protobuf_c_boolean *)((char *)message + field->quantifier_offset);
}

void message_walk(ProtobufCMessage *message, void (*visit)(void *context, ProtobufCMessage *part),
                  void *context)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    visit(context, message);
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        if (field->type != PROTOBUF_C_TYPE_MESSAGE) {
            continue;
        }
        ProtobufCMessage **parts = field_value(message, field);
        size_t count = *parts != NULL;
        if (field->label == PROTOBUF_C_LABEL_REPEATED) {
            parts = *(ProtobufCMessage ***)parts;
            count = *field_count(message, field);
        }
        for (size_t index = 0; index < count; index++) {
            message_walk(parts[index], visit, context);
        }
    }
}

const char *pairs_get(Pair *const *pairs, size_t count, const char *key)
{
    for (size_t index = 0; index < count; index++) {
        if (text_equal(pairs[index]->key, key)) {
            return pairs[index]->value;
        }
    }
    return NULL;
}

const char *amount_text(const Amount *amount)
{
    return amount->value ? amount->value->text : "0";
}

const char *amounts_get(Amount *const *amounts, size_t count, const char *key)
{
    for (size_t index = 0; index < count; index++) {
        if (text_equal(amounts[index]->key, key)) {
            return amount_text(amounts[index]);
        }
    }
    return NULL;
}

Amount *amount_new(struct arena *arena, const char *key, const char *quantity)
{
    Amount *amount = message_new(arena, &amount__descriptor);
    amount->key = arena_strdup(arena, key);
    amount->value = message_new(arena, &quantity__descriptor);
    amount->value->text = arena_strdup(arena, quantity);
    return amount;
}

bool values_contain(char *const *values, size_t count, const char *value)
{
    return strings_contain(&(struct strings){(const char **)values, count, count}, value);
}

const Condition *conditions_find(Condition *const *conditions, size_t count, const char *type)
{
    for (size_t index = 0; index < count; index++) {
        if (text_equal(conditions[index]->type, type)) {
            return conditions[index];
        }
    }
    return NULL;
}
