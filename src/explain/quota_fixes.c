/* Changes to a quota that would get something admitted. */
#include "analysis/causes.h"
#include "analysis/commands.h"
#include "base/text.h"
#include "explain/judgement.h"
#include "quota/readable.h"

void fixes_add_recounts(const struct site *site, struct explanation *explanation)
{
    struct fix fix = {.description =
                          "have the controller recount, as it will by itself within 5 minutes"};
    LIST_EACH (refusal, explanation->refusals) {
        const struct audit_quota *quota = NULL;
        const struct audit_row *row =
            refusal->shortfalls.count
                ? site_row(site, refusal->quota, refusal->shortfalls.items[0].key, &quota)
                : NULL;
        bool helps = row && row->state != ROW_INERT && (!row->cause || row->cause->commands.count);
        if (!helps || (!refusal->drift_only && refusal->reason != REFUSAL_STATUS_UNKNOWN)) {
            continue;
        }
        struct strings commands =
            commands_recount(site->arena, site->cluster, site->namespace, refusal->quota);
        LIST_EACH (command, commands) {
            strings_add_once(site->arena, &fix.commands, *command);
        }
    }
    if (fix.commands.count) {
        LIST_PUSH(site->arena, explanation->fixes, fix);
    }
}

/* Rounded up to a value that a person would write. */
static struct quantity tidy(const char *key, struct quantity value)
{
    struct quantity step = readable_step(key);
    bool is_tidy = value.value % step.value == 0 ||
                   (step.format == FORMAT_BINARY && value.value % 1000000000 == 0);
    struct quantity rounded =
        is_tidy ? value
                : quantity_add(value,
                               (struct quantity){.value = step.value - value.value % step.value});
    rounded.spelling = NULL;
    rounded.format = rounded.value % step.value ? FORMAT_DECIMAL : step.format;
    return rounded;
}

void fixes_add_raise(const struct site *site, struct explanation *explanation,
                     const struct step *headroom)
{
    struct arena *arena = site->arena;
    struct fix fix = {.for_namespace = true};
    struct strings parts = {0};
    if (!explanation->obstacles.count) {
        return;
    }
    LIST_EACH (quota, site->stretched.quotas) {
        json_t *limits = json_object();
        struct strings raises = {0};
        LIST_EACH (entry, quota->entries) {
            if (!entry->raised || entry->hard.too_large) {
                continue;
            }
            const char *needed = quantity_text(arena, tidy(entry->key, entry->hard));
            struct quantity more =
                headroom && key_is_served_by(entry->meaning, PODS, site->start.rules)
                    ? usage_charge(&headroom->request.usage, entry->key,
                                   entry->meaning.counts_objects)
                    : (struct quantity){0};
            json_object_set_new(limits, entry->key, json_string(needed));
            LIST_PUSH(
                arena, raises,
                arena_printf(
                    arena, "%s to %s%s", entry->key, needed,
                    more.value
                        ? arena_printf(arena, " (%s to leave room for a rollout)",
                                       quantity_text(arena, tidy(entry->key,
                                                                 quantity_add(entry->hard, more))))
                        : ""));
        }
        if (raises.count) {
            LIST_PUSH(arena, parts,
                      arena_printf(arena, "%s in %squota %s", words_join(arena, &raises),
                                   quota->proposed ? "the manifest of " : "", quota->name));
        }
        if (raises.count && !quota->proposed) {
            LIST_PUSH(arena, fix.commands,
                      command_set_limits(arena, site->cluster, site->namespace, quota->name,
                                         json_incref(limits)));
        }
        json_decref(limits);
    }
    if (parts.count) {
        fix.description = arena_printf(arena, "raise %s", strings_join(arena, &parts, ", and "));
        LIST_PUSH(arena, explanation->fixes, fix);
    }
}
