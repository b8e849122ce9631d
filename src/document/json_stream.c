#include "document/json_stream.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "document/json_token.h"

enum expectation {
    EXPECT_DOCUMENT,
    EXPECT_FIRST_NAME,
    EXPECT_NAME,
    EXPECT_COLON,
    EXPECT_FIRST_ELEMENT,
    EXPECT_VALUE,
    EXPECT_COMMA,
    EXPECT_NOTHING, /* The sink has all that it wants. */
};

/* The number of objects and arrays that are open around such a value. */
enum {
    MEMBER_DEPTH = 1,
    ITEM_DEPTH = 2,
};

/* An open object or array. */
struct frame {
    json_t *value; /* NULL while it is being passed over */
    char closer;
};

struct json_stream {
    struct sink *sink;
    struct buffer text; /* from the first token that has not been used yet */
    struct json_token token;
    struct buffer name; /* of the member whose value comes next */
    enum expectation expected;
    long line, document_line, item_line;
    json_t *document, *item;
    struct extent document_extent, item_extent;
    bool in_items, had_items;
    size_t depth;
    struct frame frames[LIMIT_DEPTH];
};

struct json_stream *json_stream_open(struct sink *sink)
{
    struct json_stream *stream = memory_resize(NULL, sizeof *stream);
    *stream = (struct json_stream){.sink = sink, .line = 1, .document = json_object()};
    return stream;
}

void json_stream_close(struct json_stream *stream)
{
    buffer_free(&stream->text);
    buffer_free(&stream->name);
    json_decref(stream->document);
    json_decref(stream->item);
    free(stream);
}

json_t *json_stream_document(const struct json_stream *stream)
{
    return stream->document;
}

static bool refuse(struct json_stream *stream, const char *problem, struct error *error)
{
    return sink_fail(stream->sink, stream->line, error, "invalid JSON: %s", problem);
}

static struct frame *innermost(struct json_stream *stream)
{
    return &stream->frames[stream->depth - 1];
}

static bool at_items_member(const struct json_stream *stream)
{
    return stream->depth == MEMBER_DEPTH &&
           sink_takes_items(stream->sink, stream->name.bytes, stream->name.length);
}

static bool charge(struct json_stream *stream, struct extent more, struct error *error)
{
    return extent_grow(stream->in_items ? &stream->item_extent : &stream->document_extent, more) ||
           sink_refuse_size(stream->sink, stream->in_items ? stream->item_line : stream->line,
                            error);
}

/* Hands a new value to the object or array around it, which then owns it. */
static bool attach(struct json_stream *stream, json_t *value, struct error *error)
{
    struct frame *parent = innermost(stream);
    if (stream->in_items && stream->depth == ITEM_DEPTH) {
        stream->item = value;
        stream->item_line = stream->line;
        stream->item_extent = (struct extent){0};
    } else if (parent->closer == '}') {
        json_object_setn_new_nocheck(parent->value, buffer_text(&stream->name), stream->name.length,
                                     value);
    } else {
        json_array_append_new(parent->value, value);
    }
    return charge(stream, (struct extent){1, json_string_length(value)}, error);
}

static bool end_value(struct json_stream *stream, struct error *error)
{
    struct sink *sink = stream->sink;
    if (stream->depth == 0) {
        stream->expected = sink->first_document_only ? EXPECT_NOTHING : EXPECT_DOCUMENT;
        return !sink->document ||
               sink->document(sink->context, stream->document, stream->document_line, error);
    }
    stream->expected = EXPECT_COMMA;
    if (!stream->in_items || stream->depth > ITEM_DEPTH) {
        return true;
    }
    if (stream->depth == MEMBER_DEPTH) {
        stream->in_items = false;
        return true;
    }
    bool taken =
        sink->item(sink->context, stream->item, stream->document, stream->item_line, error);
    json_decref(stream->item);
    stream->item = NULL;
    return taken;
}

static void push(struct json_stream *stream, json_t *value, char opener)
{
    stream->frames[stream->depth++] = (struct frame){value, opener == '{' ? '}' : ']'};
    stream->expected = opener == '{' ? EXPECT_FIRST_NAME : EXPECT_FIRST_ELEMENT;
}

static void open_document(struct json_stream *stream)
{
    json_decref(stream->document);
    stream->document = json_object();
    stream->document_line = stream->line;
    stream->document_extent = (struct extent){0};
    stream->had_items = false;
    push(stream, stream->sink->document ? stream->document : NULL, '{');
}

static bool open_container(struct json_stream *stream, char opener, struct error *error)
{
    if (stream->depth == LIMIT_DEPTH) {
        return sink_refuse_depth(stream->sink, stream->line, error);
    }
    struct frame *parent = innermost(stream);
    const struct buffer *name = &stream->name;
    json_t *value = NULL;
    if (parent->value && parent->closer == '}' &&
        sink_is_unwanted(stream->sink, name->bytes, name->length)) {
        json_object_deln(parent->value, name->bytes, name->length); /* The last of a name wins. */
    } else if (parent->value) {
        value = opener == '{' ? json_object() : json_array();
        if (!attach(stream, value, error)) {
            return false;
        }
        if (opener == '[' && at_items_member(stream)) {
            stream->in_items = stream->had_items = true;
        }
    }
    push(stream, value, opener);
    return true;
}

static bool close_container(struct json_stream *stream, struct error *error)
{
    stream->depth--;
    return end_value(stream, error);
}

static bool take_scalar(struct json_stream *stream, const char *start, struct error *error)
{
    if (innermost(stream)->value) {
        json_t *value = json_token_value(&stream->token, start);
        if (!value) {
            return refuse(stream, stream->token.problem, error);
        }
        if (!attach(stream, value, error)) {
            return false;
        }
    }
    return end_value(stream, error);
}

static bool is_ascii(const char *bytes, size_t length)
{
    unsigned bits = 0;
    for (size_t index = 0; index < length; index++) {
        bits |= (unsigned char)bytes[index];
    }
    return bits < 0x80;
}

static bool take_name(struct json_stream *stream, const char *start, struct error *error)
{
    stream->expected = EXPECT_COLON;
    if (!innermost(stream)->value) {
        return true;
    }
    struct json_token *token = &stream->token;
    buffer_truncate(&stream->name, 0);
    if (!token->escaped && is_ascii(start, token->length)) {
        buffer_append(&stream->name, start + 1, token->length - 2);
    } else {
        json_t *name = json_token_value(token, start);
        if (!name) {
            return refuse(stream, token->problem, error);
        }
        buffer_append(&stream->name, json_string_value(name), json_string_length(name));
        json_decref(name);
    }
    if (stream->had_items && at_items_member(stream)) {
        return sink_refuse_second_items(stream->sink, stream->line, error);
    }
    return charge(stream, (struct extent){0, stream->name.length}, error);
}

/* Leaves the cursor where it is if the rest of the token has yet to arrive. */
static bool take_token(struct json_stream *stream, const char **cursor, struct error *error)
{
    const char *start = *cursor;
    enum token_state state =
        json_token_scan(&stream->token, start, stream->text.bytes + stream->text.length);
    if (stream->token.length > LIMIT_BYTES) {
        return sink_refuse_size(stream->sink, stream->line, error);
    }
    if (state != TOKEN_WHOLE) {
        return state == TOKEN_CUT_SHORT || refuse(stream, stream->token.problem, error);
    }
    bool is_name = stream->expected == EXPECT_FIRST_NAME || stream->expected == EXPECT_NAME;
    bool taken = is_name ? take_name(stream, start, error) : take_scalar(stream, start, error);
    *cursor += stream->token.length;
    stream->token = (struct json_token){0};
    return taken;
}

static bool take_separator(struct json_stream *stream, char next, struct error *error)
{
    char closer = innermost(stream)->closer;
    if (next == ',') {
        stream->expected = closer == '}' ? EXPECT_NAME : EXPECT_VALUE;
        return true;
    }
    return next == closer
               ? close_container(stream, error)
               : refuse(stream, closer == '}' ? "expected ',' or '}'" : "expected ',' or ']'",
                        error);
}

static bool step(struct json_stream *stream, const char **cursor, struct error *error)
{
    char next = **cursor;
    enum expectation expected = stream->expected;
    if ((expected == EXPECT_FIRST_NAME && next == '}') ||
        (expected == EXPECT_FIRST_ELEMENT && next == ']')) {
        ++*cursor;
        return close_container(stream, error);
    }
    switch (expected) {
    case EXPECT_FIRST_NAME:
    case EXPECT_NAME:
        return next == '"' ? take_token(stream, cursor, error)
                           : refuse(stream, "expected a name in double quotes", error);
    case EXPECT_COLON:
        ++*cursor;
        stream->expected = EXPECT_VALUE;
        return next == ':' || refuse(stream, "expected ':'", error);
    case EXPECT_FIRST_ELEMENT:
    case EXPECT_VALUE:
        if (next != '{' && next != '[') {
            return take_token(stream, cursor, error);
        }
        ++*cursor;
        return open_container(stream, next, error);
    case EXPECT_COMMA:
        ++*cursor;
        return take_separator(stream, next, error);
    default:
        ++*cursor;
        if (next == '{') {
            open_document(stream);
        }
        return next == '{' || refuse(stream, "expected an object", error);
    }
}

static const char *skip_space(struct json_stream *stream, const char *cursor, const char *end)
{
    for (;; cursor++) {
        if (*cursor == '\n') {
            stream->line++;
            /* Half of an indented dump is its indentation. */
            while (end - cursor > 4 && memcmp(cursor + 1, "    ", 4) == 0) {
                cursor += 4;
            }
        } else if (*cursor != ' ' && *cursor != '\r' && *cursor != '\t') {
            return cursor;
        }
    }
}

bool json_stream_feed(struct json_stream *stream, const char *bytes, size_t length,
                      struct error *error)
{
    buffer_append(&stream->text, bytes, length);
    const char *cursor = stream->text.bytes;
    const char *end = cursor + stream->text.length;
    do {
        cursor = stream->expected == EXPECT_NOTHING ? end : skip_space(stream, cursor, end);
        if (cursor < end && !step(stream, &cursor, error)) {
            return false;
        }
    } while (cursor < end && !stream->token.length);
    buffer_drop_front(&stream->text, (size_t)(cursor - stream->text.bytes));
    return true;
}

bool json_stream_finish(struct json_stream *stream, struct error *error)
{
    return stream->depth == 0 || refuse(stream, "the text ends in the middle of an object", error);
}
