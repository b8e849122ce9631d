#include "analysis/inert.h"

#include "base/text.h"

static bool is_countable(const struct cluster *cluster, const struct resource *resource)
{
    return !(resource->flags &
             (RESOURCE_CLUSTER_WIDE | RESOURCE_UNLISTABLE | RESOURCE_UNCREATABLE)) &&
           !key_resource_is_ignored(resource->name, &cluster->rules);
}

/* How far what was typed after "count/" is from naming the resource. */
static size_t distance_to(struct arena *arena, const char *typed, const struct resource *resource)
{
    const char *word = resource_plural(arena, typed);
    const char *typed_group = resource_group(typed);
    const char *group = resource_group(resource->name);
    size_t by_name = text_distance(word, resource_plural(arena, resource->name));
    if (!text_distance(word, resource->kind) ||
        !text_distance(word, text_or(resource->short_name, "/"))) {
        by_name = 0;
    }
    if (by_name > (strlen(word) > 4 ? 2 : 1)) {
        return SIZE_MAX;
    }
    size_t by_group = text_distance(typed_group, group);
    /* A group that is left out, has a version before it, or is another built-in one. */
    bool excusable = text_equal(resource_group(typed_group), group) ||
                     text_after(group, typed_group) || resource_group_is_builtin(typed_group);
    if (by_group > 2 && !excusable && by_name) {
        return SIZE_MAX;
    }
    return by_name + (by_group <= 2 ? by_group : excusable ? 3 : 6);
}

static const char *suggest_count(struct audit *audit, const char *typed)
{
    struct arena scratch = {0};
    struct resources all = catalog_all(&scratch, &audit->cluster->catalog);
    const struct resource *best = NULL;
    size_t least = SIZE_MAX;
    LIST_EACH (resource, all) {
        size_t distance = distance_to(&scratch, typed, *resource);
        if (distance < least && is_countable(audit->cluster, *resource) &&
            !resource_is(*resource, typed)) {
            best = *resource;
            least = distance;
        }
        if (distance == 0 && !is_countable(audit->cluster, *resource)) {
            best = NULL;
            break;
        }
    }
    arena_free(&scratch);
    return best ? arena_printf(&audit->arena, "count/%s", best->name) : NULL;
}

static const char *suggest(struct audit *audit, const char *key)
{
    struct arena *arena = &audit->arena;
    const struct rules *rules = &audit->cluster->rules;
    const char *counted = text_after(key, "count/");
    const char *class_end = strstr(key, ".storageclass");
    if (counted) {
        struct key bare = key_classify(counted, rules);
        return bare.resource && !bare.counts_objects && !text_equal(counted, PODS)
                   ? counted
                   : suggest_count(audit, counted);
    }
    if (class_end) {
        bool size = strstr(text_or(strrchr(key, '/'), key), "storage") != NULL;
        return arena_printf(arena, "%.*s" KEY_STORAGE_CLASS "%s", (int)(class_end - key), key,
                            size ? "requests.storage" : "persistentvolumeclaims");
    }
    const char *name = key;
    static const char *const PREFIXES[] = {"limits.", "limit.", "request.", "requests/", "limits/"};
    for (size_t index = 0; index < COUNT_OF(PREFIXES); index++) {
        name = text_or(text_after(key, PREFIXES[index]), name);
    }
    const char *requested =
        arena_printf(arena, "%s.%s", text_after(key, "limits/") ? "limits" : "requests", name);
    return !text_after(key, "requests.") && !text_equal(key, "example.com/recount") &&
                   key_classify(requested, rules).resource
               ? requested
               : NULL;
}

static const char *why_uncountable(struct audit *audit, const struct audit_row *row)
{
    const struct rules *rules = &audit->cluster->rules;
    const struct resource *resource = row->resource;
    if (!resource_is_namespaced(resource)) {
        return "belong to no namespace";
    }
    if (key_resource_is_ignored(resource->name, rules)) {
        return "are exempt from quota";
    }
    if (resource->flags & RESOURCE_UNCREATABLE) {
        return "cannot be created";
    }
    if (!rules_have(rules, RULE_CUSTOM_RESOURCES) && !row->stored.present &&
        !resource_group_is_builtin(resource_group(resource->name))) {
        return "are custom resources, which quota counts only from Kubernetes 1.15";
    }
    return NULL;
}

static struct cause find_cause(struct audit *audit, const struct audit_quota *quota,
                               struct audit_row *row)
{
    struct arena *arena = &audit->arena;
    const char *name = row->meaning.resource;
    const char *why = row->resource ? why_uncountable(audit, row) : NULL;
    if (!name) {
        return (struct cause){"UnknownKey", "no kind of object is charged to this key",
                              .suggestion = suggest(audit, row->key)};
    }
    if (row->gap && row->gap->kind == GAP_NOT_FOUND && !row->stored.present) {
        return (struct cause){
            "UnknownKey", arena_printf(arena, "the server has no resource \"%s\"", name),
            .suggestion = row->meaning.counts_objects ? suggest(audit, row->key) : NULL};
    }
    if (why) {
        return (struct cause){"NotCountable", arena_printf(arena, "%s %s", name, why),
                              .effect = NULL};
    }
    const struct scope *excluding = scopes_excluding(&quota->scopes, scope_subject_of(name));
    bool satisfiable = scopes_are_satisfiable(&quota->scopes);
    if (scopes_find_unknown(&quota->scopes) || (satisfiable && !excluding)) {
        return (struct cause){0};
    }
    row->actual = quantity_whole(0);
    if (!satisfiable) {
        return (struct cause){"ScopesContradict", "no object can satisfy all of the quota's scopes",
                              .remedy = "Drop one of the scopes, or split the quota in two."};
    }
    return (struct cause){
        "ScopeExcludes",
        arena_printf(arena, "scope %s never matches %s", excluding->requirement->scope_name, name),
        .remedy = "Move the key to a quota without that scope."};
}

bool inert_mark(struct audit *audit, const struct audit_quota *quota, struct audit_row *row)
{
    struct arena *arena = &audit->arena;
    struct cause cause = find_cause(audit, quota, row);
    if (!cause.code) {
        return false;
    }
    cause.message = arena_printf(
        arena, "%s limits nothing: %s.%s", row->key, cause.message,
        cause.suggestion ? arena_printf(arena, " Did you mean %s?", cause.suggestion) : "");
    row->state = ROW_INERT;
    row->cause = ARENA_CLONE(arena, &cause);
    return true;
}
