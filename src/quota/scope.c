#include "quota/scope.h"

#include "api/resource.h"
#include "api/selector.h"
#include "base/text.h"

struct scope_type {
    const char *name;
    enum scope_subject subject;
    const char *words; /* NULL for the scopes that test class names */
    size_t trait;      /* the offset of a bool in struct traits */
    bool wanted;
};

static const struct scope_type TYPES[] = {
    {"Terminating", SUBJECT_POD, "with a deadline (Terminating)",
     offsetof(struct traits, terminating), true},
    {"NotTerminating", SUBJECT_POD, "without a deadline (NotTerminating)",
     offsetof(struct traits, terminating), false},
    {"BestEffort", SUBJECT_POD, "without cpu or memory settings (BestEffort)",
     offsetof(struct traits, best_effort), true},
    {"NotBestEffort", SUBJECT_POD, "with cpu or memory settings (NotBestEffort)",
     offsetof(struct traits, best_effort), false},
    {"CrossNamespacePodAffinity", SUBJECT_POD, "with affinity across namespaces",
     offsetof(struct traits, cross_namespace), true},
    {"PriorityClass", SUBJECT_POD, NULL, 0, false},
    {"VolumeAttributesClass", SUBJECT_CLAIM, NULL, 0, false},
};

static struct scope read_scope(const ScopeRequirement *requirement, bool from_list)
{
    struct scope scope = {.requirement = requirement, .from_list = from_list};
    for (size_t index = 0; index < COUNT_OF(TYPES); index++) {
        if (text_equal(TYPES[index].name, requirement->scope_name)) {
            scope.type = &TYPES[index];
        }
    }
    FIELD_EACH (value, requirement, values) {
        if (!scope.invalid_value && !selector_value_is_valid(*value)) {
            scope.invalid_value = *value;
        }
    }
    return scope;
}

struct scopes scopes_read(struct arena *arena, const QuotaSpec *spec)
{
    struct scopes scopes = {0};
    FIELD_EACH (name, spec, scopes) {
        ScopeRequirement *requirement = message_new(arena, &scope_requirement__descriptor);
        requirement->scope_name = arena_strdup(arena, *name);
        requirement->operator_ = "Exists";
        LIST_PUSH(arena, scopes, read_scope(requirement, true));
    }
    if (spec->scope_selector) {
        FIELD_EACH (each, spec->scope_selector, match_expressions) {
            LIST_PUSH(arena, scopes, read_scope(message_clone(arena, *each), false));
        }
    }
    return scopes;
}

enum scope_subject scope_subject(const struct scope *scope)
{
    return scope->type ? scope->type->subject : SUBJECT_NONE;
}

enum scope_subject scope_subject_of(const char *resource)
{
    return text_equal(resource, PODS)     ? SUBJECT_POD
           : text_equal(resource, CLAIMS) ? SUBJECT_CLAIM
                                          : SUBJECT_NONE;
}

static bool scope_matches(const struct scope *scope, const struct traits *traits)
{
    const ScopeRequirement *requirement = scope->requirement;
    if (!scope->type || scope->type->subject != traits->subject) {
        return false;
    }
    if (scope->type->words) {
        return *(const bool *)((const char *)traits + scope->type->trait) == scope->type->wanted;
    }
    /* A claim that is changing class has several names, and any one of them will do. */
    for (size_t index = 0; index < traits->class_count || index == 0; index++) {
        if (selector_operator_holds(requirement->operator_, FIELD(requirement, values),
                                    traits->class_count ? traits->classes[index] : NULL)) {
            return true;
        }
    }
    return false;
}

bool scopes_match(const struct scopes *scopes, const struct traits *traits,
                  const struct rules *rules)
{
    LIST_EACH (scope, *scopes) {
        if (scope->invalid_value || !scope_matches(scope, traits) ||
            (traits->subject == SUBJECT_CLAIM && !rules_have(rules, RULE_ATTRIBUTES_CLASS))) {
            return false;
        }
    }
    return true;
}

const struct scope *scopes_excluding(const struct scopes *scopes, enum scope_subject subject)
{
    LIST_EACH (scope, *scopes) {
        if (scope->type && scope->type->subject != subject) {
            return scope;
        }
    }
    return NULL;
}

/* Whether an object with just this class, or none if it is NULL, passes the class scopes. */
static bool class_satisfies(const struct scopes *scopes, const char *class)
{
    LIST_EACH (scope, *scopes) {
        struct traits traits = {scope_subject(scope), .classes = {class}, .class_count = !!class};
        if (scope->type && !scope->type->words && !scope_matches(scope, &traits)) {
            return false;
        }
    }
    return true;
}

bool scopes_are_satisfiable(const struct scopes *scopes)
{
    bool some_class = class_satisfies(scopes, NULL) || class_satisfies(scopes, "not a real class");
    bool wants_no_class = false;
    LIST_EACH (scope, *scopes) {
        LIST_EACH (other, *scopes) {
            if (scope->type && other->type &&
                (scope->type->subject != other->type->subject ||
                 (scope->type->trait == other->type->trait &&
                  scope->type->wanted != other->type->wanted))) {
                return false;
            }
        }
        FIELD_EACH (value, scope->requirement, values) {
            some_class = some_class || class_satisfies(scopes, *value);
        }
        wants_no_class |= text_equal(scope->requirement->operator_, "DoesNotExist");
    }
    /* A claim in mid-change can satisfy each expression with another of its names. */
    return some_class || (!wants_no_class && !scopes_excluding(scopes, SUBJECT_CLAIM));
}

const struct scope *scopes_find(const struct scopes *scopes, const char *name)
{
    LIST_EACH (scope, *scopes) {
        if (text_equal(scope->requirement->scope_name, name)) {
            return scope;
        }
    }
    return NULL;
}

const struct scope *scopes_find_invalid(const struct scopes *scopes)
{
    LIST_EACH (scope, *scopes) {
        if (scope->invalid_value) {
            return scope;
        }
    }
    return NULL;
}

const struct scope *scopes_find_unknown(const struct scopes *scopes)
{
    LIST_EACH (scope, *scopes) {
        if (!scope->type) {
            return scope;
        }
    }
    return NULL;
}

static const char *describe(struct arena *arena, const struct scope *scope)
{
    const ScopeRequirement *requirement = scope->requirement;
    const char *operation = requirement->operator_;
    if (scope->type && scope->type->words) {
        return scope->type->words;
    }
    if (!requirement->n_values) {
        return arena_printf(arena, "%s %s",
                            text_equal(operation, "Exists") ? "with any" : "with no",
                            requirement->scope_name);
    }
    struct strings values = {(const char **)requirement->values, requirement->n_values, 0};
    return arena_printf(arena, "with %s %s (%s)", requirement->scope_name,
                        text_equal(operation, "In") ? "in" : "not in",
                        strings_join(arena, &values, ", "));
}

const char *scopes_describe(struct arena *arena, const struct scopes *scopes)
{
    struct strings parts = {0};
    LIST_EACH (scope, *scopes) {
        strings_add_once(arena, &parts, describe(arena, scope));
    }
    if (!parts.count) {
        return NULL;
    }
    const char *subject = !scopes_excluding(scopes, SUBJECT_POD)     ? "pods"
                          : !scopes_excluding(scopes, SUBJECT_CLAIM) ? "claims"
                                                                     : "objects";
    return arena_printf(arena, "%s %s", subject, strings_join(arena, &parts, " and "));
}
