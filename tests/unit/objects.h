/* Objects for tests, written as JSON with single quotes. */
#pragma once

#include "base/text.h"
#include "quota/cluster.h"
#include "unit.h"

/* The caller owns the result. */
static inline json_t *json_of(struct arena *arena, const char *text)
{
    char *quoted = arena_strdup(arena, text);
    for (char *quote = quoted; (quote = strchr(quote, '\''));) {
        *quote = '"';
    }
    json_error_t error;
    json_t *json = json_loads(quoted, 0, &error);
    if (!json) {
        fail_msg("%s in %s", error.text, text);
    }
    return json;
}

static inline struct object object_written(struct arena *arena, const char *resource,
                                           const char *text)
{
    json_t *json = json_of(arena, text);
    struct object object = {0};
    struct error error;
    if (!object_from_json(arena, resource_builtin(resource), true, json, &object, &error)) {
        fail_msg("%s", error.message);
    }
    json_decref(json);
    return object;
}

/* Adds the object, and records that its resource was listed. */
static inline void cluster_add(struct cluster *cluster, const char *resource, const char *text)
{
    struct arena scratch = {0};
    struct object object = object_written(&scratch, resource, text);
    store_put(&cluster->store, &object);
    store_cover(&cluster->store, resource, NULL, NULL);
    arena_free(&scratch);
}

static inline struct cluster cluster_of_version(const char *version)
{
    struct cluster cluster = {.version = version};
    assert_true(rules_for_version(version, 0, &cluster.rules));
    return cluster;
}
