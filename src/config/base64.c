#include "config/base64.h"

#include <string.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const char *base64_encode(struct arena *arena, const char *text)
{
    size_t length = strlen(text);
    char *encoded = arena_alloc(arena, (length + 2) / 3 * 4 + 1);
    char *end = encoded;
    for (size_t start = 0; start < length; start += 3) {
        unsigned group = 0;
        for (size_t index = start; index < start + 3; index++) {
            group = group << 8 | (index < length ? (unsigned char)text[index] : 0);
        }
        for (size_t digit = 0; digit < 4; digit++) {
            *end++ =
                (char)(start + digit <= length ? alphabet[group >> (18 - 6 * digit) & 63] : '=');
        }
    }
    return encoded;
}

const char *base64_decode(struct arena *arena, const char *encoded)
{
    char *text = arena_alloc(arena, strlen(encoded) + 1);
    char *end = text;
    unsigned pending = 0;
    int bits = 0;
    for (; *encoded && *encoded != '='; encoded++) {
        if (*encoded == '\r' || *encoded == '\n') {
            continue;
        }
        const char *digit = strchr(alphabet, *encoded == '-'   ? '+'
                                             : *encoded == '_' ? '/'
                                                               : *encoded);
        if (!digit) {
            return NULL;
        }
        pending = (pending << 6 | (unsigned)(digit - alphabet)) & 0xffff;
        bits += 6;
        if (bits >= 8) {
            bits -= 8;
            *end++ = (char)(pending >> bits);
        }
    }
    return bits == 6 || encoded[strspn(encoded, "=\r\n")] ? NULL : text;
}
