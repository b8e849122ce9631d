#include "source/source.h"

#include <stdlib.h>

#include "analysis/owners.h"
#include "base/text.h"
#include "client/discovery.h"
#include "client/list.h"
#include "client/reply.h"

struct want {
    struct listing listing;
    struct http_request get; /* used instead for one Namespace */
    struct source *source;
    bool forgotten;
};

static void on_version(struct http_request *request)
{
    struct source *source = request->context;
    json_t *reply = reply_take_json(request);
    const char *version = json_text(reply, "gitVersion");
    int emulated = (int)strtol(json_text(reply, "emulationMinor"), NULL, 10);
    if (rules_for_version(version, emulated, &source->cluster.rules)) {
        source->cluster.version = arena_strdup(&source->arena, version);
    }
    json_decref(reply);
}

bool source_open_live(struct source *source, const struct connection_flags *flags,
                      const struct http_options *options, struct error *error)
{
    rules_for_version(RULES_ASSUMED_VERSION, 0, &source->cluster.rules);
    if (!connection_resolve(&source->arena, flags, &source->connection, error) ||
        !(source->http = http_open(&source->connection, options, error))) {
        return false;
    }
    source->namespace = source->connection.namespace;
    source->version_request = (struct http_request){
        .path = "/version", .accept = MEDIA_JSON, .context = source, .on_done = on_version};
    http_start(source->http, &source->version_request);
    return true;
}

void source_open_empty(struct source *source)
{
    static const struct gap NO_CLUSTER = {GAP_UNREAD, "there is no cluster to ask for"};
    struct cluster *cluster = &source->cluster;
    struct resources all = catalog_all(&source->arena, &cluster->catalog);
    rules_for_version(RULES_ASSUMED_VERSION, 0, &cluster->rules);
    LIST_EACH (resource, all) {
        store_cover(&cluster->store, (*resource)->name, NULL, &NO_CLUSTER);
    }
}

void source_close(struct source *source)
{
    MAP_EACH (entry, &source->wants) {
        listing_free(&((struct want *)entry->value)->listing);
    }
    if (source->http) {
        http_close(source->http);
    }
    buffer_free(&source->version_request.reply);
    store_free(&source->cluster.store);
    catalog_free(&source->cluster.catalog);
    arena_free(&source->arena);
    *source = (struct source){0};
}

void source_wait(struct source *source)
{
    if (source->http) {
        http_run(source->http);
        source->cluster.now = http_server_time(source->http);
    }
}

void source_start_discovery(struct source *source)
{
    struct catalog *catalog = &source->cluster.catalog;
    if (source->http && !source->discovery && !catalog->discovered && !catalog->failure) {
        source->discovery = discovery_start(source->http, catalog);
    }
}

void source_discover(struct source *source)
{
    source_start_discovery(source);
    if (source->discovery) {
        discovery_finish(source->discovery);
        source->discovery = NULL;
    }
}

static void note_owner_kind(struct source *source, struct arena *scratch,
                            const struct object *object)
{
    const OwnerReference *owner = owner_reference(object);
    const char *key =
        owner ? arena_printf(scratch, "%s %s", owner->api_version, owner->kind) : NULL;
    if (key && !map_get(&source->owner_kinds, key)) {
        OwnerReference *copy = message_clone(&source->arena, owner);
        map_put(&source->arena, &source->owner_kinds, arena_strdup(&source->arena, key), copy);
        LIST_PUSH(&source->arena, source->owners, copy);
    }
}

void source_keep(struct source *source, struct arena *scratch, struct object *object)
{
    source->objects_read++;
    note_owner_kind(source, scratch, object);
    store_put(&source->cluster.store, object);
}

static void on_item(struct listing *listing, struct arena *scratch, struct object *object)
{
    source_keep(listing->context, scratch, object);
}

static void on_discard(struct listing *listing)
{
    struct source *source = listing->context;
    store_clear(&source->cluster.store, listing->resource->name, listing->namespace);
}

static void on_listed(struct listing *listing)
{
    struct source *source = listing->context;
    store_cover(&source->cluster.store, listing->resource->name, listing->namespace, listing->gap);
    if (resource_is(listing->resource, QUOTAS) && !source->list_version) {
        source->list_version = arena_strdup(&source->arena, listing->version);
    }
}

static struct want *need_want(struct source *source, const char *resource, const char *namespace)
{
    const char *key = arena_printf(&source->arena, "%s %s", resource, text_or(namespace, ""));
    struct want *want = map_get(&source->wants, key);
    if (!want) {
        want = ARENA_NEW(&source->arena, struct want);
        *want = (struct want){.source = source, .forgotten = true};
        map_put(&source->arena, &source->wants, key, want);
    }
    return want;
}

void source_forget(struct source *source, const char *resource, const char *namespace)
{
    need_want(source, resource, namespace)->forgotten = true;
    need_want(source, resource, NULL)->forgotten = true;
}

static bool is_met(const struct want *want, bool whole)
{
    return !want->forgotten && (want->listing.whole || !whole);
}

/* A list of all namespaces empties the store of their objects, so those of single ones must end.
 * Tells whether one of them was of whole objects. */
static bool supersede(struct source *source, const char *resource)
{
    bool whole = false;
    MAP_EACH (entry, &source->wants) {
        struct want *want = entry->value;
        if (resource_is(want->listing.resource, resource)) {
            whole |= want->listing.whole;
            want->forgotten = true;
            listing_free(&want->listing);
        }
    }
    return whole;
}

void source_want(struct source *source, const char *name, const char *namespace, bool whole)
{
    struct cluster *cluster = &source->cluster;
    if (!source->http) {
        return;
    }
    if (cluster_wants_discovery(cluster, name)) {
        source_discover(source);
    }
    const struct resource *resource = catalog_find(&cluster->catalog, name);
    if (!resource) {
        store_cover(&cluster->store, name, NULL,
                    catalog_gap(&source->arena, &cluster->catalog, name));
        return;
    }
    namespace = resource_is_namespaced(resource) ? arena_strdup(&source->arena, namespace) : NULL;
    struct want *want = need_want(source, name, namespace);
    const struct want *everywhere = need_want(source, name, NULL);
    if (is_met(want, whole) || is_met(everywhere, whole)) {
        return;
    }
    /* Whoever wanted whole objects before still counts on them. */
    whole |= want->listing.whole || everywhere->listing.whole;
    whole |= !namespace && supersede(source, name);
    listing_free(&want->listing);
    want->forgotten = false;
    want->listing = source_listing(source, resource, namespace, whole);
    want->listing.context = source;
    want->listing.on_item = on_item;
    want->listing.on_discard = on_discard;
    want->listing.on_done = on_listed;
    on_discard(&want->listing);
    listing_start(source->http, &want->listing);
}

struct listing source_listing(const struct source *source, const struct resource *resource,
                              const char *namespace, bool whole)
{
    const struct rules *rules = &source->cluster.rules;
    bool events = resource_is(resource, EVENTS);
    /* Events and added APIs can live in another etcd, where the version means something else. */
    bool same_history = !events && !(resource->flags & RESOURCE_DISCOVERED);
    return (struct listing){
        .resource = resource,
        .namespace = namespace,
        .whole = whole,
        .field_selector = events ? "reason=FailedCreate" : NULL,
        .at_version =
            same_history && rules_have(rules, RULE_EXACT_LISTS) ? source->list_version : NULL,
        .uninitialized = !rules_have(rules, RULE_NO_INITIALIZERS),
    };
}

static void on_namespace(struct http_request *request)
{
    struct want *want = request->context;
    struct store *store = &want->source->cluster.store;
    struct arena scratch = {0};
    struct object object;
    json_t *reply = reply_take_json(request);
    const struct gap *gap = reply ? NULL : reply_gap(&scratch, request, "here");
    if (reply && object_from_json(&scratch, resource_builtin(NAMESPACES), false, reply, &object,
                                  &request->error)) {
        store_put(store, &object);
    }
    store_cover(store, NAMESPACES, want->listing.namespace,
                gap && gap->kind == GAP_NOT_FOUND ? NULL : gap);
    json_decref(reply);
    buffer_free(&request->reply);
    arena_free(&scratch);
}

void source_want_namespace(struct source *source, const char *name)
{
    struct arena *arena = &source->arena;
    struct want *want = need_want(source, NAMESPACES, name);
    if (source->http && want->forgotten && need_want(source, NAMESPACES, NULL)->forgotten) {
        want->forgotten = false;
        want->listing.namespace = arena_strdup(arena, name);
        want->get = (struct http_request){
            .path = arena_printf(arena, "/api/v1/namespaces/%s", text_url_part(arena, name)),
            .accept = MEDIA_JSON,
            .context = want,
            .on_done = on_namespace};
        http_start(source->http, &want->get);
    }
}

enum existence source_namespace_exists(struct source *source, const char *name)
{
    const struct store *store = &source->cluster.store;
    struct strings resources = store_resources(store, &source->arena);
    LIST_EACH (resource, resources) {
        if (store_count(store, *resource, name)) {
            return EXISTS;
        }
    }
    source_want_namespace(source, name);
    source_wait(source);
    if (store_get(store, &source->arena, NAMESPACES, "", name)) {
        return EXISTS;
    }
    const struct gap *gap = store_gap(store, NAMESPACES, name);
    return !gap || gap->kind == GAP_UNREAD ? DOES_NOT_EXIST : MAY_EXIST;
}

void source_read_gates(struct source *source)
{
    if (!source->http) {
        return;
    }
    struct cluster *cluster = &source->cluster;
    struct http_request request = {.path = "/metrics", .accept = "text/plain", .no_retries = true};
    http_start(source->http, &request);
    source_wait(source);
    for (int rule = 0; rule < RULE_COUNT && reply_succeeded(&request); rule++) {
        const char *gate = rules_gate(&cluster->rules, rule);
        const char *line =
            gate ? strstr(buffer_text(&request.reply),
                          arena_printf(&source->arena, "\nkubernetes_feature_enabled{name=\"%s\"",
                                       gate))
                 : NULL;
        const char *value = line ? strstr(line, "} ") : NULL;
        if (value && (value[2] == '1') != rules_have(&cluster->rules, rule)) {
            cluster->flipped_gates |= RULE_BIT(rule);
        }
    }
    buffer_free(&request.reply);
}
