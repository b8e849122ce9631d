#include "document/input.h"

#include <errno.h>

#include "base/text.h"
#include "document/document.h"
#include "document/json_stream.h"
#include "document/yaml_read.h"

enum {
    HEAD_SIZE = 1 << 20,
    CHUNK_SIZE = 32 << 10,
};

static size_t read_file(struct input *input, void *bytes, size_t size)
{
    size_t length = input->problem || feof(input->file) ? 0 : fread(bytes, 1, size, input->file);
    if (!input->problem && ferror(input->file)) {
        input->problem = errno;
    }
    return length;
}

size_t input_read(struct input *input, void *bytes, size_t size)
{
    size_t left = input->head.length - input->head_used;
    if (!left) {
        return read_file(input, bytes, size);
    }
    size = size < left ? size : left;
    memcpy(bytes, input->head.bytes + input->head_used, size);
    input->head_used += size;
    return size;
}

static void read_head(struct input *input)
{
    char chunk[CHUNK_SIZE];
    for (size_t length = 1; length && input->head.length < HEAD_SIZE;) {
        length = read_file(input, chunk, sizeof chunk);
        buffer_append(&input->head, chunk, length);
    }
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (text_after(buffer_text(&input->head), byte_order_mark)) {
        input->head_used = strlen(byte_order_mark);
    }
}

/* Flow-style YAML starts with a brace too, and may look like JSON up to a comment or a last comma.
 * A pipe cannot be read twice, so the head decides. */
static bool starts_as_json(const struct input *input)
{
    struct sink nowhere = {0};
    struct error ignored;
    struct json_stream *stream = json_stream_open(&nowhere);
    bool valid = json_stream_feed(stream, input->head.bytes + input->head_used,
                                  input->head.length - input->head_used, &ignored);
    json_stream_close(stream);
    return valid && strchr(buffer_text(&input->head), '{');
}

static bool parse_json(struct input *input, struct sink *sink, struct error *error)
{
    char chunk[CHUNK_SIZE];
    struct json_stream *stream = json_stream_open(sink);
    bool good = true;
    for (size_t length = 1; good && length;) {
        length = input_read(input, chunk, CHUNK_SIZE);
        good = length ? json_stream_feed(stream, chunk, length, error)
                      : json_stream_finish(stream, error);
    }
    json_stream_close(stream);
    return good;
}

/* Whatever is not JSON in UTF-8 goes to libyaml, which decodes UTF-16 and reads JSON as YAML. */
static bool parse(struct input *input, struct sink *sink, struct error *error)
{
    read_head(input);
    return starts_as_json(input) ? parse_json(input, sink, error) : yaml_read(input, sink, error);
}

const char *input_name(const char *path)
{
    return text_equal(path, "-") ? "standard input" : path;
}

bool input_parse(const char *path, struct sink *sink, struct error *error)
{
    bool piped = text_equal(path, "-");
    struct input input = {.file = piped ? stdin : fopen(path, "rb")};
    if (!input.file) {
        return error_set(error, "%s: %s", path, strerror(errno));
    }
    bool good = parse(&input, sink, error);
    buffer_free(&input.head);
    if (!piped) {
        fclose(input.file);
    }
    if (input.problem) {
        return error_set(error, "%s: %s", input_name(path), strerror(input.problem));
    }
    return good || error_wrap(error, "%s:%ld", input_name(path), sink->failed_line);
}

static bool keep_document(void *context, json_t *document, long line, struct error *error)
{
    (void)line;
    (void)error;
    *(json_t **)context = json_incref(document);
    return true;
}

json_t *document_load(const char *path, struct error *error)
{
    json_t *document = json_null();
    struct sink sink = {
        .context = &document, .document = keep_document, .first_document_only = true};
    if (!input_parse(path, &sink, error)) {
        json_decref(document);
        return NULL;
    }
    return document;
}
