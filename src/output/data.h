/* JSON and YAML for programs: a few members, and then one long list, written item by item. */
#pragma once

#include <jansson.h>

#include "api/quantity.h"
#include "output/printer.h"

struct data_writer {
    const struct printer *printer;
    size_t items;
};

/* `members`, which may be NULL, and each item are taken over. */
struct data_writer data_begin(const struct printer *printer, const char *kind, json_t *members,
                              const char *list_name);
void data_add(struct data_writer *writer, json_t *item);
void data_end(const struct data_writer *writer);

/* New values that are never NULL. Absent text or quantities give JSON null. */
json_t *data_text(const char *text);
json_t *data_quantity(struct quantity quantity);
json_t *data_strings(const struct strings *strings);

/* Sets the member only if there is text. */
void data_set_optional(json_t *object, const char *member, const char *text);
