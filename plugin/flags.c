/* getopt_long will not do here: it accepts abbreviations, and not -A=false or -n=x. */
#include "flags.h"

#include "base/text.h"

struct parser {
    struct arena *arena;
    char *const *next, *const *end;
    unsigned commands;
    struct options *options;
    struct error *error;
};

static bool is_named(const struct flag *flag, const char *name, size_t length)
{
    for (size_t index = 0; index < length; index++) {
        if (flag->name[index] != (name[index] == '_' ? '-' : name[index])) {
            return false;
        }
    }
    return !flag->name[length];
}

const struct flag *flag_find(const char *name, size_t length, char letter, unsigned commands)
{
    for (const struct flag *flag = FLAGS; flag->name; flag++) {
        if ((flag->commands & commands) &&
            (name ? is_named(flag, name, length) : flag->letter == letter)) {
            return flag;
        }
    }
    return NULL;
}

/* -1 if it is not among them. */
static int position_among(const char *choices, const char *value)
{
    for (int position = 0; *choices; position++) {
        size_t length = strcspn(choices, ",");
        bool is_prefix = choices[length - 1] == '=';
        if (strncmp(choices, value, length) == 0 && is_prefix == (value[length] != '\0')) {
            return position;
        }
        choices += length + (choices[length] == ',');
    }
    return -1;
}

int flag_choice(const char *name, unsigned command, const char *value)
{
    return value ? position_among(flag_find(name, strlen(name), 0, command)->choices, value) : 0;
}

static bool check_choice(const struct parser *parser, const struct flag *flag, const char *value)
{
    if (!flag->choices || position_among(flag->choices, value) >= 0) {
        return true;
    }
    struct strings choices = text_split(parser->arena, flag->choices, ",");
    return error_set(parser->error, "--%s takes %s%s, not \"%s\"", flag->name,
                     strings_join(parser->arena, &choices, ", "),
                     text_ends_with(flag->choices, "=") ? "KEY" : "", value);
}

/* `value` is what was attached to the flag, or NULL. */
static bool set_flag(struct parser *parser, const struct flag *flag, const char *value)
{
    void *target = (char *)parser->options + flag->offset;
    if (flag->type == FLAG_SWITCH) {
        int position =
            value ? position_among("false,False,FALSE,f,F,0,true,True,TRUE,t,T,1", value) : 6;
        *(bool *)target = position >= 6;
        return position >= 0 ||
               error_set(parser->error, "--%s takes true or false, not \"%s\"", flag->name, value);
    }
    if (!value && parser->next == parser->end) {
        parser->options->unfinished = flag;
        return error_set(parser->error, "--%s needs a value: %s", flag->name, flag->placeholder);
    }
    value = value ? value : *parser->next++;
    if (flag->type == FLAG_TEXT) {
        *(const char **)target = value;
        return check_choice(parser, flag, value);
    }
    struct strings values = flag->type == FLAG_LIST ? text_split(parser->arena, value, ",")
                                                    : (struct strings){&value, 1, 1};
    if (!values.count) {
        return error_set(parser->error, "--%s needs a value: %s", flag->name, flag->placeholder);
    }
    LIST_EACH (each, values) {
        LIST_PUSH(parser->arena, *(struct strings *)target, *each);
        if (!check_choice(parser, flag, *each)) {
            return false;
        }
    }
    return true;
}

static bool unknown_flag(const struct parser *parser, const char *name, size_t length, char letter)
{
    const char *typed = name ? arena_printf(parser->arena, "--%.*s", (int)length, name)
                             : arena_printf(parser->arena, "-%c", letter);
    if (flag_find(name, length, letter, FOR_ALL)) {
        return error_set(parser->error, "this command does not take %s", typed);
    }
    for (const struct flag *flag = FLAGS; name && flag->name; flag++) {
        if ((flag->commands & parser->commands) && length > 2 &&
            (text_distance(typed + 2, flag->name) <= 2 || text_after(flag->name, typed + 2))) {
            return error_set(parser->error, "unknown flag %s; did you mean --%s?", typed,
                             flag->name);
        }
    }
    return error_set(parser->error, "unknown flag %s", typed);
}

static bool parse_long(struct parser *parser, const char *name)
{
    size_t length = strcspn(name, "=");
    const struct flag *flag = flag_find(name, length, 0, parser->commands);
    return flag ? set_flag(parser, flag, name[length] ? name + length + 1 : NULL)
                : unknown_flag(parser, name, length, 0);
}

static bool parse_letters(struct parser *parser, const char *letters)
{
    while (*letters) {
        const struct flag *flag = flag_find(NULL, 0, *letters, parser->commands);
        if (!flag) {
            return unknown_flag(parser, NULL, 0, *letters);
        }
        letters++;
        if (*letters == '=' || flag->type != FLAG_SWITCH) {
            return set_flag(parser, flag, *letters ? letters + (*letters == '=') : NULL);
        }
        set_flag(parser, flag, NULL);
    }
    return true;
}

bool flags_parse(struct arena *arena, int count, char *const *arguments, unsigned commands,
                 struct options *options, struct error *error)
{
    struct parser parser = {arena, arguments, arguments + count, commands, options, error};
    bool flags_ended = false;
    while (parser.next < parser.end) {
        const char *argument = *parser.next++;
        if (flags_ended || argument[0] != '-' || !argument[1]) {
            LIST_PUSH(arena, options->operands, argument);
        } else if (text_equal(argument, "--")) {
            flags_ended = true;
        } else if (!(argument[1] == '-' ? parse_long(&parser, argument + 2)
                                        : parse_letters(&parser, argument + 1))) {
            return false;
        }
    }
    return true;
}
