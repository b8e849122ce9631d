/* Lines of styled text, which views build and the screen shows. All text that is added is made
 * safe for a terminal. */
#pragma once

#include "output/printer.h"

struct glyphs {
    const char *across, *down, *top, *branch; /* of the frame */
    const char *filled, *empty;               /* of a gauge */
    const char *cursor, *more, *dot, *step;
};

/* What the locale can show. */
NEVER_NULL const struct glyphs *glyphs(void);

struct span {
    const char *text;
    enum style style;
};

struct line {
    struct {
        LIST_OF(struct span);
    } spans;
    size_t width;
    const char *id; /* the cursor stops on a line that has one, and follows it through updates */
    bool accented;  /* its strong text is a title */
    bool preferred; /* the cursor starts here */
};

struct lines {
    LIST_OF(struct line);
};

void line_add(struct arena *arena, struct line *line, enum style style, const char *text);

/* Exactly `width` columns, with the middle of a longer text left out. */
void line_add_left(struct arena *arena, struct line *line, enum style style, const char *text,
                   size_t width);

/* At least `width` columns, since a number is never cut. NULL shows as "-". */
void line_add_right(struct arena *arena, struct line *line, enum style style, const char *text,
                    size_t width);

/* A blank and then a bar, `width` columns in all; all blank for a negative percentage. */
void line_add_gauge(struct arena *arena, struct line *line, enum style style, int percent,
                    size_t width);

/* Widens a column for a text, which may be NULL, and a gap. */
void column_widen(size_t *width, const char *text, size_t gap);

/* What is left of a width. */
static inline size_t width_less(size_t width, size_t taken)
{
    return width > taken ? width - taken : 0;
}

static inline size_t width_at_most(size_t width, size_t most)
{
    return width < most ? width : most;
}

void lines_add_blank(struct arena *arena, struct lines *lines);
void lines_add_paragraph(struct arena *arena, struct lines *lines, enum style style,
                         const char *text, size_t width);

/* Broken only where the lines can still be pasted into a shell, if the width allows. */
void lines_add_command(struct arena *arena, struct lines *lines, const char *command, size_t width);

/* What a printer wrote in colour. */
void lines_add_printed(struct arena *arena, struct lines *lines, const char *text, size_t width);
