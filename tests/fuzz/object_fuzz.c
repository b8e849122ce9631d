/* JSON to the API's structs. Whatever is accepted must be safe to evaluate, and must come back the
 * same from the JSON that a snapshot would hold. */
#include "base/text.h"
#include "fuzz.h"
#include "quota/usage.h"

static void check_object(struct arena *arena, struct cluster *cluster, const struct object *object)
{
    usage_of(&(struct evaluation){arena, cluster, &cluster->rules}, object);

    struct object stored = object_clone(arena, object);
    object_prune(&stored);
    json_t *written = object_to_json(&stored);
    struct object again;
    struct error error;
    REQUIRE(object_from_json(arena, object->resource, true, written, &again, &error));
    json_t *rewritten = object_to_json(&again);
    REQUIRE(json_equal(written, rewritten));
    json_decref(written);
    json_decref(rewritten);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_t *json = json_loadb((const char *)data, size, JSON_ALLOW_NUL, NULL);
    const char *api_version = json_text(json, "apiVersion");
    const char *kind = json_text(json, "kind");
    struct arena arena = {0};
    struct cluster cluster = {0};
    REQUIRE(rules_for_version(RULES_ASSUMED_VERSION, 0, &cluster.rules));
    if (*api_version && *kind) {
        const struct resource *resource = catalog_need_kind(&cluster.catalog, api_version, kind);
        if (resource_is(resource, DEFINITIONS)) {
            catalog_add_definition(&cluster.catalog, json);
        }
        struct object object;
        struct error error;
        if (object_from_json(&arena, resource, true, json, &object, &error)) {
            check_object(&arena, &cluster, &object);
        }
    }
    catalog_free(&cluster.catalog);
    arena_free(&arena);
    json_decref(json);
    return 0;
}
