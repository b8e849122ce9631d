#include "quota/readable.h"

#include "base/text.h"
#include "quota/key.h"

struct unit {
    const char *suffix;
    millis size;
};

#define BINARY_UNIT(suffix, power)                                                                 \
    {                                                                                              \
        suffix, (millis)1000 << (10 * (power))                                                     \
    }

/* Each list goes from large to small, and ends with a unit that shows any value exactly. */
static const struct unit BINARY[] = {
    BINARY_UNIT("Ei", 6), BINARY_UNIT("Pi", 5), BINARY_UNIT("Ti", 4), BINARY_UNIT("Gi", 3),
    BINARY_UNIT("Mi", 2), BINARY_UNIT("Ki", 1), {"", 1000},
};
static const struct unit DECIMAL[] = {
    {"P", 1000000000000000000}, {"T", 1000000000000000}, {"G", 1000000000000},
    {"M", 1000000000},          {"k", 1000000},          {"", 1000},
};
static const struct unit PLAIN = {"", 1000};
static const struct unit MILLI = {"m", 1};

struct row {
    const struct quantity *values;
    size_t count;
    millis largest;
};

static millis magnitude(struct quantity quantity)
{
    return quantity.too_large ? 0 : quantity.value < 0 ? -quantity.value : quantity.value;
}

/* The value in steps of unit / scale, to the nearest. */
static millis in_steps(millis value, const struct unit *unit, int scale)
{
    return value / unit->size * scale + (value % unit->size * scale + unit->size / 2) / unit->size;
}

static bool is_exact(millis value, const struct unit *unit, int scale)
{
    return value % unit->size * scale % unit->size == 0;
}

static bool all_exact(const struct row *row, const struct unit *unit, int scale)
{
    for (size_t index = 0; index < row->count; index++) {
        if (!is_exact(magnitude(row->values[index]), unit, scale)) {
            return false;
        }
    }
    return true;
}

static bool keeps_differences(const struct row *row, const struct unit *unit, int scale)
{
    for (size_t index = 0; index < row->count; index++) {
        millis value = magnitude(row->values[index]);
        for (size_t other = 0; other <= index; other++) {
            millis rival = other == index ? 0 : magnitude(row->values[other]);
            if (value != rival && in_steps(value, unit, scale) == in_steps(rival, unit, scale)) {
                return false;
            }
        }
    }
    return true;
}

/* The largest unit that shows the row exactly in a few digits, or NULL. */
static const struct unit *exact_unit(const struct row *row, const struct unit *units, size_t count,
                                     int scale)
{
    for (const struct unit *unit = units; unit < units + count; unit++) {
        if (row->largest >= unit->size && row->largest / unit->size < 10000 &&
            all_exact(row, unit, scale)) {
            return unit;
        }
    }
    return NULL;
}

static const struct unit *byte_unit(const struct row *row, int *scale)
{
    for (*scale = 1; *scale <= 100; *scale *= 100) {
        const struct unit *unit = exact_unit(row, BINARY, COUNT_OF(BINARY), *scale);
        unit = unit ? unit : exact_unit(row, DECIMAL, COUNT_OF(DECIMAL), *scale);
        if (unit) {
            return unit;
        }
    }
    for (const struct unit *unit = BINARY; unit->size > PLAIN.size; unit++) {
        *scale = row->largest / unit->size < 100 ? 100 : 10;
        if (row->largest >= unit->size && keeps_differences(row, unit, *scale)) {
            return unit;
        }
    }
    *scale = 1000;
    return &PLAIN;
}

static bool is_in_bytes(const char *key)
{
    bool is_limit;
    const char *name = text_or(key_measured_resource(key, &is_limit), "");
    return text_equal(name, "memory") || text_equal(name, "storage") ||
           text_equal(name, "ephemeral-storage") || resource_name_is_hugepages(name);
}

static bool is_cpu(const char *key)
{
    bool is_limit;
    return text_equal(key_measured_resource(key, &is_limit), "cpu");
}

static const char *write_value(struct arena *arena, struct quantity quantity,
                               const struct unit *unit, int scale)
{
    millis value = magnitude(quantity);
    if (!quantity.present || !value) {
        return quantity_text(arena, quantity);
    }
    millis steps = in_steps(value, unit, scale);
    /* Adding `scale` keeps the fraction's leading zeros, behind a 1 that becomes the point. */
    char *fraction = arena_printf(arena, "%d", (int)(steps % scale) + scale);
    *fraction = '.';
    for (char *last = strchr(fraction, '\0') - 1; last >= fraction && strchr("0.", *last); last--) {
        *last = '\0';
    }
    return arena_printf(arena, "%s%s%s%s%s", is_exact(value, unit, scale) ? "" : "~",
                        quantity.value < 0 ? "-" : "", millis_digits(arena, steps / scale),
                        fraction, unit->suffix);
}

void readable_row(struct arena *arena, const char *key, const struct quantity *values, size_t count,
                  const char **texts)
{
    struct row row = {values, count, 0};
    for (size_t index = 0; index < count; index++) {
        millis value = magnitude(values[index]);
        row.largest = value > row.largest ? value : row.largest;
    }
    int scale = 1000;
    const struct unit *unit = &PLAIN;
    if (is_in_bytes(key)) {
        unit = byte_unit(&row, &scale);
    } else if (is_cpu(key) && !all_exact(&row, &PLAIN, 1) && row.largest < 10000) {
        unit = &MILLI;
    }
    for (size_t index = 0; index < count; index++) {
        texts[index] = write_value(arena, values[index], unit, scale);
    }
}

const char *readable(struct arena *arena, const char *key, struct quantity value)
{
    const char *text;
    readable_row(arena, key, &value, 1, &text);
    return text ? text : "none";
}

struct quantity readable_step(const char *key)
{
    return quantity_of(is_in_bytes(key) ? "1Mi" : is_cpu(key) ? "1m" : "1");
}
