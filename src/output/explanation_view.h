/* Showing explanations. */
#pragma once

#include "explain/explanation.h"
#include "output/printer.h"

/* One explanation in full. The browser shows the same text. */
void explanation_print(const struct printer *printer, const struct explanation *explanation,
                       bool with_namespace);

/* The verdict on all of them, and then those that need a closer look. */
void explanations_print_bundle(const struct printer *printer,
                               const struct explanations *explanations);

/* Each in full, one after another. */
void explanations_print_each(const struct printer *printer, const struct explanations *explanations,
                             bool with_namespace);
void explanations_print_data(const struct printer *printer, const struct explanations *explanations,
                             const struct strings *unseen);
