#include "output/printer.h"

#include "base/text.h"
#include "quota/key.h"

const char *style_escape(enum style style)
{
    static const char *const ESCAPES[] = {
        [STYLE_PLAIN] = "\033[0m", [STYLE_STRONG] = "\033[1m",   [STYLE_FAINT] = "\033[2m",
        [STYLE_GOOD] = "\033[32m", [STYLE_WARNING] = "\033[33m", [STYLE_BAD] = "\033[1;31m"};
    return ESCAPES[style];
}

void print_text(const struct printer *printer, enum style style, const char *text)
{
    struct arena scratch = {0};
    text = text_printable(&scratch, text);
    if (printer->colour && style != STYLE_PLAIN) {
        fprintf(printer->stream, "%s%s%s", style_escape(style), text, style_escape(STYLE_PLAIN));
    } else {
        fputs(text, printer->stream);
    }
    arena_free(&scratch);
}

void print_line(const struct printer *printer, enum style style, const char *text)
{
    print_text(printer, style, text);
    fputc('\n', printer->stream);
}

void print_paragraph(const struct printer *printer, const char *lead, size_t indent,
                     const char *text)
{
    struct arena scratch = {0};
    lead = text_printable(&scratch, lead);
    text = text_printable(&scratch, text);
    size_t taken = text_width(lead);
    size_t width = printer->width > indent + 20 ? printer->width : indent + 20;
    print_text(printer, STYLE_STRONG, lead);
    if (taken + strcspn(text, " ") < width || taken <= indent) {
        struct strings first = text_wrap(&scratch, text, width - taken);
        const char *line = first.count ? first.items[0] : "";
        fputs(line, printer->stream);
        text += strlen(line);
    }
    fputc('\n', printer->stream);
    struct strings lines = text_wrap(&scratch, text + strspn(text, " "), width - indent);
    LIST_EACH (line, lines) {
        fprintf(printer->stream, "%*s%s\n", (int)indent, "", *line);
    }
    arena_free(&scratch);
}

const char *printer_key(const struct printer *printer, const char *key)
{
    const char *fixed = text_or(strstr(key, KEY_STORAGE_CLASS), strstr(key, KEY_DEVICE_CLASS));
    if (!fixed || !printer->terminal || printer->format == OUTPUT_WIDE) {
        return key;
    }
    return arena_printf(printer->arena, "%.*s...%s", (int)(fixed - key), key, strchr(fixed, '/'));
}

void print_commands(const struct printer *printer, size_t indent, const struct strings *commands)
{
    LIST_EACH (command, *commands) {
        fprintf(printer->stream, "%*s", (int)indent, "");
        print_line(printer, STYLE_PLAIN, *command);
    }
}
