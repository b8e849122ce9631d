/* Showing who holds a quota. */
#pragma once

#include "analysis/holders.h"
#include "output/printer.h"

/* At most `most` holders of each resource are listed, and the rest are summed in one line. */
void holders_print_table(const struct printer *printer, const struct holdings *holdings,
                         bool all_namespaces, size_t most);
void holders_print_data(const struct printer *printer, const struct holdings *holdings);
