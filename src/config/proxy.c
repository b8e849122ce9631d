#include "config/proxy.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "base/text.h"

struct ip {
    unsigned char bytes[16];
    long bits; /* 0 for a host that is not an IP address */
};

static struct ip parse_ip(const char *text)
{
    struct ip ip = {0};
    if (inet_pton(AF_INET, text, ip.bytes) == 1) {
        ip.bits = 32;
    } else if (inet_pton(AF_INET6, text, ip.bytes) == 1) {
        ip.bits = 128;
    }
    return ip;
}

static bool in_network(const char *host, const char *network, long prefix_bits)
{
    struct ip left = parse_ip(host);
    struct ip right = parse_ip(network);
    if (!left.bits || left.bits != right.bits || prefix_bits < 0 || prefix_bits > left.bits) {
        return false;
    }
    for (long bit = 0; bit < prefix_bits; bit++) {
        if ((left.bytes[bit / 8] ^ right.bytes[bit / 8]) & 0x80 >> bit % 8) {
            return false;
        }
    }
    return true;
}

static bool is_loopback(const char *host)
{
    return text_equal(host, "localhost") || in_network(host, "127.0.0.0", 8) ||
           in_network(host, "::1", 128);
}

static bool pattern_covers(struct arena *arena, const char *pattern, const char *host)
{
    long bits = parse_ip(host).bits;
    if (bits) {
        return in_network(host, pattern, bits);
    }
    pattern += text_after(pattern, "*.") != NULL;
    if (*pattern == '.') {
        return text_ends_with(host, pattern);
    }
    return text_equal(host, pattern) || text_ends_with(host, arena_printf(arena, ".%s", pattern));
}

static bool exception_covers(struct arena *arena, const char *entry, const struct address *server)
{
    const char *slash = strchr(entry, '/');
    if (slash) {
        char *end;
        long bits = strtol(slash + 1, &end, 10);
        return slash[1] && !*end &&
               in_network(server->host, arena_strndup(arena, entry, slash - entry), bits);
    }
    if (parse_ip(entry).bits) {
        return pattern_covers(arena, entry, server->host);
    }
    struct address parts;
    struct error ignored;
    if (!address_parse(arena, entry, &parts, &ignored)) {
        return false;
    }
    bool has_port = text_ends_with(entry, arena_printf(arena, ":%d", parts.port));
    return text_equal(entry, "*") || ((!has_port || parts.port == server->port) &&
                                      pattern_covers(arena, parts.host, server->host));
}

static const char *read_variable(struct arena *arena, const char *name)
{
    return text_or(getenv(name), text_or(getenv(text_lower(arena, name)), ""));
}

static bool is_exempt(struct arena *arena, const struct address *server)
{
    struct strings entries = text_split(arena, read_variable(arena, "NO_PROXY"), ",");
    LIST_EACH (entry, entries) {
        if (exception_covers(arena, *entry, server)) {
            return true;
        }
    }
    return is_loopback(server->host);
}

bool proxy_choose(struct arena *arena, const struct address *server, const char *proxy_url,
                  const struct address **proxy, struct error *error)
{
    *proxy = NULL;
    const char *variable = address_is_secure(server) ? "HTTPS_PROXY" : "HTTP_PROXY";
    const char *source = proxy_url ? "proxy-url" : variable;
    const char *url = proxy_url ? proxy_url : read_variable(arena, variable);
    if (!*url || (!proxy_url && is_exempt(arena, server))) {
        return true;
    }
    struct address *address = ARENA_NEW(arena, struct address);
    if (!address_parse(arena, url, address, error)) {
        return error_wrap(error, "%s", source);
    }
    /* Go has a SOCKS proxy resolve names, which is socks5h to everyone else. */
    if (text_equal(address->scheme, "socks5") ||
        (!proxy_url && text_equal(address->scheme, "socks5h"))) {
        address->scheme = "socks5h";
    } else if (!text_equal(address->scheme, "http") && !address_is_secure(address)) {
        return error_set(error, "%s: the scheme must be http, https or socks5", source);
    }
    *proxy = address;
    return true;
}
