#include "explain/origin.h"

#include "base/text.h"
#include "quota/key.h"
#include "quota/readable.h"

struct question {
    struct arena *arena;
    const struct admission *admission;
    const char *key, *resource;
    enum side side;
};

static const char *term(const struct question *question, const char *role, const char *name,
                        struct quantity value)
{
    return arena_printf(question->arena, "%s\"%s\" %s", role, name,
                        readable(question->arena, question->key, value));
}

static const char *container_sum(const struct question *question, const Pod *pod)
{
    struct arena *arena = question->arena;
    const struct rules *rules = question->admission->evaluation.rules;
    struct strings running = {0};
    struct strings sidecars = {0};
    struct quantity before = {0};
    struct quantity largest = {0};
    const char *starting = NULL;
    struct pod_containers containers = pod_containers(arena, pod, rules);
    LIST_EACH (each, containers) {
        struct amounts amounts = pod_container_amounts(arena, pod, each, question->side, rules);
        struct quantity value = amounts_find(&amounts, question->resource);
        static const char *const ROLES[] = {"", "sidecar ", "init "};
        const char *text =
            value.value ? term(question, ROLES[each->role], each->container->name, value) : NULL;
        if (text && each->role != CONTAINER_INIT) {
            LIST_PUSH(arena, running, text);
        }
        if (text && each->role == CONTAINER_SIDECAR) {
            LIST_PUSH(arena, sidecars, text);
            before = quantity_add(before, value);
        }
        if (text && each->role == CONTAINER_INIT &&
            quantity_add(before, value).value > largest.value) {
            largest = quantity_add(before, value);
            starting = arena_printf(arena, "%s%s%s", text, sidecars.count ? " + " : "",
                                    strings_join(arena, &sidecars, " + "));
        }
    }
    const char *sum = strings_join(arena, &running, " + ");
    return starting && *sum ? arena_printf(arena, "the larger of %s and %s", sum, starting)
                            : text_or(starting, text_or(sum, "nothing"));
}

static void explain_pod(const struct question *question, struct strings *lines)
{
    struct arena *arena = question->arena;
    const struct admission *admission = question->admission;
    const Pod *pod = admission->object->pod;
    const char *word = question->side == LIMITS ? "limit" : "request";
    struct amounts own = pod_level_amounts(arena, pod, question->side, admission->evaluation.rules);
    bool pod_level = amounts_find(&own, question->resource).present;
    struct quantity overhead =
        quantity_of(amounts_get(FIELD(pod->spec, overhead), question->resource));
    LIST_PUSH(arena, *lines,
              arena_printf(arena, "%s%s",
                           pod_level ? arena_printf(arena, "the pod-level %s", word)
                                     : container_sum(question, pod),
                           overhead.value
                               ? arena_printf(arena, ", plus %s overhead of RuntimeClass \"%s\"",
                                              readable(arena, question->key, overhead),
                                              pod->spec->runtime_class_name)
                               : ""));
    LIST_EACH (filled, admission->filled) {
        if (filled->side != question->side || !text_equal(filled->resource, question->resource) ||
            pod_level != !filled->container) {
            continue;
        }
        LIST_PUSH(
            arena, *lines,
            !filled->container
                ? arena_printf(arena, "the pod sets no %s; it follows from its other values", word)
            : filled->limit_range
                ? arena_printf(arena, "\"%s\" sets no %s; LimitRange \"%s\" supplies it",
                               filled->container, word, filled->limit_range)
                : arena_printf(arena, "\"%s\" sets no request, so its limit stands in",
                               filled->container));
    }
}

struct strings origin_of_charge(const struct admission *admission, const char *key)
{
    struct arena *arena = admission->evaluation.arena;
    const struct object *object = admission->object;
    struct strings lines = {0};
    bool is_limit;
    const char *resource = key_measured_resource(key, &is_limit);
    if (!object->whole) {
        return lines;
    }
    if (resource && resource_is(object->resource, PODS)) {
        explain_pod(
            &(struct question){arena, admission, key, resource, is_limit ? LIMITS : REQUESTS},
            &lines);
    } else if (resource && resource_is(object->resource, CLAIMS)) {
        LIST_PUSH(arena, lines, "the claim's size");
    } else if (text_equal(key, "services.nodeports")) {
        LIST_PUSH(arena, lines,
                  arena_printf(arena, "one node port for each port of a %s Service",
                               object->service->spec->type));
    }
    return lines;
}
