/* Holding our prediction for one object against the server's dry run of it. */
#include "base/text.h"
#include "explain/message.h"
#include "explain/step.h"

/* What we expect the dry run to say: it knows nothing of the rest of the bundle. */
static struct refusals expected_refusals(const struct site *site, const struct step *step)
{
    struct refusals refusals = {0};
    LIST_EACH (refusal, step->admission.refusals) {
        LIST_PUSH(site->arena, refusals, *refusal);
    }
    ledger_check(site->arena, &site->start, &step->request, &refusals);
    return refusals;
}

static void note_extra(struct site *site, struct step *step, const char *key,
                       struct quantity charged)
{
    struct arena *kept = &site->probes->arena;
    struct quantity extra =
        quantity_subtract(charged, amounts_find(&step->request.usage.amounts, key));
    if (extra.value) {
        amounts_set(kept, &step->probe->extra, arena_strdup(kept, key), extra);
    }
}

static void accept_admitted(struct site *site, struct step *step)
{
    struct arena *arena = site->arena;
    struct object *admitted = &step->probe->admitted;
    struct usage usage = site_usage(site, admitted);
    struct refusals expected = expected_refusals(site, step);
    LIST_EACH (amount, usage.amounts) {
        note_extra(site, step, amount->name, amount->quantity);
    }
    if (step->request.pod) {
        const struct rules *rules = &site->cluster->rules;
        struct pod_containers added = pod_containers_beyond(
            arena, pod_containers(arena, admitted->pod, rules), step->request.pod, rules);
        LIST_EACH (each, added) {
            LIST_PUSH(arena, step->injected, each->container->name);
        }
        step->request.pod = admitted->pod;
    }
    if (step->injected.count) {
        LIST_PUSH(arena, step->notes,
                  arena_printf(arena,
                               "The server's dry run adds container%s %s to the pod, and that is "
                               "charged here.",
                               text_plural((long long)step->injected.count),
                               strings_join(arena, &step->injected, ", ")));
    } else if (!amounts_equal(&usage.amounts, &step->request.usage.amounts) &&
               !step->admission.unseen.count) {
        LIST_PUSH(arena, step->notes,
                  arena_printf(arena,
                               "The server's dry run charges the %s differently from our "
                               "prediction; its numbers are used.",
                               step_unit(step)));
    }
    step->admission.object = admitted;
    step->admission.refusals.count = 0;
    step->request.usage = usage;
    step->server_admits = !ledger_check(arena, &site->start, &step->request, NULL);
    if (expected.count && !step->admission.unseen.count) {
        LIST_PUSH(arena, step->notes,
                  arena_printf(arena,
                               "The server's dry run admits the %s, and it wins. We expected: %s",
                               step_unit(step), expected.items[0].message));
    }
}

/* The server's "requested" reveals what it charges, such as for a sidecar that a webhook adds. */
static void adopt_requested(struct site *site, struct step *step, const struct message *message)
{
    LIST_EACH (key, message->keys) {
        struct quantity before = step->request.old
                                     ? amounts_find(&step->request.old->amounts, key->key)
                                     : (struct quantity){0};
        struct quantity charged =
            before.value ? quantity_add(before, key->requested) : key->requested;
        if (!key_classify(key->key, &site->cluster->rules).counts_objects) {
            note_extra(site, step, key->key, charged);
            amounts_set(site->arena, &step->request.usage.amounts, key->key, charged);
        }
    }
}

static void accept_refused(struct site *site, struct step *step)
{
    struct arena *arena = site->arena;
    const char *whole = step->probe->message;
    const char *forbidden = strstr(whole, "is forbidden: ");
    const char *text = forbidden ? forbidden + strlen("is forbidden: ") : whole;
    struct refusals expected = expected_refusals(site, step);
    if (refusals_contain(&expected, text)) {
        return;
    }
    struct messages messages = messages_parse(arena, whole);
    const struct message *message = messages.count ? messages.items : NULL;
    struct refusal refusal = {.reason = message ? message_reason(message) : REFUSAL_OTHER,
                              .message = text};
    if (refusal.reason < REFUSAL_LIMIT_RANGE) {
        refusal.quota = message->name;
    } else if (step->admission.refusals.count) {
        /* The same objection in other words: with another name for the pod, or in another order. */
        struct refusal *ours = step->admission.refusals.items;
        refusal.limit_range = ours->limit_range;
        refusal.reason =
            message && message->form == FORM_REQUEST_OVER_LIMIT ? ours->reason : refusal.reason;
        *ours = refusal;
        return;
    }
    if (refusal.reason == REFUSAL_EXCEEDED) {
        adopt_requested(site, step, message);
        expected = expected_refusals(site, step);
        if (refusals_contain(&expected, text)) {
            LIST_PUSH(
                arena, step->notes,
                arena_printf(arena,
                             "The server's dry run charges the %s more than we can see in it, "
                             "likely through a mutating webhook or policy; its numbers "
                             "are used.",
                             step_unit(step)));
            return;
        }
    }
    LIST_PUSH(arena, step->admission.refusals, refusal);
    if (refusal.reason != REFUSAL_OTHER) {
        LIST_PUSH(arena, step->notes,
                  "The server's dry run refuses it in a way that we did not predict, and it wins.");
    }
}

void step_reconcile(struct site *site, struct step *step)
{
    if (step->probe->outcome == PROBE_ADMITTED) {
        accept_admitted(site, step);
    } else if (step->probe->outcome == PROBE_REFUSED) {
        accept_refused(site, step);
    }
}
