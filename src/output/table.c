#include "output/table.h"

#include "base/text.h"

enum {
    GUTTER = 2,
};

void table_add(struct table *table, const struct cell *cells)
{
    struct arena *arena = table->printer->arena;
    LIST_PUSH(arena, table->rows, arena_copy(arena, cells, table->column_count * sizeof *cells));
}

static const char *text_of(const struct cell *cell)
{
    return cell->text ? cell->text : "-";
}

static void print_row(const struct table *table, const struct cell *cells, const size_t *widths)
{
    size_t owed = 0; /* blanks, which are written only if something follows them */
    for (size_t index = 0; index < table->column_count; index++) {
        const struct column *column = &table->columns[index];
        if (column->hidden) {
            continue;
        }
        const char *text = text_of(&cells[index]);
        size_t padding = widths[index] - text_width(text);
        owed += column->right ? padding : 0;
        if (*text) {
            fprintf(table->printer->stream, "%*s", (int)owed, "");
            print_text(table->printer, cells[index].style, text);
            owed = 0;
        }
        owed += GUTTER + (column->right ? 0 : padding);
    }
    fputc('\n', table->printer->stream);
}

static void widen(const struct table *table, const struct cell *cells, size_t *widths)
{
    for (size_t index = 0; index < table->column_count; index++) {
        size_t width = table->columns[index].hidden ? 0 : text_width(text_of(&cells[index]));
        widths[index] = width > widths[index] ? width : widths[index];
    }
}

void table_print(const struct table *table)
{
    struct arena *arena = table->printer->arena;
    size_t *widths = ARENA_ARRAY(arena, size_t, table->column_count);
    struct cell *headings = ARENA_ARRAY(arena, struct cell, table->column_count);
    for (size_t index = 0; index < table->column_count; index++) {
        headings[index] = (struct cell){table->columns[index].heading, STYLE_STRONG};
    }
    LIST_EACH (row, table->rows) {
        widen(table, *row, widths);
    }
    if (!table->printer->no_headers) {
        widen(table, headings, widths);
        print_row(table, headings, widths);
    }
    LIST_EACH (row, table->rows) {
        print_row(table, *row, widths);
    }
}
