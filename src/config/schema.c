#include "config/schema.h"

#include "base/text.h"

static const char *find_mismatch(const json_t *value, enum schema_type type)
{
    switch (type) {
    case SCHEMA_TEXT:
        if (json_is_string(value)) {
            bool whole = strlen(json_string_value(value)) == json_string_length(value);
            return whole ? NULL : "must not hold a NUL character";
        }
        return json_is_number(value) || json_is_boolean(value) ? "must be text; put it in quotes"
                                                               : "must be text";
    case SCHEMA_FLAG:
        return json_is_boolean(value) ? NULL : "must be true or false";
    case SCHEMA_LIST:
        return json_is_array(value) ? NULL : "must be a list";
    default:
        return json_is_object(value) ? NULL : "must be a mapping";
    }
}

static bool check_value(struct arena *arena, json_t *value, const struct schema *schema,
                        const char *place, struct error *error)
{
    if (!value || json_is_null(value)) {
        return true;
    }
    const char *mismatch = find_mismatch(value, schema->type);
    if (mismatch) {
        return error_set(error, "%s %s", *place ? place + 1 : "the document", mismatch);
    }
    bool fits = true;
    json_t *member;
    if (schema->type == SCHEMA_OBJECT) {
        for (const struct schema *field = schema->inner; fits && field->name; field++) {
            fits = check_value(arena, json_object_get(value, field->name), field,
                               arena_printf(arena, "%s.%s", place, field->name), error);
        }
    } else if (schema->type == SCHEMA_LIST) {
        size_t index;
        json_array_foreach (value, index, member) {
            fits = fits && check_value(arena, member, schema->inner,
                                       arena_printf(arena, "%s[%zu]", place, index), error);
        }
    } else if (schema->type == SCHEMA_MAP) {
        const char *key;
        json_object_foreach (value, key, member) {
            fits = fits && check_value(arena, member, schema->inner,
                                       arena_printf(arena, "%s.%s", place, key), error);
        }
    }
    return fits;
}

bool schema_check(json_t *document, const struct schema *fields, struct error *error)
{
    struct arena scratch = {0};
    struct schema root = {.type = SCHEMA_OBJECT, .inner = fields};
    bool fits = check_value(&scratch, document, &root, "", error);
    arena_free(&scratch);
    return fits;
}

const char *schema_text(struct arena *arena, const json_t *object, const char *name)
{
    return arena_strdup(arena, text_or(json_string_value(json_object_get(object, name)), NULL));
}

struct strings schema_texts(struct arena *arena, const json_t *object, const char *name)
{
    struct strings texts = {0};
    const json_t *list = json_object_get(object, name);
    for (size_t index = 0; index < json_array_size(list); index++) {
        const char *text = text_or(json_string_value(json_array_get(list, index)), "");
        LIST_PUSH(arena, texts, arena_strdup(arena, text));
    }
    return texts;
}
