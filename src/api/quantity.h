/* Kubernetes quantities, held exactly as thousandths in 128 bits. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

__extension__ typedef __int128 millis;

enum quantity_format {
    FORMAT_DECIMAL,
    FORMAT_BINARY,
    FORMAT_EXPONENT,
};

#define QUANTITY_LIMIT "1.7e35"

/* Zeroed, it is absent, which is not the same as 0. */
struct quantity {
    millis value;
    /* Borrowed: the spelling that was parsed, where the server would keep it too. */
    const char *spelling;
    enum quantity_format format;
    bool present;
    bool too_large; /* beyond QUANTITY_LIMIT: `value` is saturated, and sums stay too large */
};

/* Rounds away from zero to a thousandth, as the server does before it stores a resource.
 * False if the text is not a quantity. */
bool quantity_parse(const char *text, struct quantity *quantity);

/* For text that the server or our reader has accepted already. NULL gives an absent quantity. */
struct quantity quantity_of(const char *text);
struct quantity quantity_whole(int64_t count);

/* An absent term counts as 0. The result has the format of the first term that is not 0. */
struct quantity quantity_add(struct quantity left, struct quantity right);
struct quantity quantity_subtract(struct quantity left, struct quantity right);
struct quantity quantity_times(struct quantity quantity, int64_t factor);
struct quantity quantity_round_up_whole(struct quantity quantity);

/* Absent equals only absent. */
bool quantity_equal(struct quantity left, struct quantity right);

/* Whether storing `sum` in a quota's status can give `stored`. The server loses precision past
 * 8Ei and from 1000E. */
bool quantity_stores_as(struct quantity sum, struct quantity stored);

/* 100 * part / whole, rounded down and capped at 9999. `whole` must be positive. */
int quantity_percent(struct quantity part, struct quantity whole);

/* As the server prints it, but never lossy. NULL if absent. */
const char *quantity_text(struct arena *arena, struct quantity quantity);

NEVER_NULL const char *millis_digits(struct arena *arena, millis number);
