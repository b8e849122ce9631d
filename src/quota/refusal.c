#include "quota/refusal.h"

#include "base/text.h"

const char *refusal_reason_name(enum refusal_reason reason)
{
    static const char *const NAMES[] = {"ExceededQuota", "MustSpecify", "StatusUnknown",
                                        "LimitRange", "Other"};
    return NAMES[reason];
}

const char *refusal_aggregate(struct arena *arena, const struct strings *errors)
{
    const char *joined = strings_join(arena, errors, ", ");
    return errors->count > 1 ? arena_printf(arena, "[%s]", joined) : joined;
}

bool refusals_contain(const struct refusals *refusals, const char *message)
{
    LIST_EACH (refusal, *refusals) {
        if (text_equal(refusal->message, message)) {
            return true;
        }
    }
    return false;
}
