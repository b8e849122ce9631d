#include "output/explanation_view.h"

#include "base/text.h"
#include "output/table.h"
#include "quota/readable.h"

enum {
    LABEL_WIDTH = 11,
};

static const enum style VERDICT_STYLES[] = {STYLE_GOOD, STYLE_WARNING, STYLE_BAD};

static void print_gap(const struct printer *printer)
{
    print_line(printer, STYLE_PLAIN, "");
}

static void print_verdict(const struct printer *printer, enum verdict verdict, const char *sentence)
{
    struct strings lines =
        text_wrap(printer->arena, text_printable(printer->arena, sentence), printer->width);
    LIST_EACH (line, lines) {
        print_line(printer, VERDICT_STYLES[verdict], *line);
    }
}

static void print_labelled(const struct printer *printer, const char *label, const char *text)
{
    if (text) {
        print_paragraph(printer, arena_printf(printer->arena, "%-*s ", LABEL_WIDTH - 1, label),
                        LABEL_WIDTH, text);
    }
}

static void print_obstacle_table(const struct printer *printer,
                                 const struct explanation *explanation)
{
    struct arena *arena = printer->arena;
    const struct obstacle *first = explanation->obstacles.items;
    bool alike = true;
    bool several = false;
    LIST_EACH (obstacle, explanation->obstacles) {
        alike &= text_equal(obstacle->unit, first->unit) && obstacle->waiting == first->waiting;
        several |= obstacle->short_for_all.value != obstacle->short_for_one.value;
    }
    bool per_pod = alike && explanation->has_replicas && text_equal(first->unit, "pod");
    const struct column columns[] = {
        {.heading = "QUOTA"},
        {.heading = "RESOURCE"},
        {per_pod ? "PER POD" : "NEEDS", .right = true},
        {"FREE", .right = true},
        {several ? "SHORT FOR 1" : "SHORT", .right = true},
        {alike && first->waiting > 1
             ? arena_printf(arena, "SHORT FOR %lld", (long long)first->waiting)
             : "SHORT FOR ALL",
         .right = true, .hidden = !several},
    };
    struct table table = {printer, columns, COUNT_OF(columns), {0}};
    LIST_EACH (obstacle, explanation->obstacles) {
        const struct quantity values[] = {obstacle->each, obstacle->free, obstacle->short_for_one,
                                          obstacle->short_for_all};
        const char *texts[COUNT_OF(values)];
        readable_row(arena, obstacle->key, values, COUNT_OF(values), texts);
        table_add(&table, (struct cell[]){{obstacle->quota, STYLE_PLAIN},
                                          {printer_key(printer, obstacle->key), STYLE_PLAIN},
                                          {texts[0], STYLE_PLAIN},
                                          {texts[1], STYLE_PLAIN},
                                          {texts[2], STYLE_BAD},
                                          {texts[3], STYLE_BAD}});
    }
    print_gap(printer);
    table_print(&table);
}

static void print_obstacles(const struct printer *printer, const struct explanation *explanation)
{
    struct arena *arena = printer->arena;
    print_obstacle_table(printer, explanation);
    LIST_EACH (obstacle, explanation->obstacles) {
        print_gap(printer);
        if (explanation->obstacles.count > 1) {
            print_line(printer, STYLE_STRONG,
                       arena_printf(arena, "%s in %s", obstacle->key, obstacle->quota));
        }
        LIST_EACH (line, obstacle->origin) {
            const char *label = explanation->has_replicas
                                    ? arena_printf(arena, "Per %s", obstacle->unit)
                                    : "Charge";
            print_labelled(printer, line == obstacle->origin.items ? label : "", *line);
        }
        print_labelled(printer, "Held by", obstacle->held_by);
        print_labelled(printer, "Stored", obstacle->stored);
    }
}

/* Those that the table of obstacles does not show. */
static void print_refusals(const struct printer *printer, const struct explanation *explanation)
{
    bool first = true;
    LIST_EACH (refusal, explanation->refusals) {
        if (refusal->reason == REFUSAL_EXCEEDED && refusal->shortfalls.count &&
            printer->format != OUTPUT_WIDE) {
            continue;
        }
        if (first) {
            print_gap(printer);
        }
        print_labelled(printer, first ? "Refusal" : "",
                       refusal->limit_range ? arena_printf(printer->arena, "%s (LimitRange \"%s\")",
                                                           refusal->message, refusal->limit_range)
                                            : refusal->message);
        first = false;
    }
}

static void print_fix(const struct printer *printer, const struct fix *fix)
{
    print_paragraph(printer, "- ", 2, fix->description);
    print_commands(printer, 4, &fix->commands);
    LIST_EACH (edit, fix->edits) {
        if (!fix->commands.count) {
            print_line(printer, STYLE_PLAIN,
                       arena_printf(printer->arena, "    %s: %s", edit->path, edit->value));
        }
    }
}

static void print_fixes(const struct printer *printer, const struct explanation *explanation,
                        bool own_only)
{
    size_t count = 0;
    LIST_EACH (fix, explanation->fixes) {
        count += !own_only || !fix->for_namespace;
    }
    if (count) {
        print_gap(printer);
        print_line(printer, STYLE_STRONG, count > 1 ? "To fix it, do one of these:" : "To fix it:");
    }
    LIST_EACH (fix, explanation->fixes) {
        if (!own_only || !fix->for_namespace) {
            print_fix(printer, fix);
        }
    }
}

static void print_notes(const struct printer *printer, const struct strings *notes)
{
    if (notes->count) {
        print_gap(printer);
    }
    LIST_EACH (note, *notes) {
        print_paragraph(printer, "", 2, *note);
    }
}

static void print_one(const struct printer *printer, const struct explanation *explanation,
                      bool with_namespace, bool in_bundle)
{
    print_verdict(printer, explanation->verdict,
                  with_namespace ? arena_printf(printer->arena, "%s: %s", explanation->namespace,
                                                explanation->summary)
                                 : explanation->summary);
    if (explanation->obstacles.count) {
        print_obstacles(printer, explanation);
    }
    print_refusals(printer, explanation);
    print_notes(printer, &explanation->notes);
    print_fixes(printer, explanation, in_bundle);
}

void explanation_print(const struct printer *printer, const struct explanation *explanation,
                       bool with_namespace)
{
    print_one(printer, explanation, with_namespace, false);
}

static void print_rule(const struct printer *printer)
{
    print_gap(printer);
    print_line(printer, STYLE_FAINT, "--------");
}

void explanations_print_each(const struct printer *printer, const struct explanations *explanations,
                             bool with_namespace)
{
    LIST_EACH (explanation, *explanations) {
        if (explanation != explanations->items) {
            print_rule(printer);
        }
        explanation_print(printer, explanation, with_namespace);
    }
}

static const char *bundle_verdict(struct arena *arena, const struct explanations *explanations)
{
    size_t counts[VERDICT_REFUSED + 1] = {0};
    LIST_EACH (explanation, *explanations) {
        counts[explanation->verdict]++;
    }
    if (counts[VERDICT_REFUSED]) {
        return arena_printf(
            arena,
            "This does not fit: %zu of %zu objects would be refused, or lack pods or claims.",
            counts[VERDICT_REFUSED], explanations->count);
    }
    return counts[VERDICT_UNKNOWN]
               ? arena_printf(arena, "Whether this fits is unknown for %zu of %zu objects.",
                              counts[VERDICT_UNKNOWN], explanations->count)
               : arena_printf(arena, "All %zu objects fit.", explanations->count);
}

/* The workloads and whatever is not admitted; with -o wide, everything. */
static void print_overview(const struct printer *printer, const struct explanations *explanations,
                           bool with_namespace)
{
    struct arena *arena = printer->arena;
    const struct column columns[] = {{"NAMESPACE", .hidden = !with_namespace},
                                     {.heading = "OBJECT"},
                                     {.heading = "VERDICT"},
                                     {"PODS THAT FIT", .right = true}};
    struct table table = {printer, columns, COUNT_OF(columns), {0}};
    LIST_EACH (each, *explanations) {
        if (each->has_replicas || each->verdict != VERDICT_ADMITTED ||
            printer->format == OUTPUT_WIDE || printer->no_headers) {
            const char *pods =
                arena_printf(arena, "%lld/%lld", (long long)each->fit, (long long)each->wanted);
            table_add(&table,
                      (struct cell[]){{text_or(each->namespace, NULL), STYLE_PLAIN},
                                      {resource_label(arena, each->kind, each->name), STYLE_PLAIN},
                                      {verdict_name(each->verdict), VERDICT_STYLES[each->verdict]},
                                      {each->has_replicas ? pods : NULL, STYLE_PLAIN}});
        }
    }
    if (table.rows.count && !printer->no_headers) {
        print_gap(printer);
    }
    if (table.rows.count) {
        table_print(&table);
    }
}

void explanations_print_bundle(const struct printer *printer,
                               const struct explanations *explanations)
{
    struct arena *arena = printer->arena;
    struct map namespaces = {0}; /* each with the fix that is for all of it */
    struct map said = {0};
    struct strings notes = {0};
    LIST_EACH (explanation, *explanations) {
        if (*explanation->namespace && !map_get(&namespaces, explanation->namespace)) {
            struct fix *last = explanation->fixes.count ? LIST_LAST(explanation->fixes) : NULL;
            map_put(arena, &namespaces, explanation->namespace,
                    last && last->for_namespace ? last : NULL);
        }
    }
    if (printer->no_headers) {
        print_overview(printer, explanations, namespaces.count > 1);
        return;
    }
    print_verdict(printer, explanations_verdict(explanations), bundle_verdict(arena, explanations));
    print_overview(printer, explanations, namespaces.count > 1);
    LIST_EACH (explanation, *explanations) {
        if (explanation->refusals.count) {
            print_rule(printer);
            print_one(printer, explanation, namespaces.count > 1, true);
            continue;
        }
        LIST_EACH (note, explanation->notes) {
            if (!map_get(&said, *note)) {
                map_put(arena, &said, *note, &said);
                LIST_PUSH(arena, notes,
                          arena_printf(arena, "%s: %s",
                                       resource_label(arena, explanation->kind, explanation->name),
                                       *note));
            }
        }
    }
    struct strings sorted = map_sorted_keys(arena, &namespaces);
    LIST_EACH (namespace, sorted) {
        const struct fix *fix = map_get(&namespaces, *namespace);
        if (fix) {
            print_rule(printer);
            print_line(printer, STYLE_STRONG, "To make room for all of it:");
            print_fix(printer, fix);
        }
    }
    print_notes(printer, &notes);
}
