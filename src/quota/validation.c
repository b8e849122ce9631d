/* The API server's validation of a pod's resources, which defaults can make a pod fail. */
#include "base/text.h"
#include "quota/admission.h"
#include "quota/key.h"

struct findings {
    struct admission *admission;
    struct strings errors;
    const char *limit_range; /* that supplied a value in conflict */
};

static void invalid(struct findings *findings, const char *path, struct quantity value,
                    const char *why)
{
    struct arena *arena = findings->admission->evaluation.arena;
    strings_add_once(arena, &findings->errors,
                     arena_printf(arena, "%s: Invalid value: \"%s\": %s", path,
                                  quantity_text(arena, value), why));
}

static void blame_limit_range(struct findings *findings, const char *container,
                              const char *resource)
{
    LIST_EACH (filled, findings->admission->filled) {
        if (filled->limit_range && text_equal(filled->container, container) &&
            text_equal(filled->resource, resource)) {
            findings->limit_range = filled->limit_range;
        }
    }
}

static void check_resources(struct findings *findings, const Resources *resources,
                            const char *owner_path, const char *container)
{
    struct arena *arena = findings->admission->evaluation.arena;
    bool names_limit = rules_have(findings->admission->evaluation.rules, RULE_LIMIT_IN_MESSAGE);
    struct amounts limits = resources_side(arena, resources, LIMITS);
    struct amounts requests = resources_side(arena, resources, REQUESTS);
    const char *path = arena_printf(arena, "%s.resources", owner_path);
    for (enum side side = LIMITS + 1; side-- > REQUESTS;) {
        LIST_EACH (each, *(side == LIMITS ? &limits : &requests)) {
            if (each->quantity.value < 0) {
                invalid(findings,
                        arena_printf(arena, "%s.%s[%s]", path,
                                     side == LIMITS ? "limits" : "requests", each->name),
                        each->quantity, "must be greater than or equal to 0");
            }
        }
    }
    LIST_EACH (request, requests) {
        struct quantity limit = amounts_find(&limits, request->name);
        bool fixed =
            resource_name_is_extended(request->name) || resource_name_is_hugepages(request->name);
        if (fixed && !limit.present) {
            strings_add_once(arena, &findings->errors,
                             arena_printf(arena,
                                          "%s.limits: Required value: Limit must be set for non "
                                          "overcommitable resources",
                                          path));
        } else if (limit.present && (fixed ? request->quantity.value != limit.value
                                           : request->quantity.value > limit.value)) {
            invalid(findings, arena_printf(arena, "%s.requests", path), request->quantity,
                    arena_printf(arena, "must be %sequal to %s limit%s%s",
                                 fixed ? "" : "less than or ", request->name,
                                 names_limit ? " of " : "",
                                 names_limit ? quantity_text(arena, limit) : ""));
            blame_limit_range(findings, container, request->name);
        }
    }
}

static void check_pod_level(struct findings *findings, const Pod *pod)
{
    struct arena *arena = findings->admission->evaluation.arena;
    const struct rules *rules = findings->admission->evaluation.rules;
    struct amounts requests = pod_level_amounts(arena, pod, REQUESTS, rules);
    struct amounts limits = pod_level_amounts(arena, pod, LIMITS, rules);
    struct amounts total = pod_container_total(arena, pod, REQUESTS, rules);
    check_resources(findings, pod->spec->resources, "spec", NULL);
    LIST_EACH (request, requests) {
        struct quantity needed = amounts_find(&total, request->name);
        if (needed.value > request->quantity.value) {
            invalid(findings, arena_printf(arena, "spec.resources.requests[%s]", request->name),
                    request->quantity,
                    arena_printf(arena,
                                 "must be greater than or equal to aggregate container requests "
                                 "of %s",
                                 quantity_text(arena, needed)));
        }
    }
    for (size_t index = 0; index < pod->spec->n_containers; index++) {
        struct amounts own = resources_side(arena, pod->spec->containers[index]->resources, LIMITS);
        LIST_EACH (limit, own) {
            struct quantity ceiling = amounts_find(&limits, limit->name);
            if (ceiling.present && limit->quantity.value > ceiling.value) {
                invalid(findings,
                        arena_printf(arena, "spec.resources.containers[%zu][%s].limits", index,
                                     limit->name),
                        limit->quantity,
                        arena_printf(arena, "must be less than or equal to pod limits of %s",
                                     quantity_text(arena, ceiling)));
            }
        }
    }
}

void admission_validate(struct admission *admission)
{
    struct arena *arena = admission->evaluation.arena;
    const struct object *object = admission->object;
    struct findings findings = {.admission = admission};
    if (resource_is(object->resource, PODS)) {
        struct pod_containers containers =
            pod_containers(arena, object->pod, admission->evaluation.rules);
        LIST_EACH (each, containers) {
            check_resources(&findings, each->container->resources, pod_container_path(arena, each),
                            each->container->name);
        }
        check_pod_level(&findings, object->pod);
    }
    if (findings.errors.count) {
        LIST_PUSH(
            arena, admission->refusals,
            {.reason = findings.limit_range ? REFUSAL_LIMIT_RANGE : REFUSAL_OTHER,
             .limit_range = findings.limit_range,
             .message = arena_printf(arena, "Pod \"%s\" is invalid: %s", object->metadata->name,
                                     refusal_aggregate(arena, &findings.errors))});
    }
    admission_check_limit_ranges(admission);
}
