#include "output/data.h"

#include <stdlib.h>

#include "base/text.h"
#include "document/document.h"

/* Writes JSON with every line indented, leaving off its last `dropped` bytes. */
static void write_json(FILE *stream, const json_t *value, const char *indent, size_t dropped)
{
    char *text = json_dumps(value, JSON_INDENT(2) | JSON_ENSURE_ASCII);
    text[strlen(text) - dropped] = '\0';
    for (const char *line = text; *line;) {
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        fputs(indent, stream);
        fwrite(line, 1, length, stream);
        line += length;
    }
    free(text);
}

struct data_writer data_begin(const struct printer *printer, const char *kind, json_t *members,
                              const char *list_name)
{
    json_t *head = json_pack("{ss ss}", "apiVersion", "kubectl-quota/v1", "kind", kind);
    json_object_update_new(head, members);
    if (printer->format == OUTPUT_YAML) {
        document_write_yaml(printer->stream, head);
        fprintf(printer->stream, "%s:", list_name);
    } else {
        write_json(printer->stream, head, "", strlen("\n}"));
        fprintf(printer->stream, ",\n  \"%s\": [", list_name);
    }
    json_decref(head);
    return (struct data_writer){printer, 0};
}

void data_add(struct data_writer *writer, json_t *item)
{
    FILE *stream = writer->printer->stream;
    if (writer->printer->format == OUTPUT_YAML) {
        item = json_pack("[o]", item);
        fputs(writer->items ? "" : "\n", stream);
        document_write_yaml(stream, item);
    } else {
        fputs(writer->items ? ",\n" : "\n", stream);
        write_json(stream, item, "    ", 0);
    }
    writer->items++;
    json_decref(item);
}

void data_end(const struct data_writer *writer)
{
    if (writer->printer->format == OUTPUT_YAML) {
        fputs(writer->items ? "" : " []\n", writer->printer->stream);
    } else {
        fputs(writer->items ? "\n  ]\n}\n" : "]\n}\n", writer->printer->stream);
    }
}

json_t *data_text(const char *text)
{
    json_t *json = text ? json_string(text) : json_null();
    if (!json) {
        struct arena scratch = {0};
        json = json_string(text_printable(&scratch, text));
        arena_free(&scratch);
    }
    return json ? json : json_string("?");
}

json_t *data_quantity(struct quantity quantity)
{
    struct arena scratch = {0};
    bool inexact = quantity.too_large && !quantity.spelling;
    json_t *json = data_text(inexact ? NULL : quantity_text(&scratch, quantity));
    arena_free(&scratch);
    return json;
}

json_t *data_strings(const struct strings *strings)
{
    json_t *array = json_array();
    LIST_EACH (text, *strings) {
        json_array_append_new(array, data_text(*text));
    }
    return array;
}

void data_set_optional(json_t *object, const char *member, const char *text)
{
    if (text) {
        json_object_set_new(object, member, data_text(text));
    }
}
