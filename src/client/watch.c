#include "client/watch.h"

#include "base/text.h"
#include "client/reply.h"

static void on_change(void *context, enum change change, struct arena *scratch,
                      struct object *object)
{
    struct watch *watch = context;
    buffer_truncate(&watch->version, 0);
    buffer_add(&watch->version, object->metadata->resource_version);
    if (change != CHANGE_BOOKMARK) {
        watch->on_change(watch, change, scratch, object);
    }
}

static bool on_data(struct http_request *request, const char *bytes, size_t length)
{
    struct watch *watch = request->context;
    watch->stream.protobuf = text_after(request->content_type, MEDIA_PROTOBUF) != NULL;
    watch->expired = !watch_stream_feed(&watch->stream, bytes, length, &request->error);
    return !watch->expired;
}

static enum watch_ending ending_of(const struct watch *watch)
{
    const struct http_request *request = &watch->request;
    if (watch->expired || request->status == 404 || request->status == 410) {
        return WATCH_EXPIRED;
    }
    if (reply_succeeded(request)) {
        return WATCH_TIMED_OUT;
    }
    bool passing = request->failed || request->status == 401 || request->status == 429 ||
                   request->status > 501;
    return passing ? WATCH_CUT_OFF : WATCH_REFUSED;
}

static void on_done(struct http_request *request)
{
    struct watch *watch = request->context;
    watch->on_end(watch, ending_of(watch), reply_problem(&watch->arena, request));
}

static void end_request(struct watch *watch)
{
    http_cancel(watch->listing->http, &watch->request);
    buffer_free(&watch->request.reply);
    watch_stream_free(&watch->stream);
    arena_free(&watch->arena);
}

void watch_start(struct watch *watch)
{
    const struct listing *listing = watch->listing;
    struct arena *arena = &watch->arena;
    end_request(watch);
    const char *version = text_or(buffer_text(&watch->version), text_or(listing->version, ""));
    struct strings query = {0};
    LIST_PUSH(arena, query, "watch=1&allowWatchBookmarks=true&timeoutSeconds=300");
    LIST_PUSH(arena, query,
              arena_printf(arena, "resourceVersion=%s", text_url_part(arena, version)));
    watch->expired = false;
    watch->stream = (struct watch_stream){listing->resource, listing->whole, .on_change = on_change,
                                          .context = watch};
    watch->request = (struct http_request){
        .path = listing_path(arena, listing, query),
        .accept = listing_accept(arena, listing, "PartialObjectMetadata"),
        .endless = true,
        .no_retries = true,
        .context = watch,
        .on_data = on_data,
        .on_done = on_done,
    };
    http_start(listing->http, &watch->request);
}

bool watch_is_open(const struct watch *watch)
{
    return watch->request.transfer && reply_succeeded(&watch->request);
}

void watch_free(struct watch *watch)
{
    end_request(watch);
    buffer_free(&watch->version);
}
