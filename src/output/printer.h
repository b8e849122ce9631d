/* Text for people. Everything printed through here is made safe for a terminal first. */
#pragma once

#include <stdio.h>

#include "base/arena.h"

enum output_format {
    OUTPUT_TABLE,
    OUTPUT_WIDE,
    OUTPUT_JSON,
    OUTPUT_YAML,
    OUTPUT_PROMETHEUS,
};

enum style {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_COUNT,
};

/* What a printer in colour writes to switch to the style. */
NEVER_NULL const char *style_escape(enum style style);

#define WIDEST_SENTENCE 100 /* columns, however wide the terminal is */

/* A write error is left in the stream's state. */
struct printer {
    FILE *stream;
    enum output_format format;
    bool terminal, colour, no_headers;
    size_t width; /* at which sentences wrap */
    struct arena *arena;
};

void print_text(const struct printer *printer, enum style style, const char *text);
void print_line(const struct printer *printer, enum style style, const char *text);

/* `lead` and then the text, wrapped, with later lines indented by `indent` columns. */
void print_paragraph(const struct printer *printer, const char *lead, size_t indent,
                     const char *text);

/* A quota key for a table. On a terminal, the long fixed part of a class's key is left out. */
NEVER_NULL const char *printer_key(const struct printer *printer, const char *key);

/* Never wrapped, so that they can be pasted. */
void print_commands(const struct printer *printer, size_t indent, const struct strings *commands);
