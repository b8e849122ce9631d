#include "explain/message.h"

#include <ctype.h>

#include "base/map.h"
#include "base/text.h"
#include "explain/pasted.h"

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/+-"
#define FORBIDDEN "is forbidden: "

enum {
    LONGEST_NAME = 320,
    LONGEST_TEXT = 2000,
    MOST_KEYS = 1000,
};

/* In a pattern, a blank stands for any white space, and % and a letter take something:
 *   n the name    t the type    b the bound    v the value    w any word    a an age
 *   k a list of keys    m the keys of a must-specify    s scopes
 *   r u h requested, used and hard KEY=VALUE lists    * the rest of the line */
static const struct {
    enum message_form form;
    const char *pattern;
} FORMS[] = {
    {FORM_EXCEEDED, "exceeded quota: %n, requested: %r, used: %u, limited: %h"},
    {FORM_MUST_SPECIFY, "failed quota: %n: must specify %m"},
    {FORM_CUT_SHORT, "exceeded quota:%*"},
    {FORM_CUT_SHORT, "failed quota:%*"},
    {FORM_STATUS_UNKNOWN, "status unknown for quota: %n, resources: %k"},
    {FORM_STATUS_UNKNOWN, "status unknown for quota: %n"},
    {FORM_UNCOVERED_KEYS, "insufficient quota to consume: %k"},
    {FORM_UNCOVERED_SCOPES, "insufficient quota to match these scopes: [%s]"},
    {FORM_BAD_SELECTOR, "error matching scopes of quota %n, err: %*"},
    {FORM_CONFLICT, "Operation cannot be fulfilled on resourcequotas \"%n\"%*"},
    {FORM_TIMEOUT, "resource quota evaluation timed out"},
    {FORM_NEGATIVE, "quota usage is negative for resource(s): %k"},
    {FORM_MINIMUM, "minimum %n usage per %t is %b, but %w is %v"},
    {FORM_MINIMUM, "minimum %n usage per %t is %b. No %w is specified"},
    {FORM_MAXIMUM, "maximum %n usage per %t is %b, but %w is %v"},
    {FORM_MAXIMUM, "maximum %n usage per %t is %b. No %w is specified"},
    {FORM_RATIO, "%n max limit to request ratio per %t is %b, but provided ratio is %v"},
    {FORM_RATIO, "%n max limit to request ratio per %t is %b, but no %w is specified or %w is 0"},
    {FORM_REQUEST_OVER_LIMIT,
     "Invalid value: \"%v\": must be less than or equal to %n limit of %b"},
    {FORM_REQUEST_OVER_LIMIT, "Invalid value: \"%v\": must be less than or equal to %n limit"},
    {FORM_NO_PRIORITY_CLASS, "no PriorityClass with name %n was found"},
    {FORM_PRIORITY_GIVEN, "the integer value of priority (%w) must not be provided%*"},
    {FORM_NO_RUNTIME_CLASS, "pod rejected: RuntimeClass \"%n\" not found"},
    {FORM_OVERHEAD,
     "pod rejected: Pod Overhead set without corresponding RuntimeClass defined Overhead"},
    {FORM_OVERHEAD, "pod rejected: Pod's Overhead doesn't match RuntimeClass's defined Overhead"},
    {FORM_DEFAULT_CLASSES, "Internal error occurred: %w default StorageClasses were found"},
    {FORM_TERMINATING,
     "unable to create new content in namespace %n because it is being terminated"},
};

struct reader {
    struct arena *arena;
    const char *at;
    struct message message;
};

static bool match(struct reader *reader, const char *pattern);

static bool is_in_word(char character)
{
    return character && strchr(WORD, character);
}

static void skip_space(struct reader *reader)
{
    while (isspace((unsigned char)*reader->at)) {
        reader->at++;
    }
}

/* A full stop after a word ends the sentence, and is no part of it. */
static const char *take_word(struct reader *reader)
{
    size_t length = 0;
    while (length <= LONGEST_NAME && is_in_word(reader->at[length])) {
        length++;
    }
    while (length && reader->at[length - 1] == '.') {
        length--;
    }
    reader->at += length;
    return length && length <= LONGEST_NAME
               ? arena_strndup(reader->arena, reader->at - length, length)
               : NULL;
}

static bool take_quantity(struct reader *reader, struct quantity *quantity)
{
    const char *word = take_word(reader);
    return word && quantity_parse(word, quantity) && !quantity->too_large;
}

/* Moves past the separator if a word follows it at once. A blank in it stands for any white space.
 */
static bool take_separator(struct reader *reader, const char *separator)
{
    struct reader ahead = *reader;
    bool more = match(&ahead, separator) && is_in_word(*ahead.at);
    reader->at = more ? ahead.at : reader->at;
    return more;
}

static bool take_key(struct reader *reader)
{
    const char *key = reader->message.keys.count < MOST_KEYS ? take_word(reader) : NULL;
    if (key) {
        LIST_PUSH(reader->arena, reader->message.keys, {.key = key});
    }
    return key;
}

/* The server lists the same keys in the same order all three times. */
static bool take_amounts(struct reader *reader, char which)
{
    size_t index = 0;
    do {
        bool named = which == 'r'
                         ? take_key(reader)
                         : index < reader->message.keys.count &&
                               text_equal(take_word(reader), reader->message.keys.items[index].key);
        if (!named || *reader->at != '=') {
            return false;
        }
        reader->at++;
        struct shortfall *key = &reader->message.keys.items[index++];
        if (!take_quantity(reader, which == 'r'   ? &key->requested
                                   : which == 'u' ? &key->used
                                                  : &key->hard)) {
            return false;
        }
    } while (take_separator(reader, ","));
    return index == reader->message.keys.count;
}

/* "cpu for: a,b; limits.memory for: a", or before 1.24 "cpu,limits.memory" */
static bool take_unspecified(struct reader *reader)
{
    for (;;) {
        if (!take_key(reader)) {
            return false;
        }
        if (!take_separator(reader, " for: ")) {
            if (!take_separator(reader, ",")) {
                return true;
            }
            continue;
        }
        do {
            take_word(reader);
        } while (take_separator(reader, ","));
        struct reader ahead = *reader;
        bool more = match(&ahead, "; %w for: ") && take_separator(reader, "; ");
        if (!more) {
            return true;
        }
    }
}

/* "{PriorityClass In [a b]} {CrossNamespacePodAffinity Exists []}" */
static bool take_scopes(struct reader *reader)
{
    while (*reader->at == '{') {
        reader->at++;
        if (!take_key(reader)) {
            return false;
        }
        reader->at += strcspn(reader->at, "{}");
        if (*reader->at != '}') {
            return false;
        }
        reader->at++;
        skip_space(reader);
    }
    return reader->message.keys.count;
}

static size_t line_length(const char *text)
{
    size_t length = 0;
    while (length < LONGEST_TEXT && text[length] && text[length] != '\n') {
        length++;
    }
    return length;
}

static bool take(struct reader *reader, char what)
{
    struct message *message = &reader->message;
    switch (what) {
    case 'n':
        return (message->name = take_word(reader));
    case 't':
        return (message->type = take_word(reader));
    case 'a':
        return isdigit((unsigned char)*reader->at) && take_word(reader);
    case 'w':
        return take_word(reader);
    case 'b':
    case 'v':
        return take_quantity(reader, what == 'b' ? &message->bound : &message->value);
    case 'k':
    case 'm':
        return take_unspecified(reader);
    case 's':
        return take_scopes(reader);
    case '*':
        reader->at += line_length(reader->at);
        return true;
    default:
        return take_amounts(reader, what);
    }
}

static bool match(struct reader *reader, const char *pattern)
{
    for (; *pattern; pattern++) {
        if (*pattern == '%') {
            if (!take(reader, *++pattern)) {
                return false;
            }
        } else if (*pattern == ' ' && isspace((unsigned char)*reader->at)) {
            skip_space(reader);
        } else if (tolower((unsigned char)*reader->at) == tolower((unsigned char)*pattern)) {
            reader->at++;
        } else {
            return false;
        }
    }
    return true;
}

/* Whether the text at `start` is `pods "web-1" is forbidden` or the like; then notes the names. */
static void note_object(struct arena *arena, const char *start, struct message *context)
{
    static const char *const PATTERNS[] = {"%t \"%n\" is forbidden", "%t \"%n\" is invalid",
                                           "%t is forbidden"};
    struct arena scratch = {0};
    for (size_t index = 0; index < COUNT_OF(PATTERNS); index++) {
        struct reader reader = {&scratch, start, {0}};
        if (match(&reader, PATTERNS[index])) {
            context->resource = arena_strdup(arena, reader.message.type);
            context->object = arena_strdup(arena, text_or(reader.message.name, ""));
            break;
        }
    }
    arena_free(&scratch);
}

/* Tries in a scratch arena first, since nearly every try fails. */
static int find_form(struct arena *scratch, const char *start)
{
    for (int index = 0; index < (int)COUNT_OF(FORMS); index++) {
        if (match(&(struct reader){scratch, start, {0}}, FORMS[index].pattern)) {
            return index;
        }
        arena_reset(scratch);
    }
    return -1;
}

static void add_unrelated(struct arena *arena, const char *text, struct message message,
                          struct messages *messages)
{
    static const char *const SIGNS[] = {FORBIDDEN, "is invalid: ", "Error from server",
                                        "denied the request", "Internal error occurred"};
    for (size_t index = 0; index < COUNT_OF(SIGNS) && !messages->count; index++) {
        const char *sign = strstr(text, SIGNS[index]);
        if (sign) {
            const char *start = index ? text : sign + strlen(FORBIDDEN);
            message.form = FORM_UNRELATED;
            message.text = text_trim(arena, start, strnlen(start, LONGEST_TEXT));
            LIST_PUSH(arena, *messages, message);
        }
    }
}

static struct messages find_messages(struct arena *arena, const char *text)
{
    struct arena scratch = {0};
    struct messages messages = {0};
    struct map seen = {0};
    struct message context = {.resource = "", .object = ""};
    for (const char *at = text; *at;) {
        if (!is_in_word(*at)) {
            at++;
            continue;
        }
        note_object(arena, at, &context);
        int form = find_form(&scratch, at);
        if (form < 0) {
            at += strspn(at, WORD);
            continue;
        }
        struct reader reader = {arena, at, context};
        match(&reader, FORMS[form].pattern);
        reader.message.form = FORMS[form].form;
        reader.message.text = arena_strndup(arena, at, (size_t)(reader.at - at));
        if (!map_get(&seen, reader.message.text)) {
            map_put(arena, &seen, reader.message.text, &seen);
            LIST_PUSH(arena, messages, reader.message);
        }
        at = reader.at;
    }
    add_unrelated(arena, text, context, &messages);
    arena_free(&scratch);
    return messages;
}

static bool is_understood(const struct messages *messages)
{
    return messages->count && messages->items[0].form != FORM_CUT_SHORT &&
           messages->items[0].form != FORM_UNRELATED;
}

struct messages messages_parse(struct arena *arena, const char *text)
{
    struct messages messages = find_messages(arena, pasted_clean(arena, text, false));
    if (is_understood(&messages) || !strchr(text, '\n')) {
        return messages;
    }
    struct messages joined = find_messages(arena, pasted_clean(arena, text, true));
    return is_understood(&joined) ? joined : messages;
}

const char *message_namespace(struct arena *arena, const char *text)
{
    /* As kubectl apply, describe, Helm, JSON logs and `get events -A` name it. */
    static const char *const PATTERNS[] = {
        "namespace: \"%n\"",  "namespace \"%n\"",           "namespace\": \"%n\"",
        "namespace\":\"%n\"", "namespace %n because",       "namespace: %n",
        "namespace=\"%n\"",   "%n %a Warning FailedCreate",
    };
    struct arena scratch = {0};
    const char *found = NULL;
    text = pasted_clean(arena, text, false);
    for (const char *at = text; *at && !found; at += is_in_word(*at) ? strspn(at, WORD) : 1) {
        for (size_t index = 0; index < COUNT_OF(PATTERNS) && !found; index++) {
            struct reader reader = {&scratch, at, {0}};
            bool in_place = *PATTERNS[index] != '%' || at == text || at[-1] == '\n';
            if (in_place && match(&reader, PATTERNS[index])) {
                found = arena_strdup(arena, reader.message.name);
            }
        }
        arena_reset(&scratch);
    }
    arena_free(&scratch);
    return found;
}

enum refusal_reason message_reason(const struct message *message)
{
    switch (message->form) {
    case FORM_EXCEEDED:
        return REFUSAL_EXCEEDED;
    case FORM_MUST_SPECIFY:
        return REFUSAL_MUST_SPECIFY;
    case FORM_STATUS_UNKNOWN:
        return REFUSAL_STATUS_UNKNOWN;
    case FORM_MINIMUM:
    case FORM_MAXIMUM:
    case FORM_RATIO:
        return REFUSAL_LIMIT_RANGE;
    default:
        return REFUSAL_OTHER;
    }
}

bool message_is_about_quota(const struct message *message)
{
    return message->form <= FORM_RATIO;
}
