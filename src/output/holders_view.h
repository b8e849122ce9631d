/* Showing who holds a quota. */
#pragma once

#include "analysis/holders.h"
#include "output/printer.h"

void holders_print_table(const struct printer *printer, const struct holdings *holdings,
                         bool all_namespaces);
void holders_print_data(const struct printer *printer, const struct holdings *holdings);
