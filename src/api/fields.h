/* Reaching the fields of the generated structs: by name where the type is known, and through
 * protobuf-c's descriptors where it is not. */
#pragma once

#include "base/arena.h"
#include "kubernetes.pb-c.h"

/* `item` points at each element of a repeated field in turn. */
#define FIELD_EACH(item, message, field)                                                           \
    for (__typeof__(*(message)->field) *(item) = (message)->field;                                 \
         (item) && (item) < (message)->field + (message)->n_##field; (item)++)

/* A repeated field as two arguments: its elements and their number. */
#define FIELD(message, field) (message)->field, (message)->n_##field

/* Appends to a repeated field of pointers without touching the array that it had. */
#define FIELD_APPEND(arena, message, field, value)                                                 \
    ((message)->field = field_with(arena, (message)->field, (message)->n_##field++, value))
NEVER_NULL void *field_with(struct arena *arena, const void *items, size_t count, void *added);

NEVER_NULL void *message_new(struct arena *arena, const ProtobufCMessageDescriptor *type);

/* NULL if the bytes are not such a message. */
void *message_unpack(struct arena *arena, const ProtobufCMessageDescriptor *type, const void *bytes,
                     size_t size);
NEVER_NULL void *message_clone(struct arena *arena, const void *message);

/* Visits the message and then, as it is after that, every message inside it. */
void message_walk(ProtobufCMessage *message, void (*visit)(void *context, ProtobufCMessage *part),
                  void *context);

/* Where a field's value is, and how many messages or strings it holds. */
void *field_value(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field);
size_t *field_count(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field);
protobuf_c_boolean *field_presence(const ProtobufCMessage *message,
                                   const ProtobufCFieldDescriptor *field);

/* Values of maps; NULL where the key is absent. */
const char *pairs_get(Pair *const *pairs, size_t count, const char *key);
const char *amounts_get(Amount *const *amounts, size_t count, const char *key);

const char *amount_text(const Amount *amount);
NEVER_NULL Amount *amount_new(struct arena *arena, const char *key, const char *quantity);

bool values_contain(char *const *values, size_t count, const char *value);
const Condition *conditions_find(Condition *const *conditions, size_t count, const char *type);
