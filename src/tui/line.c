#include "tui/line.h"

#include <langinfo.h>

#include "base/text.h"

const struct glyphs *glyphs(void)
{
    static const struct glyphs UNICODE = {"─", "│", "┬", "├", "■", "·", "▸", "…", "·", "›"};
    static const struct glyphs ASCII = {"-", "|", "+", "+", "#", ".", ">", "~", "-", ">"};
    return text_equal(nl_langinfo(CODESET), "UTF-8") ? &UNICODE : &ASCII;
}

void line_add(struct arena *arena, struct line *line, enum style style, const char *text)
{
    text = text_printable(arena, text);
    LIST_PUSH(arena, line->spans, {text, style});
    line->width += text_width(text);
}

static void add_repeated(struct arena *arena, struct line *line, enum style style,
                         const char *glyph, size_t count)
{
    size_t size = strlen(glyph);
    char *text = arena_alloc(arena, size * count + 1);
    for (size_t index = 0; index < size * count; index++) {
        text[index] = glyph[index % size];
    }
    LIST_PUSH(arena, line->spans, {text, style});
    line->width += count;
}

/* Names that are alike tend to differ at the end. */
static const char *shorten(struct arena *arena, const char *text, size_t width)
{
    size_t columns = text_width(text);
    if (columns <= width || !width) {
        return width ? text : "";
    }
    size_t tail = (width - 1) / 2;
    const char *end = text + text_fit(text, columns - tail);
    return arena_printf(arena, "%.*s%s%s", (int)text_fit(text, width - 1 - tail), text,
                        glyphs()->more, text_width(end) <= tail ? end : "");
}

void line_add_left(struct arena *arena, struct line *line, enum style style, const char *text,
                   size_t width)
{
    size_t end = line->width + width;
    line_add(arena, line, style, shorten(arena, text_printable(arena, text), width));
    add_repeated(arena, line, STYLE_PLAIN, " ", width_less(end, line->width));
}

void line_add_right(struct arena *arena, struct line *line, enum style style, const char *text,
                    size_t width)
{
    text = text ? text : "-";
    add_repeated(arena, line, STYLE_PLAIN, " ", width_less(width, text_width(text)));
    line_add(arena, line, style, text);
}

void line_add_gauge(struct arena *arena, struct line *line, enum style style, int percent,
                    size_t width)
{
    if (percent < 0 || width < 2) {
        add_repeated(arena, line, STYLE_PLAIN, " ", width);
        return;
    }
    /* Only nothing looks empty, and only everything looks full. */
    size_t cells = width - 1;
    size_t filled = width_at_most((size_t)percent * cells / 100, cells);
    filled += percent && !filled;
    add_repeated(arena, line, STYLE_PLAIN, " ", 1);
    add_repeated(arena, line, style == STYLE_PLAIN ? STYLE_GOOD : style, glyphs()->filled, filled);
    add_repeated(arena, line, STYLE_FAINT, glyphs()->empty, cells - filled);
}

void column_widen(size_t *width, const char *text, size_t gap)
{
    size_t needed = text_width(text_or(text, "-")) + gap;
    *width = needed > *width ? needed : *width;
}

static void add_text(struct arena *arena, struct lines *lines, enum style style, const char *text)
{
    struct line line = {0};
    line_add(arena, &line, style, text);
    LIST_PUSH(arena, *lines, line);
}

void lines_add_blank(struct arena *arena, struct lines *lines)
{
    LIST_PUSH(arena, *lines, {0});
}

/* Continues the last line, and runs over into new ones. */
static void flow(struct arena *arena, struct lines *lines, enum style style, const char *text,
                 size_t width)
{
    while (*text) {
        struct line *line = LIST_LAST(*lines);
        size_t length = text_fit(text, width_less(width, line->width));
        if (!length && !line->width) {
            return;
        }
        line_add(arena, line, style, arena_strndup(arena, text, length));
        text += length;
        if (*text) {
            lines_add_blank(arena, lines);
        }
    }
}

void lines_add_paragraph(struct arena *arena, struct lines *lines, enum style style,
                         const char *text, size_t width)
{
    struct strings wrapped = text_wrap(arena, text_printable(arena, text), width ? width : 1);
    LIST_EACH (each, wrapped) {
        lines_add_blank(arena, lines);
        flow(arena, lines, style, *each, width);
    }
}

static size_t shell_word_length(const char *text)
{
    size_t length = 0;
    for (bool quoted = false; text[length] && (quoted || text[length] != ' '); length++) {
        if (!quoted && text[length] == '\\' && text[length + 1]) {
            length++;
        } else {
            quoted ^= text[length] == '\'';
        }
    }
    return length;
}

/* Up to and including the next comma or opening bracket that is not in a string. */
static size_t json_piece_length(const char *text)
{
    size_t length = 0;
    for (bool quoted = false; text[length]; length++) {
        if (quoted && text[length] == '\\' && text[length + 1]) {
            length++;
        } else if (!quoted && strchr(",{[", text[length])) {
            return length + 1;
        } else {
            quoted ^= text[length] == '"';
        }
    }
    return length;
}

/* A patch is JSON in quotes, where a new line between two tokens changes nothing. */
static void flow_word(struct arena *arena, struct lines *lines, const char *word, size_t width)
{
    bool is_json = text_after(word, " '{") != NULL;
    for (const char *rest = word; *rest;) {
        const char *piece =
            arena_strndup(arena, rest, is_json ? json_piece_length(rest) : strlen(rest));
        if (rest != word && LIST_LAST(*lines)->width + text_width(piece) > width) {
            add_text(arena, lines, STYLE_PLAIN, "     ");
        }
        flow(arena, lines, STYLE_PLAIN, piece, width);
        rest += strlen(piece);
    }
}

void lines_add_command(struct arena *arena, struct lines *lines, const char *command, size_t width)
{
    static const char CONTINUED[] = " \\";
    command = text_printable(arena, command);
    add_text(arena, lines, STYLE_PLAIN, " ");
    for (bool first = true; *(command += strspn(command, " ")); first = false) {
        const char *word = arena_strndup(arena, command, shell_word_length(command));
        command += strlen(word);
        size_t needed = 1 + text_width(word) + (*command ? strlen(CONTINUED) : 0);
        if (!first && LIST_LAST(*lines)->width + needed > width) {
            flow(arena, lines, STYLE_FAINT, CONTINUED, width);
            add_text(arena, lines, STYLE_PLAIN, "   ");
        }
        flow_word(arena, lines, arena_printf(arena, " %s", word), width);
    }
}

static const char *take_escape(const char *text, enum style *style)
{
    for (enum style each = STYLE_PLAIN; each < STYLE_COUNT; each++) {
        const char *rest = text_after(text, style_escape(each));
        if (rest) {
            *style = each;
            return rest;
        }
    }
    return text + 1;
}

static void add_printed_line(struct arena *arena, struct lines *lines, const char *text,
                             size_t width)
{
    if (text_after(text + strspn(text, " "), "kubectl ") && text_width(text) > width) {
        lines_add_command(arena, lines, text, width);
        return;
    }
    enum style style = STYLE_PLAIN;
    lines_add_blank(arena, lines);
    while (*text) {
        size_t length = strcspn(text, "\033");
        flow(arena, lines, style, arena_strndup(arena, text, length), width);
        text = text[length] ? take_escape(text + length, &style) : "";
    }
}

void lines_add_printed(struct arena *arena, struct lines *lines, const char *text, size_t width)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        add_printed_line(arena, lines, arena_strndup(arena, text, length), width);
        text += length + (text[length] != '\0');
    }
}
