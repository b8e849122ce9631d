#include "document/yaml_read.h"

#include "base/map.h"
#include "base/text.h"
#include "document/document.h"
#include "document/yaml_events.h"
#include "document/yaml_scalar.h"

/* Beyond one object's worth, what aliases may stand for with each byte of the file. This keeps the
 * time that callers spend on the values in proportion to the file's size. */
enum {
    ALIASED_VALUES_PER_BYTE = 10,
    ALIASED_BYTES_PER_BYTE = 100,
};

struct anchor {
    json_t *value; /* NULL until its node has ended */
    struct extent extent;
    size_t height;
    struct anchor *previous;
};

/* They last until the end of their document. */
struct anchors {
    struct arena arena;
    struct map by_name;
    struct anchor *latest;
    struct extent extent;
    size_t open;
};

struct reader {
    struct yaml_events events;
    struct sink *sink;
    struct error *error;
    size_t depth, deepest;
    struct extent extent; /* of the document or list item being built, with aliases expanded */
    struct extent aliased;
    struct anchors anchors;
    bool had_items;
};

static bool read_node(struct reader *reader, bool wanted, json_t **value);

#define refuse(reader, ...) yaml_events_fail(&(reader)->events, __VA_ARGS__)

static long event_line(const struct reader *reader)
{
    return yaml_events_line(&reader->events);
}

static bool advance(struct reader *reader)
{
    return yaml_events_next(&reader->events);
}

static bool charge_anchors(struct reader *reader, struct extent more)
{
    return extent_grow(&reader->anchors.extent, more) ||
           refuse(reader,
                  "the anchors of a document hold more than the limit of %d MiB or %d values",
                  LIMIT_MEBIBYTES, LIMIT_VALUES);
}

static bool charge(struct reader *reader, struct extent more)
{
    if (!extent_grow(&reader->extent, more)) {
        return sink_refuse_size(reader->sink, event_line(reader), reader->error);
    }
    return !reader->anchors.open || charge_anchors(reader, more);
}

static bool reach_depth(struct reader *reader, size_t depth)
{
    reader->deepest = depth > reader->deepest ? depth : reader->deepest;
    return depth <= LIMIT_DEPTH ||
           sink_refuse_depth(reader->sink, event_line(reader), reader->error);
}

static bool read_alias(struct reader *reader, json_t **value)
{
    /* The name stays out of the errors: an unquoted password that starts with * arrives here. */
    const struct anchor *anchor =
        map_get(&reader->anchors.by_name, (const char *)reader->events.current.data.alias.anchor);
    if (!anchor) {
        return refuse(reader, "an alias names no earlier anchor of its document");
    }
    if (!anchor->value) {
        return refuse(reader, "an alias refers to a node that contains it");
    }
    size_t bytes_read = reader->events.bytes_read;
    extent_grow(&reader->aliased, anchor->extent);
    if (reader->aliased.values > LIMIT_VALUES + bytes_read * ALIASED_VALUES_PER_BYTE ||
        reader->aliased.bytes > LIMIT_BYTES + bytes_read * ALIASED_BYTES_PER_BYTE ||
        !charge(reader, anchor->extent)) {
        return refuse(reader, "aliases expand past the limit of %d MiB or %d values",
                      LIMIT_MEBIBYTES, LIMIT_VALUES);
    }
    *value = json_incref(anchor->value);
    return reach_depth(reader, reader->depth + anchor->height);
}

static bool read_scalar(struct reader *reader, json_t **value)
{
    const char *text = (const char *)reader->events.current.data.scalar.value;
    const char *tag = (const char *)reader->events.current.data.scalar.tag;
    size_t length = reader->events.current.data.scalar.length;
    if (text_equal(tag, "tag:yaml.org,2002:binary")) {
        return refuse(reader, "!!binary is not supported; write the value as text");
    }
    if (tag) {
        *value = yaml_scalar_tagged(tag, text, length);
    } else if (reader->events.current.data.scalar.style == YAML_PLAIN_SCALAR_STYLE) {
        *value = yaml_scalar_plain(text, length);
    } else {
        *value = json_stringn_nocheck(text, length);
    }
    if (!*value) {
        return refuse(reader, tag ? "a value is not what its tag says"
                                  : ".inf and .nan are not allowed; quote them to mean text");
    }
    return charge(reader, (struct extent){1, length});
}

/* `array` is NULL if the sequence is being passed over. */
static bool read_elements(struct reader *reader, json_t *array)
{
    while (advance(reader)) {
        if (reader->events.current.type == YAML_SEQUENCE_END_EVENT) {
            return true;
        }
        json_t *element = NULL;
        if (!read_node(reader, array != NULL, &element)) {
            return false;
        }
        json_array_append_new(array, element);
    }
    return false;
}

static bool pass_on_items(struct reader *reader, json_t *envelope)
{
    struct sink *sink = reader->sink;
    struct extent envelope_extent = reader->extent;
    reader->had_items = true;
    reader->depth++;
    bool good = advance(reader);
    while (good && reader->events.current.type != YAML_SEQUENCE_END_EVENT) {
        long line = event_line(reader);
        json_t *item = NULL;
        reader->extent = (struct extent){0};
        good = read_node(reader, true, &item) &&
               sink->item(sink->context, item, envelope, line, reader->error) && advance(reader);
        json_decref(item);
    }
    reader->depth--;
    reader->extent = envelope_extent;
    json_object_set_new(envelope, "items", json_array());
    return good;
}

/* Each copy is charged, or nested merges would copy the same members over and over for free. */
static bool merge_one(struct reader *reader, json_t *object, json_t *source)
{
    if (!json_is_object(source)) {
        return refuse(reader, "<< takes a mapping or a list of mappings");
    }
    struct extent copied = {.values = json_object_size(source)};
    for (void *member = json_object_iter(source); member;
         member = json_object_iter_next(source, member)) {
        size_t length = json_object_iter_key_len(member);
        json_object_setn_nocheck(object, json_object_iter_key(member), length,
                                 json_object_iter_value(member));
        copied.bytes += length;
    }
    return charge(reader, copied);
}

/* As in kubectl, merged members replace earlier ones, and the first of several mappings wins. */
static bool merge(struct reader *reader, json_t *object, json_t *merged)
{
    if (!json_is_array(merged)) {
        return merge_one(reader, object, merged);
    }
    bool good = true;
    for (size_t left = json_array_size(merged); good && left > 0; left--) {
        good = merge_one(reader, object, json_array_get(merged, left - 1));
    }
    return good;
}

static bool at_merge_key(const struct reader *reader)
{
    const yaml_event_t *event = &reader->events.current;
    return event->type == YAML_SCALAR_EVENT &&
           text_equal((const char *)event->data.scalar.value, "<<") &&
           (event->data.scalar.plain_implicit ||
            text_equal((const char *)event->data.scalar.tag, "tag:yaml.org,2002:merge"));
}

/* Numbers and booleans become strings. */
static bool read_key(struct reader *reader, json_t **key)
{
    if (!read_node(reader, true, key)) {
        return false;
    }
    if (json_is_number(*key) || json_is_boolean(*key)) {
        struct arena scratch = {0};
        json_t *text = json_string(json_is_number(*key) ? document_number_text(&scratch, *key)
                                   : json_is_true(*key) ? "true"
                                                        : "false");
        arena_free(&scratch);
        json_decref(*key);
        *key = text;
    }
    return json_is_string(*key) ||
           refuse(reader, json_is_null(*key) ? "a key is null"
                                             : "a key is a mapping or a list; is this a template?");
}

static bool read_member_value(struct reader *reader, json_t *object, const json_t *key)
{
    const char *name = json_string_value(key);
    size_t length = json_string_length(key);
    yaml_event_type_t type = reader->events.current.type;
    if (reader->depth == 1 && sink_takes_items(reader->sink, name, length)) {
        if (reader->had_items) {
            return sink_refuse_second_items(reader->sink, event_line(reader), reader->error);
        }
        if (type == YAML_SEQUENCE_START_EVENT && !yaml_events_anchor(&reader->events)) {
            return pass_on_items(reader, object);
        }
    }
    bool unwanted = type != YAML_SCALAR_EVENT && sink_is_unwanted(reader->sink, name, length);
    json_t *value = NULL;
    if (!read_node(reader, !unwanted, &value)) {
        return false;
    }
    if (unwanted && (!value || json_is_object(value) || json_is_array(value))) {
        json_decref(value);
        json_object_deln(object, name, length);
    } else {
        json_object_setn_new_nocheck(object, name, length, value);
    }
    return true;
}

static bool read_members(struct reader *reader, json_t *object)
{
    bool good = advance(reader);
    while (good && reader->events.current.type != YAML_MAPPING_END_EVENT) {
        json_t *part = NULL;
        if (!object) {
            good = read_node(reader, false, &part);
        } else if (at_merge_key(reader)) {
            good = advance(reader) && read_node(reader, true, &part) && merge(reader, object, part);
        } else {
            good = read_key(reader, &part) && advance(reader) &&
                   read_member_value(reader, object, part);
        }
        json_decref(part);
        good = good && advance(reader);
    }
    return good;
}

/* May leave a value behind when it fails. */
static bool read_content(struct reader *reader, bool wanted, json_t **value)
{
    yaml_event_type_t type = reader->events.current.type;
    if (type == YAML_ALIAS_EVENT) {
        return read_alias(reader, value);
    }
    if (type == YAML_SCALAR_EVENT) {
        return !wanted || read_scalar(reader, value);
    }
    bool mapping = type == YAML_MAPPING_START_EVENT;
    if (wanted) {
        *value = mapping ? json_object() : json_array();
    }
    bool good = reach_depth(reader, ++reader->depth) &&
                charge(reader, (struct extent){.values = wanted}) &&
                (mapping ? read_members(reader, *value) : read_elements(reader, *value));
    reader->depth--;
    return good;
}

/* Built even where it is not wanted, since an alias to it may be. */
static bool read_anchored(struct reader *reader, const char *name, json_t **value)
{
    struct anchors *anchors = &reader->anchors;
    struct anchor *anchor = ARENA_NEW(&anchors->arena, struct anchor);
    anchor->previous = anchors->latest;
    anchors->latest = anchor;
    map_put(&anchors->arena, &anchors->by_name, arena_strdup(&anchors->arena, name), anchor);

    struct extent before = reader->extent;
    size_t deepest_before = reader->deepest;
    reader->deepest = reader->depth;
    anchors->open++;
    bool good = charge_anchors(reader, (struct extent){.bytes = strlen(name)}) &&
                read_content(reader, true, value);
    anchors->open--;
    anchor->value = json_incref(*value);
    anchor->extent =
        (struct extent){reader->extent.values - before.values, reader->extent.bytes - before.bytes};
    anchor->height = reader->deepest - reader->depth;
    return good && reach_depth(reader, deepest_before);
}

/* Reads from the current event to the node's last. An unwanted node may leave the value NULL. */
static bool read_node(struct reader *reader, bool wanted, json_t **value)
{
    const char *name = yaml_events_anchor(&reader->events);
    /* A document's own anchor is of no use: every alias would be inside it. */
    bool good = name && reader->depth > 0 ? read_anchored(reader, name, value)
                                          : read_content(reader, wanted, value);
    if (!good) {
        json_decref(*value);
        *value = NULL;
    }
    return good;
}

static void forget_anchors(struct anchors *anchors)
{
    for (struct anchor *anchor = anchors->latest; anchor; anchor = anchor->previous) {
        json_decref(anchor->value);
    }
    arena_free(&anchors->arena);
    *anchors = (struct anchors){0};
}

/* kubectl splits manifests at each --- before it parses them, and allows only a comment there. */
static bool enter_document(struct reader *reader)
{
    const yaml_event_t *event = &reader->events.current;
    bool separated = !event->data.document_start.implicit && !reader->sink->first_document_only;
    size_t separator_line = event->end_mark.line;
    reader->extent = (struct extent){0};
    reader->had_items = false;
    return advance(reader) && (!separated || event->start_mark.line != separator_line ||
                               refuse(reader, "only a comment may follow --- on its line"));
}

/* Reads on to the next document's start, so that a document that ended too soon shows as the syntax
 * error that it is, and not as an object with members missing. */
static bool read_document(struct reader *reader)
{
    if (!enter_document(reader)) {
        return false;
    }
    struct sink *sink = reader->sink;
    long line = event_line(reader);
    json_t *document = NULL;
    bool good = read_node(reader, true, &document) && advance(reader) &&
                (sink->first_document_only || advance(reader)) &&
                sink->document(sink->context, document, line, reader->error);
    json_decref(document);
    forget_anchors(&reader->anchors);
    return good;
}

bool yaml_read(struct input *input, struct sink *sink, struct error *error)
{
    struct reader reader = {.sink = sink, .error = error};
    bool good = yaml_events_open(&reader.events, input, sink, error) &&
                advance(&reader) /* to the stream's start */ && advance(&reader);
    while (good && reader.events.current.type == YAML_DOCUMENT_START_EVENT) {
        good = read_document(&reader);
    }
    yaml_events_close(&reader.events);
    return good;
}
