#include "explain/message.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/map.h"
#include "base/text.h"

#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._/+-"
#define FORBIDDEN "is forbidden: "

enum {
    LONGEST_NAME = 320,
    LONGEST_TEXT = 2000,
};

/* In a pattern, a blank stands for any white space, and % and a letter take something:
 *   n the name    t the type    b the bound    v the value    w any word
 *   k a list of keys    m the keys of a must-specify    s scopes
 *   r u h requested, used and hard KEY=VALUE lists    * the rest of the line */
static const struct {
    enum message_form form;
    const char *pattern;
} FORMS[] = {
    {FORM_EXCEEDED, "exceeded quota: %n, requested: %r, used: %u, limited: %h"},
    {FORM_MUST_SPECIFY, "failed quota: %n: must specify %m"},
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

/* Moves past the separator if a word follows it at once. */
static bool take_separator(struct reader *reader, const char *separator)
{
    const char *rest = text_after(reader->at, separator);
    bool more = rest && is_in_word(*rest);
    reader->at = more ? rest : reader->at;
    return more;
}

static bool take_key(struct reader *reader)
{
    const char *key = take_word(reader);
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
        const char *end = reader->at;
        bool more =
            take_separator(reader, "; ") && take_word(reader) && text_after(reader->at, " for: ");
        reader->at = end + (more ? strlen("; ") : 0);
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
        reader->at += *reader->at == '}';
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

/* Undoes the quoting of JSON, logs and Go's %q, which may have been applied several times. */
static const char *unescape(struct arena *arena, const char *text)
{
    struct buffer plain = {0};
    while (*text) {
        size_t slashes = strspn(text, "\\");
        text += slashes;
        if (*text && *text != '\r') {
            buffer_append(&plain, slashes && *text == 'n' ? "\n" : text, 1);
        }
        text += *text != '\0';
    }
    return buffer_finish(&plain, arena);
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

struct messages messages_parse(struct arena *arena, const char *text)
{
    struct arena scratch = {0};
    struct messages messages = {0};
    struct map seen = {0};
    struct message context = {.resource = "", .object = ""};
    text = unescape(arena, text);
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

const char *message_namespace(struct arena *arena, const char *text)
{
    static const char *const PATTERNS[] = {"namespace: \"%n\"", "namespace \"%n\"",
                                           "namespace\": \"%n\"", "namespace\":\"%n\"",
                                           "namespace %n because"};
    text = unescape(arena, text);
    for (const char *at = text; (at = strcasestr(at, "namespace")); at++) {
        for (size_t index = 0; index < COUNT_OF(PATTERNS); index++) {
            struct reader reader = {arena, at, {0}};
            if (match(&reader, PATTERNS[index])) {
                return reader.message.name;
            }
        }
    }
    return NULL;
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
