#include "client/list.h"

#include <stdlib.h>

#include "api/wire_list.h"
#include "base/text.h"
#include "client/reply.h"
#include "document/json_list.h"

enum {
    PAGE_SIZE = 2000,
    /* A larger page is harder on the server, but each page costs a round trip. */
    DISTANT_PAGE_SIZE = 4000,
    DISTANT_MS = 20,
    MOST_RESTARTS = 3,
};

/* The next page is asked for as soon as its token arrives, so several can be under way. */
struct page {
    struct http_request request;
    struct listing *listing;
    struct page *next;
    const char *token; /* that asked for it */
    struct arena arena, scratch;
    struct wire_list wire;
    struct json_list *json;
    bool has_metadata;
};

static void start_page(struct listing *listing, const char *token);

static bool reads_whole(const struct listing *listing)
{
    return listing->whole && listing->resource->type;
}

const char *listing_accept(struct arena *arena, const struct listing *listing, const char *partial)
{
    if (reads_whole(listing)) {
        return listing->resource->flags & RESOURCE_PROTOBUF ? MEDIA_PROTOBUF "," MEDIA_JSON
                                                            : MEDIA_JSON;
    }
    const char *form = arena_printf(arena, ";as=%s;g=meta.k8s.io;v=v1", partial);
    /* A server that cannot send bare metadata sends whole objects: not good enough for Secrets. */
    return arena_printf(arena, MEDIA_PROTOBUF "%s," MEDIA_JSON "%s%s", form, form,
                        resource_is(listing->resource, SECRETS) ? "" : "," MEDIA_JSON);
}

static bool take_metadata(struct page *page, const char *version, const char *token,
                          struct error *error)
{
    struct listing *listing = page->listing;
    if (page->has_metadata || (*token && text_equal(token, page->token))) {
        return error_set(error, "the server repeats a page of the list");
    }
    page->has_metadata = true;
    listing->version = arena_strdup(&listing->arena, version);
    if (*token) {
        start_page(listing, token);
    }
    return true;
}

static bool deliver(struct page *page, struct object *object, json_t *json)
{
    page->listing->item_json = json;
    page->listing->on_item(page->listing, &page->scratch, object);
    arena_reset(&page->scratch);
    return true;
}

static bool on_wire_metadata(void *context, const void *bytes, size_t size, struct error *error)
{
    struct page *page = context;
    const ListMeta *metadata = message_unpack(&page->arena, &list_meta__descriptor, bytes, size);
    return metadata ? take_metadata(page, metadata->resource_version, metadata->continue_, error)
                    : error_set(error, "the list's metadata is not valid protobuf");
}

static bool on_wire_item(void *context, const void *bytes, size_t size, struct error *error)
{
    struct page *page = context;
    struct object object;
    return object_from_wire(&page->scratch, page->listing->resource, reads_whole(page->listing),
                            bytes, size, &object, error) &&
           deliver(page, &object, NULL);
}

static bool on_json_item(void *context, json_t *item, struct error *error)
{
    struct page *page = context;
    struct object object;
    return object_from_json(&page->scratch, page->listing->resource, reads_whole(page->listing),
                            item, &object, error) &&
           deliver(page, &object, item);
}

static bool on_data(struct http_request *request, const char *bytes, size_t length)
{
    struct page *page = request->context;
    if (text_after(request->content_type, MEDIA_PROTOBUF)) {
        return wire_list_feed(&page->wire, bytes, length, &request->error);
    }
    if (!text_after(request->content_type, MEDIA_JSON)) {
        return error_set(&request->error, "the reply is %s and not a list, likely from a proxy",
                         text_or(request->content_type, "of no type"));
    }
    page->json = page->json ? page->json : json_list_open(on_json_item, page);
    if (!json_list_feed(page->json, bytes, length, &request->error)) {
        return false;
    }
    const json_t *metadata = json_object_get(json_list_envelope(page->json), "metadata");
    return !metadata || page->has_metadata ||
           take_metadata(page, json_text(metadata, "resourceVersion"),
                         json_text(metadata, "continue"), &request->error);
}

static void free_page(struct page *page)
{
    struct page **link = &page->listing->pages;
    while (*link != page) {
        link = &(*link)->next;
    }
    *link = page->next;
    http_cancel(page->listing->http, &page->request);
    if (page->json) {
        json_list_close(page->json);
    }
    wire_list_free(&page->wire);
    buffer_free(&page->request.reply);
    arena_free(&page->scratch);
    arena_free(&page->arena);
    free(page);
}

static void free_pages(struct listing *listing)
{
    for (struct page *page = listing->pages, *next; page; page = next) {
        next = page->next;
        free_page(page);
    }
}

/* A body can end early without the transport noticing. */
static void check_complete(struct page *page)
{
    struct http_request *request = &page->request;
    if (page->json ? !json_list_finish(page->json, &request->error)
                   : !wire_list_finish(&page->wire, &request->error)) {
        request->failed = request->interrupted = true;
    } else if (page->json && !json_list_has_items(page->json)) {
        request->failed = !error_set(&request->error, "the reply is not a list");
    }
}

static bool is_worth_restarting(const struct page *page)
{
    const struct http_request *request = &page->request;
    if (request->failed) {
        return request->interrupted;
    }
    bool final = request->status == 401 || request->status == 403 || request->status == 404;
    return request->status == 410 || (page->listing->at_version && !final);
}

static void on_done(struct http_request *request)
{
    struct page *page = request->context;
    struct listing *listing = page->listing;
    if (reply_succeeded(request)) {
        check_complete(page);
    }
    if (reply_succeeded(request)) {
        free_page(page);
    } else {
        bool again = is_worth_restarting(page) && listing->restarts < MOST_RESTARTS;
        bool inside = listing->namespace || !resource_is_namespaced(listing->resource);
        listing->gap =
            again ? NULL
                  : reply_gap(&listing->arena, request, inside ? "here" : "across namespaces");
        free_pages(listing);
        listing->on_discard(listing);
        if (again) {
            listing->restarts++;
            listing->at_version = NULL;
            start_page(listing, NULL);
        }
    }
    listing->done = !listing->pages;
    if (listing->done && listing->on_done) {
        listing->on_done(listing);
    }
}

static void add_parameter(struct arena *arena, struct strings *query, const char *name,
                          const char *value)
{
    if (value) {
        LIST_PUSH(arena, *query, arena_printf(arena, "%s=%s", name, text_url_part(arena, value)));
    }
}

const char *listing_path(struct arena *arena, const struct listing *listing, struct strings query)
{
    add_parameter(arena, &query, "fieldSelector", listing->field_selector);
    add_parameter(arena, &query, "labelSelector", listing->label_selector);
    add_parameter(arena, &query, "includeUninitialized", listing->uninitialized ? "true" : NULL);
    return arena_printf(arena, "%s?%s", resource_path(arena, listing->resource, listing->namespace),
                        strings_join(arena, &query, "&"));
}

static void start_page(struct listing *listing, const char *token)
{
    struct page *page = memory_resize(NULL, sizeof *page);
    *page = (struct page){
        .listing = listing,
        .next = listing->pages,
        .wire = {.on_metadata = on_wire_metadata, .on_item = on_wire_item, .context = page}};
    listing->pages = page;
    struct arena *arena = &page->arena;
    struct strings query = {0};
    const char *version = token ? NULL : listing->at_version;
    int size =
        token && http_round_trip(listing->http) >= DISTANT_MS ? DISTANT_PAGE_SIZE : PAGE_SIZE;
    /* The last try does without pages, whose tokens can expire. */
    add_parameter(arena, &query, "limit",
                  arena_printf(arena, "%d", listing->restarts < MOST_RESTARTS ? size : 0));
    add_parameter(arena, &query, "continue", token);
    add_parameter(arena, &query, "resourceVersion", version);
    add_parameter(arena, &query, "resourceVersionMatch", version ? "Exact" : NULL);
    page->token = arena_strdup(arena, token);
    page->request = (struct http_request){
        .path = listing_path(arena, listing, query),
        .accept = listing_accept(arena, listing, "PartialObjectMetadataList"),
        .no_retries = version != NULL,
        .context = page,
        .on_data = on_data,
        .on_done = on_done,
    };
    http_start(listing->http, &page->request);
}

void listing_start(struct http *http, struct listing *listing)
{
    listing->http = http;
    start_page(listing, NULL);
}

void listing_free(struct listing *listing)
{
    free_pages(listing);
    arena_free(&listing->arena);
    listing->done = false;
    listing->gap = NULL;
    listing->version = NULL;
    listing->restarts = 0;
}
