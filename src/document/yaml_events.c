#include "document/yaml_events.h"

#include "base/text.h"

/* kubectl takes no %TAG directive in a manifest, and libyaml's time grows with the square of their
 * number or length. It keeps them in one stack with its two defaults. */
static bool has_tag_directives(const yaml_parser_t *parser)
{
    return parser->tag_directives.top - parser->tag_directives.start > 2;
}

/* libyaml holds a whole scalar before it reports one, so the size limit has to act here. */
static int supply_bytes(void *context, unsigned char *bytes, size_t size, size_t *length)
{
    struct yaml_events *events = context;
    *length = input_read(events->input, bytes, size);
    events->bytes_read += *length;
    events->bytes_since_event += *length;
    return !events->input->problem && events->bytes_since_event <= LIMIT_BYTES &&
           !has_tag_directives(&events->parser);
}

static bool refuse_bytes(struct yaml_events *events)
{
    const yaml_parser_t *parser = &events->parser;
    long line = (long)parser->mark.line + 1;
    if (events->bytes_since_event > LIMIT_BYTES) {
        return sink_refuse_size(events->sink, line, events->error);
    }
    /* Decoding runs ahead of the scanner, which alone counts lines. */
    for (const yaml_char_t *ahead = parser->buffer.pointer; ahead < parser->buffer.last; ahead++) {
        line += *ahead == '\n';
    }
    return sink_fail(events->sink, line, events->error,
                     "%s; save the file as UTF-8, or as UTF-16 with a byte order mark",
                     parser->problem);
}

static const char *with_usual_causes(const char *problem)
{
    static const struct {
        const char *problem, *wording;
    } wordings[] = {
        {"did not find expected <document start>",
         "text follows the end of a document (a missing ---, an indented first line, or a byte "
         "order mark in the middle of the file?)"},
        {"found character that cannot start any token",
         "a character cannot stand here (a tab as indentation, a Markdown fence, or an unquoted "
         "value that starts with @ or %?)"},
        {"mapping values are not allowed in this context",
         "a colon cannot stand here (wrong indentation, an unquoted \": \", or just above it a "
         "no-break space, a // comment or other stray text?)"},
    };
    for (size_t index = 0; index < COUNT_OF(wordings); index++) {
        if (text_equal(problem, wordings[index].problem)) {
            return wordings[index].wording;
        }
    }
    return problem;
}

/* libyaml's messages are fixed texts, which never quote the input. */
static bool refuse_syntax(struct yaml_events *events)
{
    const yaml_parser_t *parser = &events->parser;
    const char *language = events->in_braces ? "JSON or YAML" : "YAML";
    const char *problem = with_usual_causes(text_or(parser->problem, "out of memory"));
    events->sink->failed_line = (long)parser->problem_mark.line + 1;
    if (!parser->context || parser->context_mark.line == parser->problem_mark.line) {
        return error_set(events->error, "invalid %s: %s", language, problem);
    }
    return error_set(events->error, "invalid %s: %s, %s from line %zu", language, problem,
                     parser->context, parser->context_mark.line + 1);
}

bool yaml_events_open(struct yaml_events *events, struct input *input, struct sink *sink,
                      struct error *error)
{
    *events = (struct yaml_events){.input = input, .sink = sink, .error = error};
    if (!yaml_parser_initialize(&events->parser)) {
        return refuse_syntax(events);
    }
    yaml_parser_set_input(&events->parser, supply_bytes, events);
    return true;
}

bool yaml_events_next(struct yaml_events *events)
{
    yaml_parser_t *parser = &events->parser;
    yaml_event_t *event = &events->current;
    yaml_event_type_t previous = event->type;
    /* JSON in UTF-16 comes this way, and PowerShell's >> joins objects with no --- between them.
     * libyaml has no call for that, but allows it of what it takes for the first document. */
    if (previous == YAML_DOCUMENT_END_EVENT && events->in_braces &&
        parser->encoding != YAML_UTF8_ENCODING) {
        parser->state = YAML_PARSE_IMPLICIT_DOCUMENT_START_STATE;
    }
    yaml_event_delete(event);
    events->bytes_since_event = 0;
    bool parsed = yaml_parser_parse(parser, event);
    if (has_tag_directives(parser)) {
        return sink_fail(events->sink, (long)parser->mark.line + 1, events->error,
                         "%%TAG directives are not supported");
    }
    if (!parsed) {
        return parser->error == YAML_READER_ERROR ? refuse_bytes(events) : refuse_syntax(events);
    }
    if (previous == YAML_DOCUMENT_START_EVENT) {
        events->in_braces = event->type == YAML_MAPPING_START_EVENT &&
                            event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    }
    return true;
}

void yaml_events_close(struct yaml_events *events)
{
    yaml_event_delete(&events->current);
    yaml_parser_delete(&events->parser);
}

long yaml_events_line(const struct yaml_events *events)
{
    return (long)events->current.start_mark.line + 1;
}

const char *yaml_events_anchor(const struct yaml_events *events)
{
    const yaml_event_t *event = &events->current;
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return (const char *)event->data.scalar.anchor;
    case YAML_SEQUENCE_START_EVENT:
        return (const char *)event->data.sequence_start.anchor;
    case YAML_MAPPING_START_EVENT:
        return (const char *)event->data.mapping_start.anchor;
    default:
        return NULL;
    }
}
