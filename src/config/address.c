#include "config/address.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/text.h"

bool address_is_host(const char *host)
{
    for (const char *each = host; *each; each++) {
        if ((unsigned char)*each <= ' ' || strchr("/?#@[]\\\"<>\x7f", *each)) {
            return false;
        }
    }
    return *host != '\0';
}

const char *address_url_host(struct arena *arena, const char *host)
{
    return strchr(host, ':') ? arena_printf(arena, "[%s]", host) : host;
}

bool address_is_secure(const struct address *address)
{
    return text_equal(address->scheme, "https");
}

static int default_port(const struct address *address)
{
    if (text_after(address->scheme, "socks")) {
        return 1080;
    }
    return address_is_secure(address) ? 443 : 80;
}

static bool parse_host_port(struct arena *arena, struct address *address, struct error *error)
{
    const char *text = address->host_port;
    bool bracketed = *text == '[';
    size_t length = strcspn(text + bracketed, bracketed ? "]" : ":");
    address->host = arena_strndup(arena, text + bracketed, length);
    const char *rest = text_after(text + bracketed + length, bracketed ? "]" : "");
    if (!rest || (*rest && *rest != ':') || !address_is_host(address->host)) {
        return error_set(error, "the URL has no valid host");
    }
    const char *digits = rest + (*rest == ':');
    long port = *digits ? strtol(digits, NULL, 10) : default_port(address);
    if (digits[strspn(digits, "0123456789")] || port < 1 || port > 65535) {
        return error_set(error, "the URL's port is not a number from 1 to 65535");
    }
    address->port = (int)port;
    return true;
}

/* Escapes the bytes that cannot go on the wire, and leaves existing escapes alone. */
static const char *parse_path(struct arena *arena, const char *text)
{
    size_t length = strcspn(text, "?#");
    while (length && text[length - 1] == '/') {
        length--;
    }
    struct buffer path = {0};
    for (size_t index = 0; index < length; index++) {
        unsigned char byte = (unsigned char)text[index];
        buffer_printf(&path, byte > ' ' && byte < 0x7f ? "%c" : "%%%02X", byte);
    }
    return buffer_finish(&path, arena);
}

bool address_parse(struct arena *arena, const char *text, struct address *address,
                   struct error *error)
{
    *address = (struct address){.scheme = "http"};
    size_t scheme_length = strcspn(text, ":/@");
    if (text_after(text + scheme_length, "://")) {
        address->scheme = text_lower(arena, arena_strndup(arena, text, scheme_length));
        text += scheme_length + strlen("://");
    }
    size_t length = strcspn(text, "/?#");
    char *authority = arena_strndup(arena, text, length);
    char *at = strrchr(authority, '@');
    if (at) {
        *at = '\0';
        address->login = authority;
    }
    address->host_port = text_lower(arena, at ? at + 1 : authority);
    address->path = parse_path(arena, text + length);
    return parse_host_port(arena, address, error);
}
