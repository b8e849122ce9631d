#include "api/json_mapping.h"

#include <ctype.h>

#include "api/quantity.h"
#include "base/moment.h"
#include "base/text.h"
#include "document/document.h"

enum {
    NAME_SIZE = 64,
};

static const char *json_name(const ProtobufCFieldDescriptor *field, char name[NAME_SIZE])
{
    char *end = name;
    for (const char *each = field->name; *each; each++) {
        *end++ = (char)(*each == '_' ? toupper(*++each) : *each);
    }
    *end = '\0';
    return name;
}

static bool is_map(const ProtobufCFieldDescriptor *field)
{
    return field->descriptor == &pair__descriptor || field->descriptor == &amount__descriptor;
}

/* A volume's source has no member of its own: its fields sit in the volume. */
static bool is_inline(const ProtobufCFieldDescriptor *field)
{
    return field->descriptor == &volume_source__descriptor;
}

/* An error starts as ": cause", and each level on the way out puts its step of the path before. */
static bool expected(struct error *error, const char *what)
{
    return error_set(error, ": must be %s", what);
}

static bool inside_member(struct error *error, const char *name)
{
    return error_set(error, ".%s%s", name, error->message);
}

static char *scalar_text(struct arena *arena, const json_t *json)
{
    if (strlen(text_or(json_string_value(json), "")) != json_string_length(json)) {
        return NULL; /* "1\0m" must not pass for "1". */
    }
    return arena_strdup(arena, json_is_number(json) ? document_number_text(arena, json)
                                                    : json_string_value(json));
}

static bool read_quantity(struct arena *arena, const json_t *json, Quantity *quantity,
                          struct error *error)
{
    struct quantity parsed;
    quantity->text = json_is_null(json) ? "0" : scalar_text(arena, json);
    if (!quantity->text) {
        return expected(error, "a quantity, such as 500m or 2Gi");
    }
    return quantity_parse(quantity->text, &parsed) ||
           error_set(error, ": \"%.40s\" is not a quantity, such as 500m or 2Gi", quantity->text);
}

static bool read_fields(struct arena *arena, const json_t *json, ProtobufCMessage *message,
                        struct error *error);

static bool read_message(struct arena *arena, const json_t *json, ProtobufCMessage *message,
                         struct error *error)
{
    if (message->descriptor == &quantity__descriptor) {
        return read_quantity(arena, json, (Quantity *)message, error);
    }
    if (message->descriptor == &time__descriptor) {
        Time *time = (Time *)message;
        time->has_seconds = true;
        return (json_is_string(json) && moment_parse(json_string_value(json), &time->seconds)) ||
               expected(error, "a time, such as 2025-01-31T12:00:00Z");
    }
    if (message->descriptor == &int_or_string__descriptor) {
        char *text = ((IntOrString *)message)->text = scalar_text(arena, json);
        size_t digits = text ? strspn(text, "0123456789") : 0;
        return (digits && digits < 10 && (!text[digits] || text_equal(text + digits, "%"))) ||
               expected(error, "a whole number or a percentage");
    }
    return json_is_null(json) || (json_is_object(json) ? read_fields(arena, json, message, error)
                                                       : expected(error, "a map"));
}

static bool read_integer(const json_t *json, bool wide, void *value, struct error *error)
{
    double real = json_number_value(json);
    double most = wide ? 9e18 : INT32_MAX;
    bool exact = wide && json_is_integer(json);
    if (!exact &&
        (!json_is_number(json) || real > most || real < -most || real != (double)(int64_t)real)) {
        return expected(error, wide ? "a whole number" : "a whole number that fits in 32 bits");
    }
    if (wide) {
        *(int64_t *)value = exact ? json_integer_value(json) : (int64_t)real;
    } else {
        *(int32_t *)value = (int32_t)real;
    }
    return true;
}

static bool read_value(struct arena *arena, const json_t *json,
                       const ProtobufCFieldDescriptor *field, void *value, struct error *error)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        *(void **)value = message_new(arena, field->descriptor);
        return read_message(arena, json, *(void **)value, error);
    case PROTOBUF_C_TYPE_STRING:
        *(char **)value = arena_strdup(arena, json_is_null(json) ? "" : json_string_value(json));
        return *(char **)value || expected(error, "a string; put it in quotes");
    case PROTOBUF_C_TYPE_BOOL:
        *(protobuf_c_boolean *)value = json_is_true(json);
        return json_is_boolean(json) || expected(error, "true or false");
    default:
        return read_integer(json, field->type == PROTOBUF_C_TYPE_INT64, value, error);
    }
}

static bool read_map(struct arena *arena, const json_t *json, const ProtobufCFieldDescriptor *field,
                     void **entries, struct error *error)
{
    const ProtobufCMessageDescriptor *type = field->descriptor;
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)json, key, value) {
        ProtobufCMessage *entry = *entries++ = message_new(arena, type);
        *(char **)field_value(entry, &type->fields[0]) = arena_strdup(arena, key);
        if (!read_value(arena, value, &type->fields[1], field_value(entry, &type->fields[1]),
                        error)) {
            return inside_member(error, key);
        }
    }
    return true;
}

/* Every repeated field of ours holds pointers: strings or messages. */
static bool read_repeated(struct arena *arena, const json_t *json, ProtobufCMessage *message,
                          const ProtobufCFieldDescriptor *field, struct error *error)
{
    if (is_map(field) ? !json_is_object(json) : !json_is_array(json)) {
        return expected(error, is_map(field) ? "a map" : "a list");
    }
    size_t count = is_map(field) ? json_object_size(json) : json_array_size(json);
    void **items = ARENA_ARRAY(arena, void *, count);
    *(void ***)field_value(message, field) = items;
    *field_count(message, field) = count;
    if (is_map(field)) {
        return read_map(arena, json, field, items, error);
    }
    for (size_t index = 0; index < count; index++) {
        if (!read_value(arena, json_array_get(json, index), field, &items[index], error)) {
            return error_set(error, "[%zu]%s", index, error->message);
        }
    }
    return true;
}

static bool read_fields(struct arena *arena, const json_t *json, ProtobufCMessage *message,
                        struct error *error)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        char name[NAME_SIZE];
        const json_t *member =
            is_inline(field) ? json : json_object_get(json, json_name(field, name));
        if (!member || json_is_null(member)) {
            continue;
        }
        bool repeated = field->label == PROTOBUF_C_LABEL_REPEATED;
        if (repeated ? !read_repeated(arena, member, message, field, error)
                     : !read_value(arena, member, field, field_value(message, field), error)) {
            return !is_inline(field) && inside_member(error, name);
        }
        if (!repeated && field->quantifier_offset) {
            *field_presence(message, field) = true;
        }
    }
    return true;
}

void *message_from_json(struct arena *arena, const ProtobufCMessageDescriptor *type,
                        const json_t *json, struct error *error)
{
    void *message = message_new(arena, type);
    if (read_message(arena, json, message, error)) {
        return message;
    }
    error_write(error, "%s", error->message + strspn(error->message, ".: "));
    return NULL;
}

/* NULL where the value is unset. */
static json_t *write_value(const ProtobufCFieldDescriptor *field, const void *value)
{
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return *(void *const *)value ? message_to_json(*(void *const *)value) : NULL;
    case PROTOBUF_C_TYPE_STRING:
        return json_string(*(char *const *)value);
    case PROTOBUF_C_TYPE_BOOL:
        return json_boolean(*(const protobuf_c_boolean *)value);
    case PROTOBUF_C_TYPE_INT64:
        return json_integer(*(const int64_t *)value);
    default:
        return json_integer(*(const int32_t *)value);
    }
}

static json_t *write_repeated(const ProtobufCFieldDescriptor *field, void *const *items,
                              size_t count)
{
    json_t *json = is_map(field) ? json_object() : json_array();
    for (size_t index = 0; index < count; index++) {
        if (is_map(field)) {
            const ProtobufCMessage *entry = items[index];
            const ProtobufCFieldDescriptor *parts = entry->descriptor->fields;
            json_object_set_new(json, *(char **)field_value(entry, &parts[0]),
                                write_value(&parts[1], field_value(entry, &parts[1])));
        } else {
            json_array_append_new(json, write_value(field, &items[index]));
        }
    }
    return json;
}

static json_t *write_field(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field)
{
    void *value = field_value(message, field);
    if (field->label == PROTOBUF_C_LABEL_REPEATED) {
        size_t count = *field_count(message, field);
        return count ? write_repeated(field, *(void ***)value, count) : NULL;
    }
    bool unset = field->quantifier_offset ? !*field_presence(message, field)
                                          : field->default_value && !**(char **)value;
    return unset ? NULL : write_value(field, value);
}

json_t *message_to_json(const ProtobufCMessage *message)
{
    const ProtobufCMessageDescriptor *type = message->descriptor;
    if (type == &quantity__descriptor || type == &int_or_string__descriptor) {
        return write_value(type->fields, field_value(message, type->fields));
    }
    if (type == &time__descriptor) {
        struct arena scratch = {0};
        json_t *time = json_string(moment_format(&scratch, ((const Time *)message)->seconds));
        arena_free(&scratch);
        return time;
    }
    json_t *json = json_object();
    for (const ProtobufCFieldDescriptor *field = type->fields;
         field < type->fields + type->n_fields; field++) {
        char name[NAME_SIZE];
        json_t *member = write_field(message, field);
        if (member && is_inline(field)) {
            json_object_update_new(json, member);
        } else if (member) {
            json_object_set_new_nocheck(json, json_name(field, name), member);
        }
    }
    return json;
}
