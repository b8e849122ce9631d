#include "document/json_list.h"

#include <stdlib.h>

#include "document/json_stream.h"

struct json_list {
    struct sink sink;
    struct json_stream *stream;
    json_list_item *on_item;
    void *context;
    bool has_items, whole;
};

/* Takes the stream's placeholder for the items out of the envelope. */
static bool note_items(struct json_list *list, struct error *error)
{
    json_t *envelope = json_list_envelope(list);
    json_t *items = json_object_get(envelope, "items");
    if (!items) {
        return true;
    }
    if (!json_is_array(items) && !json_is_null(items)) {
        return error_set(error, "\"items\" is not an array");
    }
    list->has_items = true;
    json_object_del(envelope, "items");
    return true;
}

static bool check_first_object(const struct json_list *list, struct error *error)
{
    return !list->whole || error_set(error, "invalid JSON: more than one object");
}

static bool take_item(void *context, json_t *item, json_t *envelope, long line, struct error *error)
{
    (void)envelope;
    (void)line;
    struct json_list *list = context;
    if (!json_is_object(item)) {
        return error_set(error, "an item of the list is not an object");
    }
    return check_first_object(list, error) && note_items(list, error) &&
           list->on_item(list->context, item, error);
}

static bool take_document(void *context, json_t *document, long line, struct error *error)
{
    (void)document;
    (void)line;
    struct json_list *list = context;
    bool first = check_first_object(list, error);
    list->whole = true;
    return first;
}

struct json_list *json_list_open(json_list_item *on_item, void *context)
{
    struct json_list *list = memory_resize(NULL, sizeof *list);
    *list = (struct json_list){
        .sink = {.context = list, .item = take_item, .document = take_document},
        .on_item = on_item,
        .context = context,
    };
    list->stream = json_stream_open(&list->sink);
    return list;
}

bool json_list_feed(struct json_list *list, const char *bytes, size_t length, struct error *error)
{
    return json_stream_feed(list->stream, bytes, length, error) && note_items(list, error);
}

bool json_list_finish(struct json_list *list, struct error *error)
{
    return json_stream_finish(list->stream, error) &&
           (list->whole || error_set(error, "invalid JSON: the text is empty"));
}

json_t *json_list_envelope(const struct json_list *list)
{
    return json_stream_document(list->stream);
}

bool json_list_has_items(const struct json_list *list)
{
    return list->has_items;
}

void json_list_close(struct json_list *list)
{
    if (list) {
        json_stream_close(list->stream);
        free(list);
    }
}
