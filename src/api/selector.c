#include "api/selector.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

#define VALUE_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

bool selector_value_is_valid(const char *value)
{
    size_t length = strspn(value, VALUE_CHARACTERS);
    return !*value || (!value[length] && length <= 63 && isalnum((unsigned char)value[0]) &&
                       isalnum((unsigned char)value[length - 1]));
}

static bool take(const char **text, const char *token)
{
    *text += strspn(*text, " ");
    const char *rest = text_after(*text, token);
    *text = rest ? rest : *text;
    return rest != NULL;
}

static char *take_word(struct arena *arena, const char **text)
{
    take(text, "");
    char *word = arena_strndup(arena, *text, strspn(*text, VALUE_CHARACTERS "/"));
    *text += strlen(word);
    return word;
}

static bool parse_requirement(struct arena *arena, const char **text, Requirement *requirement)
{
    static const struct {
        char *token, *operation;
        bool takes_set;
    } OPERATORS[] = {
        {"==", "In", false}, {"=", "In", false}, {"!=", "NotIn", false},   {">", "Gt", false},
        {"<", "Lt", false},  {"in", "In", true}, {"notin", "NotIn", true},
    };
    bool negated = take(text, "!");
    requirement->key = take_word(arena, text);
    requirement->operator_ = negated ? "DoesNotExist" : "Exists";
    for (size_t index = 0; !negated && index < COUNT_OF(OPERATORS); index++) {
        if (!take(text, OPERATORS[index].token)) {
            continue;
        }
        bool set = OPERATORS[index].takes_set;
        requirement->operator_ = OPERATORS[index].operation;
        if (set && !take(text, "(")) {
            return false;
        }
        do {
            FIELD_APPEND(arena, requirement, values, take_word(arena, text));
        } while (set && take(text, ","));
        return *requirement->key && (!set || take(text, ")"));
    }
    return *requirement->key;
}

LabelSelector *selector_parse(struct arena *arena, const char *text, struct error *error)
{
    LabelSelector *selector = message_new(arena, &label_selector__descriptor);
    const char *rest = text;
    bool valid = true;
    for (bool more = *text; more && valid; more = take(&rest, ",")) {
        Requirement *requirement = message_new(arena, &requirement__descriptor);
        FIELD_APPEND(arena, selector, match_expressions, requirement);
        valid = parse_requirement(arena, &rest, requirement);
    }
    if (!valid || *rest) {
        error_write(error, "\"%s\" is not a label selector, such as team=shop or 'tier in (a,b)'",
                    text);
        return NULL;
    }
    return selector;
}

static const char *requirement_text(struct arena *arena, const Requirement *requirement)
{
    const char *operation = requirement->operator_;
    if (!requirement->n_values) {
        return arena_printf(arena, "%s%s", text_equal(operation, "Exists") ? "" : "!",
                            requirement->key);
    }
    struct strings list = {(const char **)requirement->values, requirement->n_values, 0};
    const char *values = strings_join(arena, &list, ",");
    if (text_equal(operation, "Gt") || text_equal(operation, "Lt")) {
        return arena_printf(arena, "%s%c%s", requirement->key, *operation == 'G' ? '>' : '<',
                            values);
    }
    return arena_printf(arena, "%s %s (%s)", requirement->key, text_lower(arena, operation),
                        values);
}

const char *selector_text(struct arena *arena, const LabelSelector *selector)
{
    struct strings parts = {0};
    FIELD_EACH (label, selector, match_labels) {
        LIST_PUSH(arena, parts, arena_printf(arena, "%s=%s", (*label)->key, (*label)->value));
    }
    FIELD_EACH (requirement, selector, match_expressions) {
        LIST_PUSH(arena, parts, requirement_text(arena, *requirement));
    }
    return strings_join(arena, &parts, ",");
}

bool selector_operator_holds(const char *operation, char *const *values, size_t count,
                             const char *value)
{
    if (text_equal(operation, "Exists") || text_equal(operation, "DoesNotExist")) {
        return (value != NULL) == text_equal(operation, "Exists");
    }
    if (text_equal(operation, "In") || text_equal(operation, "NotIn")) {
        return (value && values_contain(values, count, value)) == text_equal(operation, "In");
    }
    char *end = NULL;
    long long number = text_is_set(value) ? strtoll(value, &end, 10) : 0;
    if (!end || *end || count != 1) {
        return false;
    }
    long long bound = strtoll(values[0], NULL, 10);
    return text_equal(operation, "Gt") ? number > bound
                                       : text_equal(operation, "Lt") && number < bound;
}

bool selector_matches(const LabelSelector *selector, Pair *const *labels, size_t count)
{
    if (!selector) {
        return true;
    }
    FIELD_EACH (wanted, selector, match_labels) {
        const char *value = pairs_get(labels, count, (*wanted)->key);
        if (!value || !text_equal(value, (*wanted)->value)) {
            return false;
        }
    }
    FIELD_EACH (each, selector, match_expressions) {
        if (!selector_operator_holds((*each)->operator_, FIELD(*each, values),
                                     pairs_get(labels, count, (*each)->key))) {
            return false;
        }
    }
    return true;
}
