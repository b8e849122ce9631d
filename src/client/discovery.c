#include "client/discovery.h"

#include "base/text.h"
#include "client/reply.h"

#define AGGREGATED(version)                                                                        \
    MEDIA_JSON ";g=apidiscovery.k8s.io;v=" version ";as=APIGroupDiscoveryList,"

/* Servers before 1.27 take one more request for each version of each group. */
struct group_version {
    struct http_request request;
    const char *group, *version;
};

struct discovery {
    struct arena arena;
    struct http *http;
    struct catalog *catalog;
    struct {
        LIST_OF(struct group_version *);
    } legacy; /* preferred versions come first */
};

static bool has_verb(const json_t *entry, const char *wanted)
{
    size_t index;
    json_t *verb;
    json_array_foreach (json_object_get(entry, "verbs"), index, verb) {
        if (text_equal(json_string_value(verb), wanted)) {
            return true;
        }
    }
    return false;
}

static void add_resource(struct discovery *discovery, const char *group, struct resource resource,
                         const json_t *entry)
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

static void read_aggregated_group(struct discovery *discovery, const json_t *item)
{
    const char *group = json_text(json_object_get(item, "metadata"), "name");
    size_t outer;
    size_t inner;
    json_t *version;
    json_t *entry;
    json_array_foreach (json_object_get(item, "versions"), outer, version) {
        if (text_equal(json_text(version, "freshness"), "Stale")) {
            mark_stale(discovery->catalog, group);
            continue;
        }
        json_array_foreach (json_object_get(version, "resources"), inner, entry) {
            bool cluster_wide = text_equal(json_text(entry, "scope"), "Cluster");
            add_resource(
                discovery, group,
                (struct resource){.name = json_text(entry, "resource"),
                                  .version = json_text(version, "version"),
                                  .kind = json_text(json_object_get(entry, "responseKind"), "kind"),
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

static void read_root(struct discovery *discovery, const json_t *root)
{
    size_t outer;
    size_t inner;
    json_t *group;
    json_t *version;
    json_array_foreach (json_object_get(root, "items"), outer, group) {
        read_aggregated_group(discovery, group);
    }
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
        add_resource(discovery, asked->group,
                     (struct resource){.name = json_text(entry, "name"),
                                       .version = asked->version,
                                       .kind = json_text(entry, "kind"),
                                       .flags = namespaced ? 0 : RESOURCE_CLUSTER_WIDE},
                     entry);
    }
    json_decref(reply);
    buffer_free(&asked->request.reply);
}

void discovery_run(struct http *http, struct catalog *catalog)
{
    struct discovery discovery = {.http = http, .catalog = catalog};
    struct http_request roots[] = {{.path = "/api"}, {.path = "/apis"}};
    for (size_t index = 0; index < COUNT_OF(roots); index++) {
        roots[index].accept = AGGREGATED("v2") AGGREGATED("v2beta1") MEDIA_JSON;
        http_start(http, &roots[index]);
    }
    http_run(http);
    catalog->failure = NULL;
    for (size_t index = 0; index < COUNT_OF(roots); index++) {
        json_t *root = reply_take_json(&roots[index]);
        if (!root) {
            catalog->failure = arena_printf(&catalog->arena, "discovery failed: %s",
                                            reply_problem(&discovery.arena, &roots[index]));
        }
        read_root(&discovery, root);
        json_decref(root);
        buffer_free(&roots[index].reply);
    }
    http_run(http);
    LIST_EACH (asked, discovery.legacy) {
        read_legacy(&discovery, *asked);
    }
    if (!catalog->failure && !map_get(&catalog->by_name, PODS)) {
        catalog->failure = "discovery failed: the server's answer lacks the core API";
    }
    catalog->discovered = !catalog->failure;
    arena_free(&discovery.arena);
}
