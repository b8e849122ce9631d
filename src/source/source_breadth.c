/* Listing for several namespaces: one by one, or all at once. */
#include "source/source.h"

#include "client/reply.h"

enum {
    ALWAYS_ONE_BY_ONE = 12, /* namespaces: so few lists go out together */
    ONE_BY_ONE_SHARE = 8,   /* or one namespace in this many */
    MOST_SCATTERED = 128, /* the others may be empty, and then each of these is a wasted request */
};

bool source_prefers_each(size_t wanted, size_t known)
{
    return wanted <= ALWAYS_ONE_BY_ONE || wanted * ONE_BY_ONE_SHARE <= known;
}

void source_count_namespaces(struct source *source, size_t wanted)
{
    if (!source->http || wanted > MOST_SCATTERED ||
        source_prefers_each(wanted, source->namespaces_known)) {
        return;
    }
    size_t count = store_count(&source->cluster.store, NAMESPACES, "");
    if (!count) {
        struct http_request request = {
            .path = "/api/v1/namespaces?limit=1", .accept = MEDIA_JSON, .no_retries = true};
        http_start(source->http, &request);
        http_await(source->http, &request);
        json_t *reply = reply_take_json(&request);
        json_t *more = json_inside(reply, "metadata", "remainingItemCount");
        count = json_integer_value(more) > 0 ? (size_t)json_integer_value(more) + 1 : 0;
        json_decref(reply);
        buffer_free(&request.reply);
    }
    source->namespaces_known = count > source->namespaces_known ? count : source->namespaces_known;
}

void source_want_in(struct source *source, const char *resource, const struct strings *namespaces,
                    bool whole)
{
    if (!source_prefers_each(namespaces->count, source->namespaces_known)) {
        source_want(source, resource, NULL, whole);
        return;
    }
    LIST_EACH (namespace, *namespaces) {
        source_want(source, resource, *namespace, whole);
    }
}

static void want_owner_kind(struct source *source, const OwnerReference *owner,
                            const struct strings *namespaces)
{
    struct catalog *catalog = &source->cluster.catalog;
    if (!catalog_find_kind(catalog, owner->api_version, owner->kind)) {
        source_discover(source);
    }
    const struct resource *resource = catalog_find_kind(catalog, owner->api_version, owner->kind);
    if (resource && resource_is_namespaced(resource)) {
        source_want_in(source, resource->name, namespaces, false);
    }
}

void source_load_owners(struct source *source, const struct strings *namespaces)
{
    size_t handled = 0;
    while (source->http && (handled < source->owners.count || http_step(source->http))) {
        if (handled < source->owners.count) {
            want_owner_kind(source, source->owners.items[handled++], namespaces);
        }
    }
    source_wait(source);
}
