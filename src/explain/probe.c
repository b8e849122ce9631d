#include "explain/probe.h"

#include <stdlib.h>

#include "base/text.h"

json_t *probe_body_from_template(const struct resource *resource, const json_t *template,
                                 const char *prefix)
{
    const json_t *metadata = json_object_get(template, "metadata");
    return json_pack("{ss ss s{ss+ sO* sO*} so*}", "apiVersion", "v1", "kind", resource->kind,
                     "metadata", "generateName", prefix, "-", "labels",
                     json_object_get(metadata, "labels"), "annotations",
                     json_object_get(metadata, "annotations"), "spec",
                     json_deep_copy(json_object_get(template, "spec")));
}

void probe_body_add_claims(json_t *pod, const json_t *claim_templates)
{
    json_t *spec = json_object_get(pod, "spec");
    json_t *volumes = json_array();
    json_t *names = json_object();
    size_t index;
    json_t *each;
    json_array_foreach (claim_templates, index, each) {
        const char *name = json_text(json_object_get(each, "metadata"), "name");
        json_object_set_new(names, name, json_true());
        json_array_append_new(volumes, json_pack("{ss s{ss}}", "name", name,
                                                 "persistentVolumeClaim", "claimName", name));
    }
    json_array_foreach (json_object_get(spec, "volumes"), index, each) {
        if (!json_object_get(names, json_text(each, "name"))) {
            json_array_append(volumes, each);
        }
    }
    json_object_set_new(spec, "volumes", volumes);
    json_decref(names);
}

/* Of an existing pod, only the containers' resources can change. */
static json_t *resize_patch(json_t *pod)
{
    static const char *const LISTS[] = {"containers", "initContainers"};
    json_t *spec = json_object();
    for (size_t list = 0; list < COUNT_OF(LISTS); list++) {
        json_t *containers = json_array();
        size_t index;
        json_t *each;
        json_array_foreach (json_inside(pod, "spec", LISTS[list]), index, each) {
            json_array_append_new(containers,
                                  json_pack("{ss sO*}", "name", json_text(each, "name"),
                                            "resources", json_object_get(each, "resources")));
        }
        json_object_set_new(spec, LISTS[list], containers);
    }
    json_decref(pod);
    return json_pack("{so}", "spec", spec);
}

/* A merge patch keeps what it leaves out, where applying the manifest restores the default. */
static void reset_node_port_choice(json_t *manifest)
{
    json_t *spec = json_object_get(manifest, "spec");
    if (text_equal(json_text(spec, "type"), "LoadBalancer") &&
        !json_object_get(spec, "allocateLoadBalancerNodePorts")) {
        json_object_set_new(spec, "allocateLoadBalancerNodePorts", json_null());
    }
}

struct probe *probes_need(struct probes *probes, const char *name, const struct resource *resource,
                          const char *namespace, const char *existing, json_t *body)
{
    struct arena *arena = &probes->arena;
    struct probe *probe = map_get(&probes->by_name, name);
    bool pod = resource_is(resource, PODS);
    if (probe || !body ||
        !(pod || resource_is(resource, CLAIMS) || resource_is(resource, SERVICES))) {
        json_decref(body);
        return probe;
    }
    json_object_del(json_object_get(body, "metadata"), "resourceVersion");
    json_object_del(json_object_get(body, "metadata"), "uid");
    probe = ARENA_NEW(arena, struct probe);
    probe->resource = resource;
    probe->path = resource_path(arena, resource, namespace);
    if (existing) {
        reset_node_port_choice(body);
        body = pod ? resize_patch(body) : body;
        probe->patch_type =
            pod ? "application/strategic-merge-patch+json" : "application/merge-patch+json";
        probe->path = arena_printf(arena, "%s/%s%s", probe->path, text_url_part(arena, existing),
                                   pod ? "/resize" : "");
    }
    /* With 15 digits, an unquoted 0.1 goes out as it was written. */
    char *text = json_dumps(body, JSON_COMPACT | JSON_REAL_PRECISION(15));
    probe->body = arena_strdup(arena, text_or(text, "{}"));
    free(text);
    json_decref(body);
    map_put(arena, &probes->by_name, arena_strdup(arena, name), probe);
    return probe;
}
