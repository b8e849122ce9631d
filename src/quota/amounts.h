/* Quantities by name: Kubernetes' ResourceList. Empty when zeroed. Names are borrowed. */
#pragma once

#include "api/fields.h"
#include "api/quantity.h"

struct amount {
    const char *name;
    struct quantity quantity;
};

struct amounts {
    LIST_OF(struct amount);
};

struct amounts amounts_parse(struct arena *arena, Amount *const *amounts, size_t count);

/* An absent quantity where the name is missing. */
struct quantity amounts_find(const struct amounts *amounts, const char *name);
void amounts_set(struct arena *arena, struct amounts *amounts, const char *name,
                 struct quantity quantity);
void amounts_add(struct arena *arena, struct amounts *amounts, const char *name,
                 struct quantity quantity);

void amounts_add_all(struct arena *arena, struct amounts *amounts, const struct amounts *more);
void amounts_raise_to(struct arena *arena, struct amounts *amounts, const struct amounts *floor);

/* Whether both give the same quantity for every name, taking an absent one as 0. */
bool amounts_equal(const struct amounts *left, const struct amounts *right);
