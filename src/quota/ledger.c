#include "quota/ledger.h"

#include "base/text.h"
#include "quota/pod.h"

static bool serves(const struct ledger *ledger, const struct ledger_entry *entry,
                   const struct usage *usage)
{
    return key_is_served_by(entry->meaning, usage->resource->name, ledger->rules);
}

/* Whether the quota matches the object and has a key that its kind serves. */
static bool quota_applies(const struct ledger *ledger, const struct ledger_quota *quota,
                          const struct usage *usage)
{
    LIST_EACH (entry, quota->entries) {
        if (serves(ledger, entry, usage)) {
            return scopes_match(&quota->scopes, &usage->traits, ledger->rules) &&
                   !key_resource_is_ignored(usage->resource->name, ledger->rules);
        }
    }
    return false;
}

/* What the request adds to an entry of a quota that applies; absent if it is not checked there. */
static struct quantity delta(const struct ledger *ledger, const struct ledger_quota *quota,
                             const struct ledger_entry *entry, const struct request *request)
{
    if (!serves(ledger, entry, &request->usage)) {
        return (struct quantity){0};
    }
    bool counts = entry->meaning.counts_objects;
    struct quantity charge = usage_charge(&request->usage, entry->key, counts);
    if (charge.present && request->old &&
        scopes_match(&quota->scopes, &request->old->traits, ledger->rules)) {
        struct quantity before = usage_charge(request->old, entry->key, counts);
        charge = before.present ? quantity_subtract(charge, before) : charge;
    }
    if (charge.value > 0 || !charge.present) {
        return charge;
    }
    bool keeps_zero =
        !rules_have(ledger->rules, RULE_ZERO_CHARGES_DROPPED) &&
        !(request->old && amounts_equal(&request->old->amounts, &request->usage.amounts));
    return keeps_zero ? quantity_whole(0) : (struct quantity){0};
}

/* What status.used would hold by now, had it started from `start`. */
static struct quantity used_from(struct quantity start, const struct ledger_entry *entry,
                                 const struct request *request)
{
    if (start.present && entry->charged.value) {
        start = quantity_add(start, entry->charged);
    }
    struct quantity freed = request->patient || entry->freed.value < entry->charged_patiently.value
                                ? entry->freed
                                : entry->charged_patiently;
    if (start.present && freed.value) {
        start = quantity_subtract(start, freed);
    }
    return start.value < 0 ? quantity_whole(0) : start;
}

static bool exceeds(struct quantity used, struct quantity requested, struct quantity hard)
{
    return quantity_add(used, requested).value > hard.value;
}

static struct shortfall measure(const struct ledger *ledger, const struct ledger_quota *quota,
                                const struct ledger_entry *entry, const struct request *request)
{
    return (struct shortfall){entry->key, delta(ledger, quota, entry, request),
                              used_from(entry->stored, entry, request), entry->hard,
                              used_from(entry->actual, entry, request)};
}

static bool is_short(const struct shortfall *key)
{
    return key->requested.present && key->used.present &&
           exceeds(key->used, key->requested, key->hard);
}

/* Whether the quota would admit the request if its stored usage were the recount. */
static bool fits_actual_usage(const struct ledger *ledger, const struct ledger_quota *quota,
                              const struct request *request)
{
    LIST_EACH (entry, quota->entries) {
        struct shortfall key = measure(ledger, quota, entry, request);
        struct quantity used = key.actual.present ? key.actual : key.used;
        if (key.requested.present && (!used.present || exceeds(used, key.requested, key.hard))) {
            return false;
        }
    }
    return true;
}

static bool check_scopes(struct arena *arena, const struct ledger *ledger,
                         const struct ledger_quota *quota, const struct request *request,
                         struct refusal *refusal)
{
    (void)ledger;
    const struct scope *scope = scopes_find_invalid(&quota->scopes);
    if (!scope || scope_subject(scope) != request->usage.traits.subject) {
        return true;
    }
    const ScopeRequirement *requirement = scope->requirement;
    struct strings values = {(const char **)requirement->values, requirement->n_values, 0};
    size_t position = 0;
    while (requirement->values[position] != scope->invalid_value) {
        position++;
    }
    refusal->reason = REFUSAL_OTHER;
    refusal->message = arena_printf(
        arena,
        "error matching scopes of quota %s, err: error on matching scope {%s %s [%s]}: failed to "
        "parse and convert selector: values[%zu][%s]: Invalid value: \"%s\": %s",
        quota->name, requirement->scope_name, requirement->operator_,
        strings_join(arena, &values, " "), position, requirement->scope_name, scope->invalid_value,
        strlen(scope->invalid_value) > 63
            ? "must be no more than 63 characters"
            : "a valid label must be an empty string or consist of alphanumeric characters, '-', "
              "'_' or '.', and must start and end with an alphanumeric character (e.g. 'MyValue',  "
              "or 'my_value',  or '12345', regex used for validation is "
              "'(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])?')");
    return false;
}

/* The containers that do not state the value which a key limits, if it is one that they must. */
static struct strings containers_lacking(struct arena *arena, const struct ledger *ledger,
                                         const Pod *pod, const char *key, struct strings *fields)
{
    struct strings names = {0};
    bool is_limit;
    const char *name = key_measured_resource(key, &is_limit);
    if (!text_equal(name, "cpu") && !text_equal(name, "memory")) {
        return names;
    }
    struct pod_containers containers = pod_containers(arena, pod, ledger->rules);
    LIST_EACH (each, containers) {
        const Resources *stated = each->container->resources;
        if (!stated || !(is_limit ? amounts_get(FIELD(stated, limits), name)
                                  : amounts_get(FIELD(stated, requests), name))) {
            strings_add_once(arena, &names, each->container->name);
            strings_add_once(arena, fields,
                             arena_printf(arena, "%s.resources.%s.%s",
                                          pod_container_path(arena, each),
                                          is_limit ? "limits" : "requests", name));
        }
    }
    strings_sort(&names);
    return names;
}

static bool check_specified(struct arena *arena, const struct ledger *ledger,
                            const struct ledger_quota *quota, const struct request *request,
                            struct refusal *refusal)
{
    const Pod *pod = request->pod;
    if (!pod || pod_level_amounts(arena, pod, REQUESTS, ledger->rules).count ||
        pod_level_amounts(arena, pod, LIMITS, ledger->rules).count) {
        return true;
    }
    bool with_names = rules_have(ledger->rules, RULE_MUST_SPECIFY_NAMES);
    struct strings parts = {0};
    LIST_EACH (entry, quota->entries) {
        struct strings names =
            containers_lacking(arena, ledger, pod, entry->key, &refusal->missing_fields);
        if (names.count) {
            LIST_PUSH(arena, refusal->shortfalls, {.key = entry->key});
            LIST_PUSH(arena, parts,
                      with_names ? arena_printf(arena, "%s for: %s", entry->key,
                                                strings_join(arena, &names, ","))
                                 : entry->key);
        }
    }
    if (parts.count) {
        refusal->reason = REFUSAL_MUST_SPECIFY;
        refusal->message = arena_printf(arena, "failed quota: %s: must specify %s", quota->name,
                                        strings_join(arena, &parts, with_names ? "; " : ","));
    }
    return !parts.count;
}

static bool check_status(struct arena *arena, const struct ledger *ledger,
                         const struct ledger_quota *quota, const struct request *request,
                         struct refusal *refusal)
{
    struct strings served = {0};
    LIST_EACH (entry, quota->entries) {
        if (serves(ledger, entry, &request->usage)) {
            LIST_PUSH(arena, served, entry->key);
            if (!entry->stored.present) {
                LIST_PUSH(arena, refusal->shortfalls, measure(ledger, quota, entry, request));
            }
        }
    }
    if (refusal->shortfalls.count) {
        refusal->reason = REFUSAL_STATUS_UNKNOWN;
        refusal->drift_only = fits_actual_usage(ledger, quota, request);
        refusal->message = arena_printf(arena, "status unknown for quota: %s, resources: %s",
                                        quota->name, strings_join(arena, &served, ","));
    }
    return !refusal->shortfalls.count;
}

static bool check_room(struct arena *arena, const struct ledger *ledger,
                       const struct ledger_quota *quota, const struct request *request,
                       struct refusal *refusal)
{
    struct strings parts[3] = {0};
    LIST_EACH (entry, quota->entries) {
        struct shortfall key = measure(ledger, quota, entry, request);
        if (!is_short(&key)) {
            continue;
        }
        LIST_PUSH(arena, refusal->shortfalls, key);
        const struct quantity values[] = {key.requested, key.used, key.hard};
        for (size_t index = 0; index < COUNT_OF(values); index++) {
            LIST_PUSH(arena, parts[index],
                      arena_printf(arena, "%s=%s", key.key, quantity_text(arena, values[index])));
        }
    }
    if (refusal->shortfalls.count) {
        refusal->reason = REFUSAL_EXCEEDED;
        refusal->drift_only = fits_actual_usage(ledger, quota, request);
        refusal->message =
            arena_printf(arena, "exceeded quota: %s, requested: %s, used: %s, limited: %s",
                         quota->name, strings_join(arena, &parts[0], ","),
                         strings_join(arena, &parts[1], ","), strings_join(arena, &parts[2], ","));
    }
    return !refusal->shortfalls.count;
}

bool ledger_check(struct arena *arena, const struct ledger *ledger, const struct request *request,
                  struct refusals *refusals)
{
    static __typeof__(check_room) *const CHECKS[] = {check_scopes, check_specified, check_status,
                                                     check_room};
    struct arena scratch = {0};
    bool admitted = true;
    for (size_t index = 0; index < COUNT_OF(CHECKS); index++) {
        LIST_EACH (quota, ledger->quotas) {
            struct refusal refusal = {.quota = quota->name};
            bool applies =
                CHECKS[index] == check_scopes || quota_applies(ledger, quota, &request->usage);
            if (applies &&
                !CHECKS[index](refusals ? arena : &scratch, ledger, quota, request, &refusal)) {
                admitted = false;
                if (refusals) {
                    LIST_PUSH(arena, *refusals, refusal);
                }
            }
        }
    }
    arena_free(&scratch);
    return admitted;
}

enum booking {
    BOOK_CHARGE,
    BOOK_RELEASE,
    BOOK_ROOM,
};

static void charge_entry(const struct ledger *ledger, const struct ledger_quota *quota,
                         struct ledger_entry *entry, const struct request *request,
                         struct quantity charge)
{
    entry->charged = quantity_add(entry->charged, charge);
    if (request->patient) {
        entry->charged_patiently = quantity_add(entry->charged_patiently, charge);
    }
    /* A Service that gives up ports is refunded by the next recount. */
    if (request->old && resource_is(request->usage.resource, SERVICES) &&
        serves(ledger, entry, request->old) && !quota->scopes.count) {
        struct quantity less = quantity_subtract(amounts_find(&request->old->amounts, entry->key),
                                                 amounts_find(&request->usage.amounts, entry->key));
        entry->freed = less.value > 0 ? quantity_add(entry->freed, less) : entry->freed;
    }
}

static void book(struct ledger *ledger, const struct request *request, enum booking booking)
{
    LIST_EACH (quota, ledger->quotas) {
        if (!quota_applies(ledger, quota, &request->usage)) {
            continue;
        }
        LIST_EACH (entry, quota->entries) {
            struct shortfall key = measure(ledger, quota, entry, request);
            if (booking == BOOK_CHARGE) {
                charge_entry(ledger, quota, entry, request, key.requested);
            } else if (booking == BOOK_RELEASE) {
                entry->freed = quantity_add(entry->freed, key.requested);
            } else if (is_short(&key)) {
                entry->hard = quantity_add(key.used, key.requested);
                entry->raised = true;
            }
        }
    }
}

void ledger_charge(struct ledger *ledger, const struct request *request)
{
    book(ledger, request, BOOK_CHARGE);
}

void ledger_release(struct ledger *ledger, const struct usage *usage)
{
    book(ledger, &(struct request){.usage = *usage}, BOOK_RELEASE);
}

void ledger_make_room(struct ledger *ledger, const struct request *request)
{
    book(ledger, request, BOOK_ROOM);
}

void ledger_rewind(struct ledger *ledger, const struct ledger *earlier)
{
    for (size_t index = 0; index < earlier->quotas.count; index++) {
        const struct ledger_entry *before = earlier->quotas.items[index].entries.items;
        LIST_EACH (entry, ledger->quotas.items[index].entries) {
            entry->charged = before->charged;
            entry->charged_patiently = before->charged_patiently;
            entry->freed = before++->freed;
        }
    }
}

bool ledger_has_more_room(const struct ledger *ledger, const struct ledger *earlier)
{
    bool more = false;
    for (size_t index = 0; index < earlier->quotas.count; index++) {
        const struct ledger_entry *before = earlier->quotas.items[index].entries.items;
        LIST_EACH (entry, ledger->quotas.items[index].entries) {
            more |= quantity_subtract(entry->charged, entry->freed).value <
                    quantity_subtract(before->charged, before->freed).value;
            before++;
        }
    }
    return more;
}

struct ledger_quota *ledger_find_quota(const struct ledger *ledger, const char *name)
{
    LIST_EACH (quota, ledger->quotas) {
        if (text_equal(quota->name, name)) {
            return quota;
        }
    }
    return NULL;
}

struct ledger_entry *ledger_find_entry(const struct ledger_quota *quota, const char *key)
{
    LIST_EACH (entry, quota->entries) {
        if (text_equal(entry->key, key)) {
            return entry;
        }
    }
    return NULL;
}

struct ledger ledger_clone(struct arena *arena, const struct ledger *ledger)
{
    struct ledger clone = {.rules = ledger->rules};
    LIST_EACH (quota, ledger->quotas) {
        struct ledger_quota copy = *quota;
        copy.entries.capacity = copy.entries.count;
        copy.entries.items = arena_copy(arena, quota->entries.items,
                                        copy.entries.count * sizeof *copy.entries.items);
        LIST_PUSH(arena, clone.quotas, copy);
    }
    return clone;
}
