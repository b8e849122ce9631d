/* An audit in Prometheus' text format. What is unknown has no sample, so it is never taken for 0.
 */
#include "output/report.h"

/* The bytes taken by a control or reordering character at the start of the text, or 0. */
static size_t control_length(const unsigned char *text)
{
    if (text[0] == 0xc2 && text[1] >= 0x80 && text[1] <= 0x9f) {
        return 2;
    }
    if (text[0] == 0xe2 && ((text[1] == 0x80 && text[2] >= 0xa8 && text[2] <= 0xae) ||
                            (text[1] == 0x81 && text[2] >= 0xa6 && text[2] <= 0xa9))) {
        return 3;
    }
    return text[0] < ' ' || text[0] == 0x7f;
}

/* text_printable will not do. It follows the locale, and it can make two names equal, whereupon
 * a collector rejects the whole file. So such bytes are spelled out, as \x1b. */
static void write_label(const struct printer *printer, const char *before, const char *name,
                        const char *value)
{
    json_t *as_utf8 = json_string(value);
    size_t to_spell = 0;
    fprintf(printer->stream, "%s%s=\"", before, name);
    for (const unsigned char *each = (const unsigned char *)value; *each; each++) {
        to_spell = to_spell ? to_spell : control_length(each);
        if (to_spell || (*each >= 0x80 && !as_utf8)) {
            fprintf(printer->stream, "\\\\x%02x", *each);
            to_spell -= to_spell > 0;
        } else {
            fprintf(printer->stream, *each == '"' || *each == '\\' ? "\\%c" : "%c", *each);
        }
    }
    fputc('"', printer->stream);
    json_decref(as_utf8);
}

static void write_family(const struct printer *printer, const char *name, const char *help)
{
    fprintf(printer->stream, "# HELP kubectl_quota_%s %s\n# TYPE kubectl_quota_%s gauge\n", name,
            help, name);
}

/* Leaves the labels open for more. */
static void begin_sample(const struct printer *printer, const char *name,
                         const struct report_line *line)
{
    const char *context = line->quota->context;
    fprintf(printer->stream, "kubectl_quota_%s{", name);
    if (context) {
        write_label(printer, "", "context", context);
    }
    write_label(printer, context ? "," : "", "namespace", line->quota->quota->namespace);
    write_label(printer, ",", "quota", line->quota->quota->name);
    write_label(printer, ",", "resource", line->row->key);
}

static void end_sample(const struct printer *printer, millis value)
{
    struct arena scratch = {0};
    millis size = value < 0 ? -value : value;
    fprintf(printer->stream, "} %s%s", value < 0 ? "-" : "", millis_digits(&scratch, size / 1000));
    if (size % 1000) {
        fprintf(printer->stream, ".%03d", (int)(size % 1000));
    }
    fputc('\n', printer->stream);
    arena_free(&scratch);
}

void report_print_prometheus(const struct printer *printer, const struct report *report)
{
    static const char *const FAMILIES[][2] = {
        {"hard", "The limit in spec.hard, in cores, bytes or objects."},
        {"stored", "The usage in status.used, by which admission decides."},
        {"actual", "The usage as recounted from the objects."},
        {"drift", "Stored minus actual usage."},
    };
    for (size_t family = 0; family < COUNT_OF(FAMILIES); family++) {
        write_family(printer, FAMILIES[family][0], FAMILIES[family][1]);
        LIST_EACH (line, report->lines) {
            const struct audit_row *row = line->row;
            const struct quantity values[] = {row->hard, row->stored, row->actual, row_drift(row)};
            if (values[family].present && !values[family].too_large) {
                begin_sample(printer, FAMILIES[family][0], line);
                end_sample(printer, values[family].value);
            }
        }
    }
    write_family(printer, "state", "1 for the state: ok, drift, inert, changing or unchecked.");
    LIST_EACH (line, report->lines) {
        begin_sample(printer, "state", line);
        write_label(printer, ",", "state", row_state_name(line->row->state));
        fputs("} 1\n", printer->stream);
    }
    write_family(printer, "up", "Whether the cluster could be audited.");
    LIST_EACH (cluster, report->clusters) {
        fputs("kubectl_quota_up", printer->stream);
        if (cluster->context) {
            write_label(printer, "{", "context", cluster->context);
            fputc('}', printer->stream);
        }
        fprintf(printer->stream, " %d\n", cluster->audit != NULL);
    }
}
