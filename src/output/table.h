/* Aligned columns. */
#pragma once

#include "output/printer.h"

struct column {
    const char *heading;
    bool right, hidden;
};

struct cell {
    const char *text; /* NULL is shown as "-" */
    enum style style;
};

struct table {
    const struct printer *printer;
    const struct column *columns;
    size_t column_count;
    struct {
        LIST_OF(struct cell *);
    } rows;
};

/* Takes one cell for each column, hidden ones included. The cells are copied, but not their text.
 */
void table_add(struct table *table, const struct cell *cells);
void table_print(const struct table *table);
