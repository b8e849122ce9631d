#include "quota/amounts.h"

#include "base/text.h"

struct amounts amounts_parse(struct arena *arena, Amount *const *amounts, size_t count)
{
    struct amounts parsed = {0};
    for (size_t index = 0; index < count; index++) {
        LIST_PUSH(arena, parsed, {amounts[index]->key, quantity_of(amount_text(amounts[index]))});
    }
    return parsed;
}

static struct quantity *find(const struct amounts *amounts, const char *name)
{
    LIST_EACH (amount, *amounts) {
        if (strcmp(amount->name, name) == 0) {
            return &amount->quantity;
        }
    }
    return NULL;
}

struct quantity amounts_find(const struct amounts *amounts, const char *name)
{
    const struct quantity *found = find(amounts, name);
    return found ? *found : (struct quantity){0};
}

void amounts_set(struct arena *arena, struct amounts *amounts, const char *name,
                 struct quantity quantity)
{
    struct quantity *found = find(amounts, name);
    if (found) {
        *found = quantity;
    } else {
        LIST_PUSH(arena, *amounts, {name, quantity});
    }
}

void amounts_add(struct arena *arena, struct amounts *amounts, const char *name,
                 struct quantity quantity)
{
    struct quantity before = amounts_find(amounts, name);
    amounts_set(arena, amounts, name, before.present ? quantity_add(before, quantity) : quantity);
}

void amounts_add_all(struct arena *arena, struct amounts *amounts, const struct amounts *more)
{
    LIST_EACH (amount, *more) {
        amounts_add(arena, amounts, amount->name, amount->quantity);
    }
}

void amounts_raise_to(struct arena *arena, struct amounts *amounts, const struct amounts *floor)
{
    LIST_EACH (amount, *floor) {
        struct quantity before = amounts_find(amounts, amount->name);
        if (!before.present || before.value < amount->quantity.value) {
            amounts_set(arena, amounts, amount->name, amount->quantity);
        }
    }
}

static bool all_found_in(const struct amounts *amounts, const struct amounts *other)
{
    LIST_EACH (amount, *amounts) {
        if (amount->quantity.value != amounts_find(other, amount->name).value) {
            return false;
        }
    }
    return true;
}

bool amounts_equal(const struct amounts *left, const struct amounts *right)
{
    return all_found_in(left, right) && all_found_in(right, left);
}
