#include "client/discovery.h"

#include <stdlib.h>

#include "api/json_mapping.h"
#include "api/wire_list.h"
#include "base/text.h"
#include "client/reply.h"

#define AGGREGATED(media, version)                                                                 \
    media ";g=apidiscovery.k8s.io;v=" version ";as=APIGroupDiscoveryList,"

/* Servers before 1.27 take one more request for each version of each group. */
struct group_version {
    struct http_request request;
    const char *group, *version;
};

struct discovery {
    struct arena arena;
    struct http *http;
    struct catalog *catalog;
    struct http_request roots[2];
    struct {
        LIST_OF(struct group_version *);
    } legacy; /* preferred versions come first */
};

static bool has_verb(const ResourceDiscovery *entry, const char *verb)
{
    return values_contain(FIELD(entry, verbs), verb);
}

static void add_resource(struct discovery *discovery, const char *group, struct resource resource,
                         const ResourceDiscovery *entry)
{
    if (!*resource.name || strchr(resource.name, '/')) {
        return;
    }
    if (*group) {
        resource.name = arena_printf(&discovery->arena, "%s.%s", resource.name, group);
    }
    if (!has_verb(entry, "list") || !has_verb(entry, "watch") || !has_verb(entry, "delete")) {
        resource.flags |= RESOURCE_UNLISTABLE;
    }
    if (!has_verb(entry, "create")) {
        resource.flags |= RESOURCE_UNCREATABLE;
    }
    catalog_add(discovery->catalog, resource);
}

static void mark_stale(struct catalog *catalog, const char *group)
{
    strings_add_once(&catalog->arena, &catalog->stale_groups, arena_strdup(&catalog->arena, group));
}

static void read_aggregated_group(struct discovery *discovery, const GroupDiscovery *item)
{
    const char *group = item->metadata ? item->metadata->name : "";
    FIELD_EACH (version, item, versions) {
        if (text_equal((*version)->freshness, "Stale")) {
            mark_stale(discovery->catalog, group);
            continue;
        }
        FIELD_EACH (each, *version, resources) {
            const ResourceDiscovery *entry = *each;
            bool cluster_wide = text_equal(entry->scope, "Cluster");
            add_resource(
                discovery, group,
                (struct resource){.name = entry->resource,
                                  .version = (*version)->version,
                                  .kind = entry->response_kind ? entry->response_kind->kind : "",
                                  .flags = cluster_wide ? RESOURCE_CLUSTER_WIDE : 0},
                entry);
        }
    }
}

static void ask_legacy(struct discovery *discovery, const char *group, const char *version)
{
    struct arena *arena = &discovery->arena;
    struct group_version *asked = ARENA_NEW(arena, struct group_version);
    asked->group = arena_strdup(arena, group);
    asked->version = arena_strdup(arena, version);
    asked->request = (struct http_request){
        .path = arena_printf(arena, "%s%s/%s", *group ? "/apis/" : "/api",
                             text_url_part(arena, group), text_url_part(arena, version)),
        .accept = MEDIA_JSON,
        .no_retries = !resource_group_is_builtin(group)};
    LIST_PUSH(arena, discovery->legacy, asked);
    http_start(discovery->http, &asked->request);
}

static void ask_legacy_groups(struct discovery *discovery, const json_t *root)
{
    size_t outer;
    size_t inner;
    json_t *group;
    json_t *version;
    json_array_foreach (json_object_get(root, "versions"), outer, version) {
        ask_legacy(discovery, "", text_or(json_string_value(version), "v1"));
    }
    json_array_foreach (json_object_get(root, "groups"), outer, group) {
        const char *preferred = json_text(json_object_get(group, "preferredVersion"), "version");
        ask_legacy(discovery, json_text(group, "name"), preferred);
        json_array_foreach (json_object_get(group, "versions"), inner, version) {
            if (!text_equal(json_text(version, "version"), preferred)) {
                ask_legacy(discovery, json_text(group, "name"), json_text(version, "version"));
            }
        }
    }
}

/* NULL leaves the reason in the request. An old server's answer is a list without items. */
static const GroupDiscoveryList *read_root(struct discovery *discovery,
                                           struct http_request *request)
{
    const ProtobufCMessageDescriptor *type = &group_discovery_list__descriptor;
    struct arena *arena = &discovery->arena;
    const GroupDiscoveryList *list = NULL;
    if (reply_succeeded(request) && text_after(request->content_type, MEDIA_PROTOBUF)) {
        size_t size = 0;
        const void *packed = wire_unwrap(arena, request->reply.bytes, request->reply.length, &size);
        list = packed ? message_unpack(arena, type, packed, size) : NULL;
        request->failed = !list && !error_set(&request->error, "the reply is not valid protobuf");
        return list;
    }
    json_t *root = reply_take_json(request);
    if (root) {
        list = message_from_json(arena, type, root, &request->error);
        request->failed = !list;
        ask_legacy_groups(discovery, root);
    }
    json_decref(root);
    return list;
}

static void read_legacy(struct discovery *discovery, struct group_version *asked)
{
    json_t *reply = reply_take_json(&asked->request);
    size_t index;
    json_t *entry;
    if (!reply) {
        mark_stale(discovery->catalog, asked->group);
    }
    json_array_foreach (json_object_get(reply, "resources"), index, entry) {
        bool namespaced = json_is_true(json_object_get(entry, "namespaced"));
        const ResourceDiscovery *verbs = message_from_json(
            &discovery->arena, &resource_discovery__descriptor, entry, &asked->request.error);
        if (!verbs) {
            mark_stale(discovery->catalog, asked->group);
            continue;
        }
        add_resource(discovery, asked->group,
                     (struct resource){.name = json_text(entry, "name"),
                                       .version = asked->version,
                                       .kind = json_text(entry, "kind"),
                                       .flags = namespaced ? 0 : RESOURCE_CLUSTER_WIDE},
                     verbs);
    }
    json_decref(reply);
    buffer_free(&asked->request.reply);
}

struct discovery *discovery_start(struct http *http, struct catalog *catalog)
{
    struct discovery *discovery = memory_resize(NULL, sizeof *discovery);
    *discovery = (struct discovery){
        .http = http, .catalog = catalog, .roots = {{.path = "/api"}, {.path = "/apis"}}};
    for (size_t index = 0; index < COUNT_OF(discovery->roots); index++) {
        discovery->roots[index].accept = AGGREGATED(MEDIA_PROTOBUF, "v2")
            AGGREGATED(MEDIA_JSON, "v2") AGGREGATED(MEDIA_JSON, "v2beta1") MEDIA_JSON;
        http_start(http, &discovery->roots[index]);
    }
    return discovery;
}

void discovery_finish(struct discovery *discovery)
{
    struct catalog *catalog = discovery->catalog;
    catalog->failure = NULL;
    for (size_t index = 0; index < COUNT_OF(discovery->roots); index++) {
        struct http_request *root = &discovery->roots[index];
        http_await(discovery->http, root);
        const GroupDiscoveryList *groups = read_root(discovery, root);
        if (groups) {
            FIELD_EACH (group, groups, items) {
                read_aggregated_group(discovery, *group);
            }
        } else {
            catalog->failure = arena_printf(&catalog->arena, "discovery failed: %s",
                                            reply_problem(&discovery->arena, root));
        }
        buffer_free(&root->reply);
    }
    LIST_EACH (asked, discovery->legacy) {
        http_await(discovery->http, &(*asked)->request);
        read_legacy(discovery, *asked);
    }
    if (!catalog->failure && !map_get(&catalog->by_name, PODS)) {
        catalog->failure = "discovery failed: the server's answer lacks the core API";
    }
    catalog->discovered = !catalog->failure;
    arena_free(&discovery->arena);
    free(discovery);
}
