/* The minimums, maximums and ratios of LimitRanges. */
#include "base/text.h"
#include "quota/admission.h"

/* One container, pod or claim, held against one item of a LimitRange. */
struct check {
    struct arena *arena;
    const LimitRangeItem *item;
    struct amounts requests, limits;
    struct strings *errors;
};

/* `sign` is -1 for a minimum and 1 for a maximum. The `required` side must be given. */
static void check_bound(const struct check *check, const struct amount *bound, int sign,
                        enum side required)
{
    struct arena *arena = check->arena;
    const char *rule =
        arena_printf(arena, "%s %s usage per %s is %s", sign < 0 ? "minimum" : "maximum",
                     bound->name, check->item->type, quantity_text(arena, bound->quantity));
    const enum side sides[] = {required, required == LIMITS ? REQUESTS : LIMITS};
    for (size_t index = 0; index < COUNT_OF(sides); index++) {
        const char *word = sides[index] == LIMITS ? "limit" : "request";
        struct quantity value =
            amounts_find(sides[index] == LIMITS ? &check->limits : &check->requests, bound->name);
        if (!value.present && sides[index] == required) {
            strings_add_once(arena, check->errors,
                             arena_printf(arena, "%s.  No %s is specified", rule, word));
            return;
        }
        if (value.present && value.value * sign > bound->quantity.value * sign) {
            strings_add_once(
                arena, check->errors,
                arena_printf(arena, "%s, but %s is %s", rule, word, quantity_text(arena, value)));
            return;
        }
    }
}

static void check_ratio(const struct check *check, const struct amount *most)
{
    struct arena *arena = check->arena;
    millis request = amounts_find(&check->requests, most->name).value;
    millis limit = amounts_find(&check->limits, most->name).value;
    const char *problem = "no request is specified or request is 0";
    if (request && !limit) {
        problem = "no limit is specified or limit is 0";
    } else if (request) {
        /* The server works in doubles here, and its rounding decides the borderline cases. */
        double ratio = (double)limit / (double)request;
        if (ratio * 1000 <= (double)most->quantity.value) {
            return;
        }
        problem = arena_printf(arena, "provided ratio is %f", ratio);
    }
    strings_add_once(arena, check->errors,
                     arena_printf(arena, "%s max limit to request ratio per %s is %s, but %s",
                                  most->name, check->item->type,
                                  quantity_text(arena, most->quantity), problem));
}

static void check_item(const struct check *check)
{
    bool claim = text_equal(check->item->type, "PersistentVolumeClaim");
    struct amounts minimums = amounts_parse(check->arena, FIELD(check->item, min));
    struct amounts maximums = amounts_parse(check->arena, FIELD(check->item, max));
    struct amounts ratios =
        amounts_parse(check->arena, FIELD(check->item, max_limit_request_ratio));
    LIST_EACH (bound, minimums) {
        check_bound(check, bound, -1, REQUESTS);
    }
    LIST_EACH (bound, maximums) {
        check_bound(check, bound, 1, claim ? REQUESTS : LIMITS);
    }
    LIST_EACH (ratio, ratios) {
        if (!claim) {
            check_ratio(check, ratio);
        }
    }
}

/* Older servers have a total only for what every app container states, and add up whole bytes. */
static struct amounts unanimous_total(struct arena *arena, const PodSpec *spec, enum side side)
{
    struct amounts total = {0};
    for (size_t index = 0; index < spec->n_containers; index++) {
        struct amounts own = resources_side(arena, spec->containers[index]->resources, side);
        struct amounts shared = {0};
        LIST_EACH (each, own) {
            struct quantity before = amounts_find(&total, each->name);
            struct quantity sum = quantity_add(before, each->quantity);
            sum = text_equal(each->name, "cpu") ? sum : quantity_round_up_whole(sum);
            if (before.present || index == 0) {
                LIST_PUSH(arena, shared, {each->name, {.value = sum.value, .present = true}});
            }
        }
        total = shared;
    }
    FIELD_EACH (container, spec, init_containers) {
        struct amounts own = resources_side(arena, (*container)->resources, side);
        amounts_raise_to(arena, &total, &own);
    }
    return total;
}

static struct amounts total_to_check(struct arena *arena, const Pod *pod, enum side side,
                                     const struct rules *rules)
{
    if (!rules_have(rules, RULE_LIMIT_RANGE_PARTIAL_TOTALS)) {
        return unanimous_total(arena, pod->spec, side);
    }
    Pod written = *pod; /* A resize is judged by the spec alone. */
    written.status = message_new(arena, &pod_status__descriptor);
    return pod_total(arena, &written, side, rules);
}

static void check_object(const struct admission *admission, struct check check)
{
    struct arena *arena = check.arena;
    const struct object *object = admission->object;
    const struct rules *rules = admission->evaluation.rules;
    const char *type = check.item->type;
    if (resource_is(object->resource, CLAIMS)) {
        check.requests = resources_side(arena, object->claim->spec->resources, REQUESTS);
        if (text_equal(type, "PersistentVolumeClaim")) {
            check_item(&check);
        }
    } else if (text_equal(type, "Container")) {
        struct pod_containers containers = pod_containers(arena, object->pod, rules);
        LIST_EACH (each, containers) {
            check.requests = resources_side(arena, each->container->resources, REQUESTS);
            check.limits = resources_side(arena, each->container->resources, LIMITS);
            check_item(&check);
        }
    } else if (text_equal(type, "Pod")) {
        check.requests = total_to_check(arena, object->pod, REQUESTS, rules);
        check.limits = total_to_check(arena, object->pod, LIMITS, rules);
        check_item(&check);
    }
}

void admission_check_limit_ranges(struct admission *admission)
{
    struct arena *arena = admission->evaluation.arena;
    LIST_EACH (range, admission->limit_ranges) {
        struct strings errors = {0};
        FIELD_EACH (item, range->limit_range->spec, limits) {
            check_object(admission,
                         (struct check){.arena = arena, .item = *item, .errors = &errors});
        }
        if (errors.count) {
            LIST_PUSH(arena, admission->refusals,
                      {.reason = REFUSAL_LIMIT_RANGE,
                       .limit_range = range->metadata->name,
                       .message = refusal_aggregate(arena, &errors)});
        }
    }
}

#define INHERIT(arena, item, heir, from)                                                           \
    FIELD_EACH (each, item, from) {                                                                \
        if (!amounts_get(FIELD(item, heir), (*each)->key)) {                                       \
            FIELD_APPEND(arena, item, heir, *each);                                                \
        }                                                                                          \
    }

void limit_range_complete(struct arena *arena, LimitRange *range)
{
    FIELD_EACH (item, range->spec, limits) {
        if (text_equal((*item)->type, "Container")) {
            INHERIT(arena, *item, default_, max)
            INHERIT(arena, *item, default_request, default_)
            INHERIT(arena, *item, default_request, min)
        }
    }
}
