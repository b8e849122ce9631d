#include "explain/message_check.h"

#include "analysis/causes.h"
#include "base/text.h"
#include "explain/judgement.h"
#include "quota/readable.h"

struct check {
    struct arena *arena;
    struct site site;
    const struct message *message;
    struct explanation explanation;
    const char *meaning; /* without a full stop */
    const char *present; /* what is so now, as a sentence */
};

static void conclude(struct check *check, enum verdict verdict, const char *present)
{
    check->explanation.verdict = verdict;
    check->present = present;
}

static void advise(struct check *check, const char *description)
{
    LIST_PUSH(check->arena, check->explanation.fixes, {.description = description});
}

/* If not, the verdict is unknown. */
static bool can_see(struct check *check, const char *resource)
{
    const struct gap *gap = site_gap(&check->site, resource);
    if (gap) {
        conclude(check, VERDICT_UNKNOWN,
                 arena_printf(check->arena, "Whether it still holds is unknown: %s.",
                              gap_describe(check->arena, gap, resource)));
    }
    return !gap;
}

/* A quota that is not there may be gone, or may be in another namespace. */
static struct ledger_quota *find_quota(struct check *check)
{
    struct ledger_quota *quota = ledger_find_quota(&check->site.ledger, check->message->name);
    if (can_see(check, QUOTAS) && !quota) {
        conclude(check, VERDICT_UNKNOWN,
                 arena_printf(check->arena,
                              "Namespace %s has no quota \"%s\": either it is gone, or the "
                              "message is from another namespace (-n) or cluster.",
                              check->site.namespace, check->message->name));
    }
    return quota;
}

static const char *key_names(const struct check *check)
{
    struct strings keys = {0};
    LIST_EACH (key, check->message->keys) {
        LIST_PUSH(check->arena, keys, key->key);
    }
    return words_join(check->arena, &keys);
}

/* Puts the same request to the quota as it is now. The message shows that its scopes matched. */
static void replay(struct check *check, struct ledger_quota *quota, const char *resource)
{
    struct site *site = &check->site;
    struct request request = {.usage = {.resource = &(struct resource){.name = resource}}};
    LIST_EACH (key, check->message->keys) {
        amounts_set(check->arena, &request.usage.amounts, key->key, key->requested);
    }
    quota->scopes.count = 0;
    site->ledger.quotas.items = quota;
    site->ledger.quotas.count = 1;
    site->stretched = ledger_clone(check->arena, &site->ledger);
    ledger_make_room(&site->stretched, &request);
    if (ledger_check(check->arena, &site->ledger, &request, &check->explanation.refusals)) {
        conclude(check, VERDICT_ADMITTED,
                 "That no longer holds: the same request would get past this quota now.");
        return;
    }
    bool drift_only = true;
    LIST_EACH (refusal, check->explanation.refusals) {
        obstacles_add(site, &check->explanation, refusal, NULL, 1);
        drift_only &= refusal->drift_only;
    }
    fixes_add_recounts(site, &check->explanation);
    fixes_add_raise(site, &check->explanation, NULL);
    conclude(check, VERDICT_REFUSED,
             drift_only ? "It would still be refused, but by drift alone."
                        : "It would still be refused.");
}

static void check_room(struct check *check)
{
    struct arena *arena = check->arena;
    const struct message *message = check->message;
    struct strings parts = {0};
    LIST_EACH (key, message->keys) {
        if (message->form == FORM_EXCEEDED) {
            const struct quantity values[] = {key->requested, key->used, key->hard};
            const char *texts[COUNT_OF(values)];
            readable_row(arena, key->key, values, COUNT_OF(values), texts);
            LIST_PUSH(arena, parts,
                      arena_printf(arena, "%s %s when %s of %s was used", key->key, texts[0],
                                   texts[1], texts[2]));
        }
    }
    check->meaning =
        parts.count ? arena_printf(arena, "The create asked quota %s for %s", message->name,
                                   words_join(arena, &parts))
                    : arena_printf(arena,
                                   "Quota %s had no stored usage for a key of this kind, and so "
                                   "refused every create of it",
                                   message->name);
    struct ledger_quota *quota = find_quota(check);
    const char *resource =
        message->keys.count
            ? key_classify(message->keys.items[0].key, check->site.start.rules).resource
            : NULL;
    if (quota) {
        replay(check, quota, text_or(resource, message->resource));
    }
}

/* The first bound of that sort on the resource in any LimitRange; absent if there is none. */
static struct quantity find_bound(struct check *check, enum message_form form, const char *type,
                                  const char *resource, bool is_limit)
{
    const struct objects *ranges = site_objects(&check->site, LIMIT_RANGES);
    struct quantity found = {0};
    LIST_EACH (range, *ranges) {
        FIELD_EACH (each, range->limit_range->spec, limits) {
            const LimitRangeItem *item = *each;
            struct quantity bound = quantity_of(
                form == FORM_MINIMUM   ? amounts_get(FIELD(item, min), resource)
                : form == FORM_MAXIMUM ? amounts_get(FIELD(item, max), resource)
                : form == FORM_RATIO   ? amounts_get(FIELD(item, max_limit_request_ratio), resource)
                : is_limit             ? amounts_get(FIELD(item, default_), resource)
                                       : amounts_get(FIELD(item, default_request), resource));
            if (bound.present && text_equal(item->type, type) &&
                (!found.present || (form == FORM_MINIMUM) == (bound.value > found.value))) {
                found = bound;
            }
        }
    }
    return found;
}

static void check_specified(struct check *check)
{
    check->meaning =
        arena_printf(check->arena,
                     "Quota %s limits %s, so every container, init containers too, must state that",
                     check->message->name, key_names(check));
    const struct ledger_quota *quota = find_quota(check);
    if (!quota || !can_see(check, LIMIT_RANGES)) {
        return;
    }
    conclude(check, VERDICT_ADMITTED,
             "That no longer holds: the keys are gone, or a LimitRange supplies defaults.");
    LIST_EACH (key, check->message->keys) {
        bool is_limit;
        const char *resource = text_or(key_measured_resource(key->key, &is_limit), "");
        if (ledger_find_entry(quota, key->key) &&
            !find_bound(check, FORM_MUST_SPECIFY, "Container", resource, is_limit).present) {
            conclude(check, VERDICT_REFUSED,
                     "That still holds, and no LimitRange supplies a default.");
        }
    }
    if (check->explanation.verdict == VERDICT_REFUSED) {
        advise(check, "set those values under resources in each container that the message names");
        advise(check, "add a LimitRange that supplies defaults for them");
    }
}

static void check_bound(struct check *check)
{
    const struct message *message = check->message;
    static const char *const NAMES[] = {"minimum", "maximum", "largest ratio of limit to request"};
    check->meaning =
        arena_printf(check->arena, "A LimitRange, not a quota, set the %s for %s per %s at %s",
                     NAMES[message->form - FORM_MINIMUM], message->name, message->type,
                     quantity_text(check->arena, message->bound));
    if (!can_see(check, LIMIT_RANGES)) {
        return;
    }
    struct quantity bound = find_bound(check, message->form, message->type, message->name, false);
    bool within = message->value.present &&
                  (message->form == FORM_MINIMUM ? message->value.value >= bound.value
                                                 : message->value.value <= bound.value);
    if (!bound.present || within) {
        conclude(check, VERDICT_ADMITTED,
                 arena_printf(check->arena, "That no longer holds in namespace %s.",
                              check->site.namespace));
        return;
    }
    conclude(check, VERDICT_REFUSED, "That still holds.");
    advise(check, arena_printf(check->arena, "set %s within that bound, which is now %s",
                               message->name, quantity_text(check->arena, bound)));
}

static void check_request_over_limit(struct check *check)
{
    const struct message *message = check->message;
    struct quantity supplied = find_bound(check, message->form, "Container", message->name, true);
    check->meaning =
        arena_printf(check->arena, "A container's %s request was above its limit", message->name);
    if (supplied.present && supplied.value < message->value.value) {
        conclude(
            check, VERDICT_REFUSED,
            arena_printf(check->arena,
                         "That still holds if it sets no limit: a LimitRange then supplies %s.",
                         quantity_text(check->arena, supplied)));
    } else if (can_see(check, LIMIT_RANGES)) {
        conclude(
            check, VERDICT_UNKNOWN,
            "No LimitRange supplies such a limit now, so it holds only if the pod itself sets it.");
    }
    advise(check, arena_printf(check->arena, "give the container a %s limit of at least %s",
                               message->name, quantity_text(check->arena, message->value)));
}

static void check_coverage(struct check *check)
{
    bool scopes = check->message->form == FORM_UNCOVERED_SCOPES;
    check->meaning = arena_printf(
        check->arena,
        "The API server's limitedResources setting allows %s only where a quota covers it",
        key_names(check));
    if (!can_see(check, QUOTAS)) {
        return;
    }
    conclude(check, VERDICT_UNKNOWN,
             "A quota here has it now; `explain -f` would tell whether it covers your object.");
    LIST_EACH (key, check->message->keys) {
        bool covered = false;
        LIST_EACH (quota, check->site.ledger.quotas) {
            covered |= scopes ? scopes_find(&quota->scopes, key->key) != NULL
                              : ledger_find_entry(quota, key->key) != NULL;
        }
        if (!covered) {
            conclude(check, VERDICT_REFUSED,
                     "Still no quota here does, so it holds unless that setting, which no API "
                     "shows, has changed.");
            advise(check, arena_printf(check->arena, "create a quota with the %s %s",
                                       scopes ? "scope" : "key", key->key));
        }
    }
}

static void check_selector(struct check *check)
{
    check->meaning =
        arena_printf(check->arena,
                     "The scopeSelector of quota %s had a value that is no valid label "
                     "value, which fails every create of that kind",
                     check->message->name);
    const struct ledger_quota *quota = find_quota(check);
    if (quota && scopes_find_invalid(&quota->scopes)) {
        conclude(check, VERDICT_REFUSED, "That still holds.");
        advise(check, "correct the values in the quota's spec.scopeSelector");
    } else if (quota) {
        conclude(check, VERDICT_ADMITTED, "That no longer holds: the selector is valid now.");
    }
}

static void check_class(struct check *check)
{
    const char *resource =
        check->message->form == FORM_NO_PRIORITY_CLASS ? PRIORITY_CLASSES : RUNTIME_CLASSES;
    check->meaning = arena_printf(
        check->arena, "This is not about quota: the pod named a %s \"%s\" that did not exist",
        resource_builtin(resource)->kind, check->message->name);
    if (can_see(check, resource)) {
        bool exists = store_get(&check->site.cluster->store, check->arena, resource, "",
                                check->message->name);
        conclude(check, exists ? VERDICT_ADMITTED : VERDICT_REFUSED,
                 exists ? "It exists now." : "It still does not.");
    }
}

static void check_default_classes(struct check *check)
{
    check->meaning = "This is not about quota: the claim named no storage class, and several were "
                     "marked as the default";
    struct object claim = object_of(check->arena, resource_builtin(CLAIMS),
                                    message_new(check->arena, &claim__descriptor));
    struct admission admission = admission_begin(check->arena, check->site.cluster, &claim);
    admission_mutate(&admission);
    if (can_see(check, STORAGE_CLASSES)) {
        conclude(check, admission.refusals.count ? VERDICT_REFUSED : VERDICT_ADMITTED,
                 admission.refusals.count ? "That still holds." : "That no longer holds.");
    }
}

static void check_terminating(struct check *check)
{
    const char *name = check->message->name;
    const struct object *namespace =
        store_get(&check->site.cluster->store, check->arena, NAMESPACES, "", name);
    check->meaning =
        arena_printf(check->arena, "This is not about quota: namespace %s was being deleted", name);
    if (namespace) {
        bool going = namespace->metadata->deletion_timestamp;
        conclude(check, going ? VERDICT_REFUSED : VERDICT_ADMITTED,
                 going ? "It still is." : "It has been created again since.");
    } else if (!store_gap(&check->site.cluster->store, NAMESPACES, name)) {
        conclude(check, VERDICT_REFUSED, "It is gone now.");
    }
}

#define TRY_AGAIN "It says nothing about room in the quota, so try again."
#define SAME_POD "It holds for as long as the pod is written that way."

static const struct {
    void (*check)(struct check *check);
    const char *meaning, *present; /* where there is nothing to check */
    enum verdict verdict;
} CHECKS[] = {
    [FORM_EXCEEDED] = {.check = check_room},
    [FORM_STATUS_UNKNOWN] = {.check = check_room},
    [FORM_MUST_SPECIFY] = {.check = check_specified},
    [FORM_UNCOVERED_KEYS] = {.check = check_coverage},
    [FORM_UNCOVERED_SCOPES] = {.check = check_coverage},
    [FORM_BAD_SELECTOR] = {.check = check_selector},
    [FORM_MINIMUM] = {.check = check_bound},
    [FORM_MAXIMUM] = {.check = check_bound},
    [FORM_RATIO] = {.check = check_bound},
    [FORM_REQUEST_OVER_LIMIT] = {.check = check_request_over_limit},
    [FORM_NO_PRIORITY_CLASS] = {.check = check_class},
    [FORM_NO_RUNTIME_CLASS] = {.check = check_class},
    [FORM_DEFAULT_CLASSES] = {.check = check_default_classes},
    [FORM_TERMINATING] = {.check = check_terminating},
    [FORM_CONFLICT] = {NULL,
                       "So many writes hit the quota's status at once that admission gave up "
                       "recording the charge",
                       TRY_AGAIN, VERDICT_UNKNOWN},
    [FORM_TIMEOUT] = {NULL, "The API server was too busy to check quota within 10 seconds",
                      TRY_AGAIN, VERDICT_UNKNOWN},
    [FORM_NEGATIVE] = {NULL,
                       "The object would have been charged less than nothing, which a negative "
                       "value in it causes",
                       "It holds for as long as the object has that value.", VERDICT_REFUSED},
    [FORM_CUT_SHORT] =
        {NULL, "A quota refused the create, but the message is cut short",
         "Paste all of it, or run `kubectl quota explain` to see what is blocked now.",
         VERDICT_UNKNOWN},
    [FORM_PRIORITY_GIVEN] = {NULL,
                             "This is not about quota: the pod set spec.priority, which only its "
                             "priority class may decide",
                             SAME_POD, VERDICT_REFUSED},
    [FORM_OVERHEAD] = {NULL,
                       "This is not about quota: the pod set spec.overhead, which only its runtime "
                       "class may decide",
                       SAME_POD, VERDICT_REFUSED},
    [FORM_UNRELATED] = {NULL, "This refusal has nothing to do with quota",
                        "Whether it still holds is unknown.", VERDICT_UNKNOWN},
};

struct explanation explain_message(const struct inquiry *inquiry, const char *namespace,
                                   const struct message *message)
{
    struct arena *arena = inquiry->arena;
    const struct resource *resource =
        catalog_find_typed(&inquiry->cluster->catalog, message->resource);
    struct check check = {
        arena,
        site_open(inquiry, namespace),
        message,
        {resource ? resource->kind : message->resource, namespace, message->object,
         .verdict = CHECKS[message->form].check ? VERDICT_UNKNOWN : CHECKS[message->form].verdict},
        CHECKS[message->form].meaning,
        text_or(CHECKS[message->form].present, "Whether it still holds is unknown.")};
    struct explanation *explanation = &check.explanation;
    if (CHECKS[message->form].check) {
        CHECKS[message->form].check(&check);
    }
    explanation->summary = arena_printf(arena, "%s. %s", check.meaning, check.present);
    /* Most messages do not say where they came from, and quotas often share a name. */
    if (CHECKS[message->form].check && message_is_about_quota(message) &&
        explanation->verdict != VERDICT_UNKNOWN) {
        LIST_PUSH(arena, explanation->notes,
                  arena_printf(arena, "Checked against namespace %s.", namespace));
    }
    if (explanation->verdict != VERDICT_ADMITTED && !explanation->refusals.count) {
        bool names_quota = message->form <= FORM_CONFLICT;
        LIST_PUSH(arena, explanation->refusals,
                  {message_reason(message), names_quota ? message->name : NULL,
                   .message = message->text});
    }
    return check.explanation;
}
