/* The audits of one or more clusters, filtered and sorted for showing. */
#pragma once

#include "analysis/audit.h"
#include "output/printer.h"

struct report_cluster {
    const char *context;       /* NULL unless several are audited */
    const struct audit *audit; /* NULL if it could not be audited: */
    const char *failure;
};

struct report_quota {
    const char *context;
    const struct audit_quota *quota;
    struct {
        LIST_OF(const struct audit_row *);
    } rows; /* those that are shown */
};

struct report_line {
    struct report_quota *quota;
    const struct audit_row *row;
    int rank;        /* higher comes first */
    size_t position; /* by name */
};

enum report_order {
    ORDER_NAME,
    ORDER_USE,
    ORDER_DRIFT,
};

/* Set the members down to `above`, and call report_build. */
struct report {
    struct {
        LIST_OF(struct report_cluster);
    } clusters;
    bool all_namespaces, problems_only;
    enum report_order order;
    int above; /* percent, or -1 */

    struct {
        LIST_OF(struct report_line);
    } lines;
    struct {
        LIST_OF(struct report_quota *);
    } quotas; /* in the order of their first lines */

    /* These count everything that was audited, shown or not. */
    size_t namespace_count, quota_count, failure_count, over_count;
    size_t row_counts[ROW_STATE_COUNT];
};

void report_build(struct arena *arena, struct report *report);

void report_print_table(const struct printer *printer, const struct report *report);
void report_print_data(const struct printer *printer, const struct report *report);
void report_print_prometheus(const struct printer *printer, const struct report *report);

/* A row as people see it, with its numbers in one unit. The browser shows the same. */
struct row_words {
    const char *stored, *actual, *hard, *drift, *use, *state;
    enum style use_style, state_style;
};

struct row_words row_words(struct arena *arena, const struct audit_row *row);

/* Whether --problems would show it. */
bool row_is_problem(const struct audit_quota *quota, const struct audit_row *row);

/* The message, the effect and the remedy in one paragraph. */
NEVER_NULL const char *cause_paragraph(struct arena *arena, const struct cause *cause);
