#include <ctype.h>
#include <yaml.h>

#include "base/text.h"
#include "document/document.h"
#include "document/yaml_scalar.h"

/* Other readers of YAML 1.1 also take 1:30 for a number and 2024-05-01 for a date. */
static bool resembles_time(const char *text)
{
    text += *text == '-' || *text == '+';
    return isdigit((unsigned char)*text) && !text[strspn(text, "0123456789_:.+- TtZ")];
}

static yaml_scalar_style_t string_style(const char *text, size_t length)
{
    if (strlen(text) != length || resembles_time(text) || text_equal(text, "<<") ||
        text_equal(text, "=")) {
        return YAML_DOUBLE_QUOTED_SCALAR_STYLE;
    }
    if (strchr(text, '\n')) {
        return YAML_LITERAL_SCALAR_STYLE;
    }
    json_t *unquoted = yaml_scalar_plain(text, length);
    bool stays_string = json_is_string(unquoted);
    json_decref(unquoted);
    return stays_string ? YAML_ANY_SCALAR_STYLE : YAML_DOUBLE_QUOTED_SCALAR_STYLE;
}

static bool write_scalar(yaml_emitter_t *emitter, const char *text, size_t length,
                         yaml_scalar_style_t style)
{
    yaml_event_t event;
    return yaml_scalar_event_initialize(&event, NULL, NULL, (yaml_char_t *)text, (int)length, true,
                                        true, style) &&
           yaml_emitter_emit(emitter, &event);
}

static bool write_string(yaml_emitter_t *emitter, const char *text, size_t length)
{
    return write_scalar(emitter, text, length, string_style(text, length));
}

static bool write_word(yaml_emitter_t *emitter, const json_t *value)
{
    struct arena scratch = {0};
    const char *text = json_is_number(value)  ? document_number_text(&scratch, value)
                       : json_is_true(value)  ? "true"
                       : json_is_false(value) ? "false"
                                              : "null";
    bool written = write_scalar(emitter, text, strlen(text), YAML_PLAIN_SCALAR_STYLE);
    arena_free(&scratch);
    return written;
}

static bool write_value(yaml_emitter_t *emitter, const json_t *value);

static bool write_object(yaml_emitter_t *emitter, json_t *object)
{
    yaml_event_t event;
    bool good =
        yaml_mapping_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_MAPPING_STYLE) &&
        yaml_emitter_emit(emitter, &event);
    for (void *member = json_object_iter(object); good && member;
         member = json_object_iter_next(object, member)) {
        good =
            write_string(emitter, json_object_iter_key(member), json_object_iter_key_len(member)) &&
            write_value(emitter, json_object_iter_value(member));
    }
    return good && yaml_mapping_end_event_initialize(&event) && yaml_emitter_emit(emitter, &event);
}

static bool write_array(yaml_emitter_t *emitter, const json_t *array)
{
    yaml_event_t event;
    bool good =
        yaml_sequence_start_event_initialize(&event, NULL, NULL, true, YAML_BLOCK_SEQUENCE_STYLE) &&
        yaml_emitter_emit(emitter, &event);
    for (size_t index = 0; good && index < json_array_size(array); index++) {
        good = write_value(emitter, json_array_get(array, index));
    }
    return good && yaml_sequence_end_event_initialize(&event) && yaml_emitter_emit(emitter, &event);
}

static bool write_value(yaml_emitter_t *emitter, const json_t *value)
{
    if (json_is_object(value)) {
        return write_object(emitter, (json_t *)value); /* jansson has no const iterator. */
    }
    if (json_is_array(value)) {
        return write_array(emitter, value);
    }
    return json_is_string(value)
               ? write_string(emitter, json_string_value(value), json_string_length(value))
               : write_word(emitter, value);
}

void document_write_yaml(FILE *stream, const json_t *value)
{
    yaml_emitter_t emitter;
    yaml_event_t event;
    if (!yaml_emitter_initialize(&emitter)) {
        abort(); /* out of memory */
    }
    yaml_emitter_set_output_file(&emitter, stream);
    yaml_emitter_set_width(&emitter, -1);
    if (yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
        yaml_emitter_emit(&emitter, &event) &&
        yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true) &&
        yaml_emitter_emit(&emitter, &event) && write_value(&emitter, value) &&
        yaml_document_end_event_initialize(&event, true)) {
        yaml_emitter_emit(&emitter, &event); /* The end of a document flushes it. */
    }
    yaml_emitter_delete(&emitter);
}
