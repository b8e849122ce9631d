#include "base/moment.h"

#include <stdlib.h>
#include <time.h>

#include "base/text.h"

bool moment_parse(const char *text, int64_t *seconds)
{
    struct tm parts = {0};
    struct tm offset = {0};
    const char *rest = strptime(text, "%Y-%m-%dT%H:%M:%S", &parts);
    if (!rest) {
        return false;
    }
    if (*rest == '.') {
        rest += 1 + strspn(rest + 1, "0123456789");
    }
    const char *end =
        *rest == '+' || *rest == '-' ? strptime(rest + 1, "%H:%M", &offset) : text_after(rest, "Z");
    int64_t east = (int64_t)offset.tm_hour * 3600 + (int64_t)offset.tm_min * 60;
    *seconds = (int64_t)timegm(&parts) - (*rest == '-' ? -east : east);
    return end && !*end;
}

const char *moment_format(struct arena *arena, int64_t seconds)
{
    struct tm parts = {0};
    gmtime_r(&(time_t){seconds}, &parts);
    return arena_printf(arena, "%04d-%02d-%02dT%02d:%02d:%02dZ", parts.tm_year + 1900,
                        parts.tm_mon + 1, parts.tm_mday, parts.tm_hour, parts.tm_min, parts.tm_sec);
}

bool duration_parse(const char *text, int64_t *milliseconds)
{
    static const struct {
        const char *name;
        double milliseconds;
    } units[] = {{"ms", 1}, {"us", 1e-3}, {"ns", 1e-6}, {"s", 1e3}, {"m", 6e4}, {"h", 36e5}};
    bool bare = !text[strspn(text, "0123456789")];
    double total = 0;
    do {
        char *end;
        double number = strtod(text, &end);
        if (end == text || end != text + strspn(text, "0123456789.")) {
            return false;
        }
        size_t unit = 0;
        while (unit < COUNT_OF(units) && !(text = text_after(bare ? "s" : end, units[unit].name))) {
            unit++;
        }
        if (!text) {
            return false;
        }
        total += number * units[unit].milliseconds;
    } while (*text);
    if (total > 1e12) {
        return false;
    }
    *milliseconds = total > 0 && total < 1 ? 1 : (int64_t)total;
    return true;
}

const char *duration_format(struct arena *arena, int64_t seconds)
{
    static const struct {
        int64_t seconds;
        char name;
    } units[] = {{86400, 'd'}, {3600, 'h'}, {60, 'm'}, {1, 's'}};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(units) && seconds < 2 * units[unit].seconds) {
        unit++;
    }
    return arena_printf(arena, "%lld%c", (long long)(seconds / units[unit].seconds),
                        units[unit].name);
}

int64_t steady_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
