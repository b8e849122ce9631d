/* An audit as a table, with what needs saying under it. */
#include "base/text.h"
#include "output/report.h"
#include "output/table.h"

enum {
    QUOTAS_NAMED = 3, /* before "and 12 more" */
};

/* Something to say, and the quotas that it is true of. */
struct remark {
    const char *text;
    const struct strings *commands;
    struct strings quotas;
};

struct remarks {
    struct arena *arena;
    struct map by_text;
    struct {
        LIST_OF(struct remark *);
    } list;
};

static void add_remark(struct remarks *remarks, const char *quota, const char *text,
                       const struct strings *commands)
{
    struct arena *arena = remarks->arena;
    struct remark *remark = commands && commands->count ? NULL : map_get(&remarks->by_text, text);
    if (!remark) {
        remark = ARENA_NEW(arena, struct remark);
        *remark = (struct remark){.text = text, .commands = commands};
        map_put(arena, &remarks->by_text, text, remark);
        LIST_PUSH(arena, remarks->list, remark);
    }
    if (!remark->quotas.count || *LIST_LAST(remark->quotas) != quota) {
        LIST_PUSH(arena, remark->quotas, quota);
    }
}

static void collect_remarks(struct remarks *remarks, const struct report *report,
                            const struct report_quota *shown, bool with_scope)
{
    struct arena *arena = remarks->arena;
    const struct audit_quota *quota = shown->quota;
    const char *name = quota->name;
    if (report->all_namespaces || shown->context) {
        name = arena_printf(arena, "%s%s%s/%s", text_or(shown->context, ""),
                            shown->context ? " " : "", quota->namespace, name);
    }
    if (with_scope && quota->scopes.count) {
        add_remark(remarks, name,
                   arena_printf(arena, "Counts only %s.", scopes_describe(arena, &quota->scopes)),
                   NULL);
    }
    if (!quota->rows.count) {
        add_remark(remarks, name, "Sets no limits.", NULL);
    }
    LIST_EACH (row, shown->rows) {
        const struct cause *cause = (*row)->cause;
        bool said = !cause;
        for (const struct audit_row **earlier = shown->rows.items; earlier < row && !said;
             earlier++) {
            said = (*earlier)->cause == cause;
        }
        if (!said) {
            add_remark(remarks, name, cause_paragraph(arena, cause), &cause->commands);
        }
    }
    LIST_EACH (note, quota->notes) {
        add_remark(remarks, name, *note, NULL);
    }
}

static void print_remarks(const struct printer *printer, const struct report *report,
                          bool with_scopes)
{
    struct arena *arena = printer->arena;
    struct remarks remarks = {.arena = arena};
    LIST_EACH (shown, report->quotas) {
        collect_remarks(&remarks, report, *shown, with_scopes);
    }
    if (remarks.list.count && report->lines.count) {
        print_line(printer, STYLE_PLAIN, "");
    }
    LIST_EACH (each, remarks.list) {
        struct strings quotas = (*each)->quotas;
        size_t more = quotas.count > QUOTAS_NAMED ? quotas.count - QUOTAS_NAMED : 0;
        quotas.count -= more;
        print_paragraph(printer,
                        arena_printf(arena, "%s%s: ", strings_join(arena, &quotas, ", "),
                                     more ? arena_printf(arena, " and %zu more", more) : ""),
                        2, (*each)->text);
        if ((*each)->commands) {
            print_commands(printer, 4, (*each)->commands);
        }
    }
}

static void print_summary(const struct printer *printer, const struct report *report)
{
    struct arena *arena = printer->arena;
    struct strings parts = {0};
    static const enum row_state ORDER[] = {ROW_OK, ROW_DRIFT, ROW_INERT, ROW_CHANGING,
                                           ROW_UNCHECKED};
    for (size_t index = 0; index < COUNT_OF(ORDER); index++) {
        size_t count = report->row_counts[ORDER[index]];
        if (count || ORDER[index] <= ROW_OK || ORDER[index] == ROW_DRIFT) {
            LIST_PUSH(arena, parts,
                      arena_printf(arena, "%zu %s", count, row_state_name(ORDER[index])));
        }
    }
    print_line(printer, STYLE_PLAIN, "");
    print_paragraph(
        printer,
        arena_printf(arena, "%zu quota%s in %zu namespace%s: ", report->quota_count,
                     text_plural((long long)report->quota_count), report->namespace_count,
                     text_plural((long long)report->namespace_count)),
        2,
        arena_printf(
            arena, "%s%s%s.", strings_join(arena, &parts, ", "),
            report->over_count ? arena_printf(arena, "; %zu over the limit", report->over_count)
                               : "",
            report->failure_count ? arena_printf(arena, "; %zu of %zu contexts not audited",
                                                 report->failure_count, report->clusters.count)
                                  : ""));
}

void report_print_table(const struct printer *printer, const struct report *report)
{
    struct arena *arena = printer->arena;
    bool wide = printer->format == OUTPUT_WIDE;
    bool fleet = report->clusters.items[0].context != NULL;
    bool scoped = false;
    LIST_EACH (shown, report->quotas) {
        scoped |= (*shown)->quota->scopes.count > 0;
    }
    /* A sentence for each scoped quota suits a few quotas, and a column suits many. */
    bool scope_column = wide || (scoped && report->quotas.count > 20);
    const struct column columns[] = {
        {"CONTEXT", .hidden = !fleet},
        {"NAMESPACE", .hidden = !report->all_namespaces && !fleet},
        {.heading = "QUOTA"},
        {.heading = "RESOURCE"},
        {"STORED", .right = true},
        {"ACTUAL", .right = true},
        {"HARD", .right = true},
        {"USE", .right = true},
        {.heading = "STATE"},
        {"CAUSE", .hidden = !wide},
        {"SCOPE", .hidden = !scope_column},
    };
    struct table table = {printer, columns, COUNT_OF(columns), {0}};
    LIST_EACH (line, report->lines) {
        const struct audit_quota *quota = line->quota->quota;
        const struct audit_row *row = line->row;
        struct row_words words = row_words(arena, row);
        const char *scope = scopes_describe(arena, &quota->scopes);
        table_add(&table, (struct cell[]){{line->quota->context, STYLE_PLAIN},
                                          {quota->namespace, STYLE_PLAIN},
                                          {quota->name, STYLE_PLAIN},
                                          {printer_key(printer, row->key), STYLE_PLAIN},
                                          {words.stored, STYLE_PLAIN},
                                          {words.actual, STYLE_PLAIN},
                                          {words.hard, STYLE_PLAIN},
                                          {words.use, words.use_style},
                                          {words.state, words.state_style},
                                          {row->cause ? row->cause->code : NULL, STYLE_PLAIN},
                                          {scope || wide ? scope : "", STYLE_FAINT}});
    }
    if (report->lines.count) {
        table_print(&table);
    }
    if (printer->no_headers) {
        return;
    }
    print_remarks(printer, report, !scope_column);
    if ((report->all_namespaces || fleet) && report->quota_count) {
        print_summary(printer, report);
    }
}
