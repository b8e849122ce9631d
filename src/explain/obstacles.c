/* A key with too little room: by how much, where the charge comes from, and who holds the rest. */
#include "analysis/holders.h"
#include "base/text.h"
#include "explain/judgement.h"
#include "explain/origin.h"
#include "quota/readable.h"

enum {
    HOLDERS_NAMED = 4,
};

static const char *describe_holder(struct arena *arena, const struct audit_row *row,
                                   const struct holder *holder)
{
    struct strings details = {0};
    const char *idleness = holder_idleness(arena, holder);
    if (!text_equal(holder->kind, row->resource->kind) && !row->meaning.counts_objects &&
        !text_equal(row->key, PODS)) {
        LIST_PUSH(arena, details,
                  arena_printf(arena, "%zu %s%s", holder->objects,
                               resource_is(row->resource, PODS) ? "pod" : "object",
                               text_plural((long long)holder->objects)));
    }
    if (idleness) {
        LIST_PUSH(arena, details, idleness);
    }
    return arena_printf(arena, "%s %s%s%s%s", holder_label(arena, holder),
                        readable(arena, row->key, holder->amount), details.count ? " (" : "",
                        strings_join(arena, &details, ", "), details.count ? ")" : "");
}

static void name_holders(const struct site *site, const struct audit_quota *quota,
                         const struct audit_row *row, struct strings *parts)
{
    struct arena *arena = site->arena;
    struct holding holding = holders_of_row(arena, site->cluster, (struct grouping){0}, quota, row);
    struct quantity rest = {0};
    LIST_EACH (holder, holding.holders) {
        if (parts->count < HOLDERS_NAMED) {
            LIST_PUSH(arena, *parts, describe_holder(arena, row, *holder));
        } else {
            rest = quantity_add(rest, (*holder)->amount);
        }
    }
    if (rest.present) {
        LIST_PUSH(arena, *parts,
                  arena_printf(arena, "%zu more with %s", holding.holders.count - HOLDERS_NAMED,
                               readable(arena, row->key, rest)));
    }
}

static const char *describe_holders(struct site *site, const struct ledger_entry *entry,
                                    const char *quota_name)
{
    struct arena *arena = site->arena;
    const struct audit_quota *quota = NULL;
    const struct audit_row *row = site_row(site, quota_name, entry->key, &quota);
    /* Many workloads can be blocked by one key, and finding its holders takes a pass over all. */
    const char *cache_key = arena_printf(arena, "%s %s", quota_name, entry->key);
    const char *held = map_get(&site->holders, cache_key);
    if (!held) {
        struct strings parts = {0};
        if (row && row->actual.present) {
            name_holders(site, quota, row, &parts);
        }
        held = strings_join(arena, &parts, ", ");
        map_put(arena, &site->holders, cache_key, (void *)held);
    }
    struct quantity pending = quantity_subtract(entry->charged, entry->freed);
    if (pending.value > 0) {
        return arena_printf(arena, "%s%swhat would be created before it: %s", held,
                            *held ? ", and " : "", readable(arena, entry->key, pending));
    }
    return text_or(held, NULL);
}

static const char *compare_stored(const struct site *site, struct explanation *explanation,
                                  const char *quota_name, const char *key)
{
    struct arena *arena = site->arena;
    const struct audit_quota *quota = NULL;
    const struct audit_row *row = site_row(site, quota_name, key, &quota);
    if (!row || row->state == ROW_OK) {
        return row ? "matches the recount, so this is not drift" : NULL;
    }
    if (!row->actual.present && row->stored.present) {
        return arena_printf(arena, "could not be compared with a recount. %s",
                            row_why_uncounted(arena, row));
    }
    explanation->drifted |= row->state >= ROW_CHANGING;
    const struct quantity values[] = {row->stored, row->actual};
    const char *texts[COUNT_OF(values)];
    readable_row(arena, key, values, COUNT_OF(values), texts);
    return arena_printf(arena, "%s, and the recount is %s. %s", text_or(texts[0], "missing"),
                        text_or(texts[1], "unknown"), row->cause ? row->cause->message : "");
}

static struct strings describe_origin(const struct site *site, const struct step *step,
                                      const struct shortfall *key)
{
    struct arena *arena = site->arena;
    struct strings lines = origin_of_charge(&step->admission, key->key);
    struct quantity whole = amounts_find(&step->request.usage.amounts, key->key);
    struct quantity extra = step->probe && !step_is_verified(step)
                                ? amounts_find(&step->probe->extra, key->key)
                                : (struct quantity){0};
    if (lines.count) {
        lines.items[0] =
            arena_printf(arena, "%s = %s%s", readable(arena, key->key, whole), lines.items[0],
                         extra.value ? arena_printf(arena, ", plus %s that the server adds",
                                                    readable(arena, key->key, extra))
                                     : "");
    }
    if (lines.count && whole.value != key->requested.value) {
        LIST_PUSH(
            arena, lines,
            arena_printf(arena, "it holds %s already, so only the rest is charged",
                         readable(arena, key->key, quantity_subtract(whole, key->requested))));
    }
    LIST_EACH (name, step->injected) {
        LIST_PUSH(arena, lines, arena_printf(arena, "\"%s\" is added by the server", *name));
    }
    LIST_EACH (given, step->admission.defaults) {
        LIST_PUSH(arena, lines, *given);
    }
    return lines;
}

void obstacles_add(struct site *site, struct explanation *explanation,
                   const struct refusal *refusal, const struct step *step, int64_t waiting)
{
    struct arena *arena = site->arena;
    LIST_EACH (key, refusal->shortfalls) {
        if (refusal->reason == REFUSAL_STATUS_UNKNOWN) {
            const char *stored = compare_stored(site, explanation, refusal->quota, key->key);
            LIST_PUSH(arena, explanation->notes,
                      arena_printf(arena, "In quota %s, stored %s is %s", refusal->quota, key->key,
                                   text_or(stored, "missing.")));
        }
        if (refusal->reason != REFUSAL_EXCEEDED) {
            continue;
        }
        const struct ledger_entry *entry =
            ledger_find_entry(ledger_find_quota(&site->ledger, refusal->quota), key->key);
        const struct ledger_entry *stretched =
            ledger_find_entry(ledger_find_quota(&site->stretched, refusal->quota), key->key);
        struct quantity room = quantity_subtract(key->hard, key->used);
        struct obstacle obstacle = {
            refusal->quota,
            key->key,
            step ? step_unit(step) : "create",
            key->requested,
            .free = room.value > 0 ? room : quantity_whole(0),
            .short_for_one = quantity_subtract(key->requested, room),
            .short_for_all = quantity_subtract(stretched->hard, key->hard),
            .waiting = waiting,
            .origin = step ? describe_origin(site, step, key) : (struct strings){0},
            .held_by = site->draft ? NULL : describe_holders(site, entry, refusal->quota),
            .stored = compare_stored(site, explanation, refusal->quota, key->key)};
        if (obstacle.short_for_all.value < obstacle.short_for_one.value) {
            obstacle.short_for_all = obstacle.short_for_one;
        }
        LIST_PUSH(arena, explanation->obstacles, obstacle);
    }
}
