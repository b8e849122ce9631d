/* Finding the API server's refusals in pasted text, whatever was wrapped around them. */
#pragma once

#include "quota/refusal.h"

#define MESSAGE_LIMIT (1 << 20)

enum message_form {
    FORM_EXCEEDED,
    FORM_MUST_SPECIFY,
    FORM_STATUS_UNKNOWN,
    FORM_UNCOVERED_KEYS,
    FORM_UNCOVERED_SCOPES,
    FORM_BAD_SELECTOR,
    FORM_CONFLICT,
    FORM_TIMEOUT,
    FORM_NEGATIVE,
    FORM_CUT_SHORT, /* it starts like a refusal by a quota */
    FORM_MINIMUM,
    FORM_MAXIMUM,
    FORM_RATIO,
    FORM_REQUEST_OVER_LIMIT,
    FORM_NO_PRIORITY_CLASS,
    FORM_PRIORITY_GIVEN,
    FORM_NO_RUNTIME_CLASS,
    FORM_OVERHEAD,
    FORM_DEFAULT_CLASSES,
    FORM_TERMINATING,
    FORM_UNRELATED, /* a server error, but none of the above */
};

struct message {
    enum message_form form;
    const char *text;              /* the server's words, without their wrapping */
    const char *resource, *object; /* what was refused; "" where the text does not say */
    const char *name;              /* the quota, class, resource or namespace that it is about */
    const char *type;              /* for a LimitRange: Container, Pod or PersistentVolumeClaim */
    struct quantity bound, value;  /* for a LimitRange */
    struct {
        LIST_OF(struct shortfall);
    } keys; /* with their numbers for FORM_EXCEEDED; scope names for FORM_UNCOVERED_SCOPES */
};

struct messages {
    LIST_OF(struct message);
};

/* Each distinct refusal, in order. None if the text is no server error at all. */
struct messages messages_parse(struct arena *arena, const char *text);

/* The namespace that the wrapping names, or NULL. */
const char *message_namespace(struct arena *arena, const char *text);

enum refusal_reason message_reason(const struct message *message);

/* Whether a quota or a LimitRange is behind it. */
bool message_is_about_quota(const struct message *message);
