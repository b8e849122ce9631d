#include "document/objects.h"

#include <stdlib.h>

#include "base/text.h"
#include "document/input.h"

enum {
    LIMIT_WAITING_MEBIBYTES = 256,
    LONGEST_TYPE = 512,
};

/* An item with no kind of its own, in a list whose kind comes after its items, as it does when the
 * keys are sorted. Compact text takes a tenth of the memory that the value would. */
struct waiting_item {
    const char *text;
    long line;
};

struct waiting_items {
    LIST_OF(struct waiting_item);
    size_t bytes;
    struct arena arena;
};

struct expansion {
    struct sink sink;
    const struct document_visitor *visitor;
    const char *file;
    struct waiting_items waiting;
};

static const char *member_text(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static bool has_type(const json_t *object)
{
    return text_is_set(member_text(object, "kind")) &&
           text_is_set(member_text(object, "apiVersion"));
}

static bool check_type(const json_t *object, struct error *error)
{
    if (!json_is_object(object)) {
        return error_set(error, "expected a Kubernetes object, but found %s",
                         json_is_array(object) ? "an array" : "a single value");
    }
    return has_type(object) ||
           error_set(error, "the object has no \"%s\"",
                     text_is_set(member_text(object, "kind")) ? "apiVersion" : "kind");
}

static bool inherits_type(const json_t *item)
{
    return json_is_object(item) && !text_is_set(member_text(item, "kind")) &&
           !text_is_set(member_text(item, "apiVersion"));
}

/* Every item gets a copy of the type, so an absurdly long one would cost more than the file did. */
static bool can_lend_type(const json_t *envelope)
{
    return has_type(envelope) &&
           json_string_length(json_object_get(envelope, "kind")) +
                   json_string_length(json_object_get(envelope, "apiVersion")) <=
               LONGEST_TYPE;
}

/* A copy, since the item may be shared with an anchor. */
static json_t *with_type_of_list(json_t *item, const json_t *envelope)
{
    const char *kind = member_text(envelope, "kind");
    size_t length = strlen(kind) - (text_ends_with(kind, "List") ? strlen("List") : 0);
    json_t *typed = json_copy(item);
    json_object_set_new(typed, "kind", json_stringn(kind, length));
    json_object_set(typed, "apiVersion", json_object_get(envelope, "apiVersion"));
    return typed;
}

static struct document_place enter(struct expansion *expansion, long line)
{
    expansion->sink.failed_line = line;
    return (struct document_place){expansion->file, line};
}

static bool visit_item(struct expansion *expansion, json_t *item, const json_t *envelope, long line,
                       struct error *error)
{
    const struct document_visitor *visitor = expansion->visitor;
    struct document_place place = enter(expansion, line);
    if (json_is_array(json_object_get(item, "items"))) {
        return error_set(error, "a list inside a list is not allowed");
    }
    json_t *object = inherits_type(item) && can_lend_type(envelope)
                         ? with_type_of_list(item, envelope)
                         : json_incref(item);
    bool good =
        check_type(object, error) && visitor->object(visitor->context, object, place, error);
    json_decref(object);
    return good;
}

static bool keep_waiting(struct expansion *expansion, const json_t *item, long line,
                         struct error *error)
{
    struct waiting_items *waiting = &expansion->waiting;
    char *text = json_dumps(item, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!text) {
        return sink_fail(&expansion->sink, line, error, "out of memory");
    }
    waiting->bytes += strlen(text) + 4 * sizeof(struct waiting_item);
    LIST_PUSH(&waiting->arena, *waiting, {arena_strdup(&waiting->arena, text), line});
    free(text);
    return waiting->bytes <= (size_t)LIMIT_WAITING_MEBIBYTES << 20 ||
           sink_fail(&expansion->sink, line, error,
                     "items without a kind exceed the limit of %d MiB; put the list's \"kind\" and "
                     "\"apiVersion\" before its \"items\"",
                     LIMIT_WAITING_MEBIBYTES);
}

static bool take_item(void *context, json_t *item, json_t *envelope, long line, struct error *error)
{
    struct expansion *expansion = context;
    /* Once one item waits, so do those after it, to keep their order. */
    return expansion->waiting.count || (inherits_type(item) && !has_type(envelope))
               ? keep_waiting(expansion, item, line, error)
               : visit_item(expansion, item, envelope, line, error);
}

static void forget_waiting(struct waiting_items *waiting)
{
    arena_free(&waiting->arena);
    *waiting = (struct waiting_items){0};
}

static bool visit_waiting(struct expansion *expansion, const json_t *envelope, struct error *error)
{
    LIST_EACH (waiting, expansion->waiting) {
        json_t *item = json_loads(waiting->text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        bool good =
            item ? visit_item(expansion, item, envelope, waiting->line, error)
                 : sink_fail(&expansion->sink, waiting->line, error, "a key holds a NUL character");
        json_decref(item);
        if (!good) {
            return false;
        }
    }
    forget_waiting(&expansion->waiting);
    return true;
}

static bool finish_list(struct expansion *expansion, json_t *envelope, long line,
                        struct error *error)
{
    json_t *items = json_object_get(envelope, "items");
    if (!json_is_array(items) && !json_is_null(items)) {
        return error_set(error, "\"items\" makes this object a list, but is not an array");
    }
    bool good = visit_waiting(expansion, envelope, error);
    /* Items are still here if they came by way of an anchor. */
    for (size_t index = 0; good && index < json_array_size(items); index++) {
        good = visit_item(expansion, json_array_get(items, index), envelope, line, error);
    }
    json_object_del(envelope, "items");
    const struct document_visitor *visitor = expansion->visitor;
    return good && (!visitor->list ||
                    visitor->list(visitor->context, envelope, enter(expansion, line), error));
}

/* To kubectl, `items` is what makes a list, whatever the kind. */
static bool take_document(void *context, json_t *document, long line, struct error *error)
{
    struct expansion *expansion = context;
    if (json_is_null(document)) {
        return true;
    }
    struct document_place place = enter(expansion, line);
    const struct document_visitor *visitor = expansion->visitor;
    if (json_object_get(document, "items") && text_is_set(member_text(document, "kind"))) {
        return finish_list(expansion, document, line, error);
    }
    return check_type(document, error) && visitor->object(visitor->context, document, place, error);
}

bool objects_read_file(const char *path, const struct document_visitor *visitor,
                       struct error *error)
{
    struct expansion expansion = {
        .sink = {.context = &expansion,
                 .item = take_item,
                 .document = take_document,
                 .unwanted = visitor->unwanted},
        .visitor = visitor,
        .file = input_name(path),
    };
    bool good = input_parse(path, &expansion.sink, error);
    forget_waiting(&expansion.waiting);
    if (good && visitor->file_end) {
        visitor->file_end(visitor->context, expansion.file);
    }
    return good;
}
