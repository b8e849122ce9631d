#include "source/recount.h"

#include "analysis/tally.h"
#include "base/moment.h"
#include "base/text.h"

enum {
    /* Stored usage is out of step for 30 ms at the 99th percentile of ordinary creates and deletes,
     * so most differences are gone by the second look, and one that lasts much longer is real. */
    SECOND_LOOK_MS = 100,
    CONFIRM_AFTER_MS = 400,
    LOOK_INTERVAL_MS = 150,
};

static struct listing *add_listing(struct recount *recount, const struct resource *resource,
                                   const char *namespace, bool whole)
{
    struct listing planned = source_listing(recount->source, resource, namespace, whole);
    struct listing *listing = ARENA_CLONE(&recount->arena, &planned);
    listing->context = recount;
    LIST_PUSH(&recount->arena, recount->listings, listing);
    return listing;
}

static void on_counted_item(struct listing *listing, struct arena *scratch, struct object *object)
{
    struct recount *recount = listing->context;
    recount->source->objects_read++;
    tally_object(&recount->audit, scratch, object);
}

static void on_counted_discard(struct listing *listing)
{
    struct audit *audit = &((struct recount *)listing->context)->audit;
    tally_restart(audit, listing->resource->name, listing->namespace);
    if (listing->gap) {
        tally_fail(audit, listing->resource->name, listing->namespace, listing->gap);
    }
}

static void stream_need(struct recount *recount, const struct need *need)
{
    bool each = source_prefers_each(need->namespaces.count, recount->source->namespaces_known);
    for (size_t index = 0; index < (each ? need->namespaces.count : 1); index++) {
        struct listing *listing = add_listing(
            recount, need->resource, each ? need->namespaces.items[index] : NULL, need->whole);
        listing->on_item = on_counted_item;
        listing->on_discard = on_counted_discard;
        listing_start(recount->source->http, listing);
    }
}

static void want_again(struct source *source, const char *resource,
                       const struct strings *namespaces, bool whole)
{
    LIST_EACH (namespace, *namespaces) {
        source_forget(source, resource, *namespace);
    }
    source_want_in(source, resource, namespaces, whole);
}

static void start_lists(struct recount *recount)
{
    struct source *source = recount->source;
    struct needs needs = tally_needs(&recount->arena, &recount->audit);
    source->cluster.now = http_server_time(source->http);
    LIST_EACH (each, needs) {
        const struct need *need = *each;
        const char *name = need->resource->name;
        bool devices = text_equal(name, DEVICE_CLAIMS);
        if (map_get(&recount->listed, name) || (devices && source->discovery)) {
            continue;
        }
        map_put(&recount->arena, &recount->listed, name, recount);
        if (devices || (recount->keep && !text_equal(name, QUOTAS))) {
            want_again(source, name, &need->namespaces,
                       need->resource->flags & RESOURCE_PROTOBUF || devices);
        } else if (!text_equal(name, QUOTAS)) {
            stream_need(recount, need);
        }
    }
}

/* What a ResourceClaim is charged can depend on device classes, and on the pod that it was made
 * for, so these few are kept and counted last. */
static void load_device_context(struct recount *recount)
{
    struct source *source = recount->source;
    const struct store *store = &source->cluster.store;
    if (!rules_allow(&source->cluster.rules, RULE_DEVICE_EXTENDED)) {
        return;
    }
    struct strings namespaces = store_namespaces(store, &recount->arena, DEVICE_CLAIMS);
    LIST_EACH (namespace, namespaces) {
        struct objects claims = store_list(store, &recount->arena, DEVICE_CLAIMS, *namespace);
        LIST_EACH (claim, claims) {
            source_want(source, DEVICE_CLASSES, NULL, true);
            if (object_annotation(claim, ANNOTATION_EXTENDED_CLAIM)) {
                source_want(source, PODS, *namespace, true);
            }
        }
    }
    source_wait(source);
}

void recount_count(struct recount *recount)
{
    if (!recount->source->http) {
        return;
    }
    source_wait(recount->source);
    load_device_context(recount);
    if (recount->keep) {
        tally_store(&recount->audit, NULL);
    } else {
        tally_store(&recount->audit, QUOTAS);
        tally_store(&recount->audit, DEVICE_CLAIMS);
    }
    audit_compare(&recount->audit);
    LIST_EACH (listing, recount->listings) {
        listing_free(*listing);
    }
    recount->listings.count = 0;
    recount->listed = (struct map){0};
}

bool recount_refuse_access(const char *namespace, struct error *error)
{
    return error_set(error,
                     "you may not list resourcequotas in namespace \"%s\". Check its name; the "
                     "\"view\" role there grants this",
                     namespace);
}

static bool check_quotas_read(struct recount *recount, struct error *error)
{
    const struct source *source = recount->source;
    const struct selection *selection = &recount->selection;
    const struct store *store = &source->cluster.store;
    const char *failed = QUOTAS;
    const struct gap *gap = store_gap(store, QUOTAS, selection->namespace);
    /* Files answer for all namespaces with whatever namespaces they hold. */
    if (!source->http && !selection->namespace &&
        store_namespaces(store, &recount->arena, QUOTAS).count) {
        gap = NULL;
    }
    if (!gap && selection->namespace_labels) {
        gap = store_gap(store, failed = NAMESPACES, NULL);
    }
    if (!gap || (recount->lenient && gap->kind <= GAP_FORBIDDEN)) {
        return true;
    }
    if (gap->kind == GAP_FORBIDDEN && text_equal(failed, QUOTAS)) {
        return selection->namespace
                   ? recount_refuse_access(selection->namespace, error)
                   : error_set(error, "you may not list resourcequotas across namespaces. Name "
                                      "your own with -n instead of -A");
    }
    if (gap->kind == GAP_UNREAD && selection->namespace) {
        return error_set(error, "%s: it has no resourcequotas of namespace \"%s\"", source->file,
                         selection->namespace);
    }
    const char *origin = source->http ? source->connection.server : source->file;
    const char *problem =
        gap->kind == GAP_FAILED ? gap->detail : gap_describe(&recount->arena, gap, failed);
    error_write(error, "%s", problem);
    return !strstr(problem, origin) && error_wrap(error, "%s", origin);
}

static bool check_names(struct recount *recount, struct error *error)
{
    const struct selection *selection = &recount->selection;
    if (selection->namespace && !recount->audit.quotas.count && !recount->may_be_missing) {
        enum existence existence = source_namespace_exists(recount->source, selection->namespace);
        recount->namespace_unverified = existence == MAY_EXIST;
        if (existence == DOES_NOT_EXIST) {
            return error_set(error, "namespace \"%s\" not found%s%s", selection->namespace,
                             recount->source->file ? " in " : "",
                             text_or(recount->source->file, ""));
        }
    }
    LIST_EACH (name, selection->names) {
        bool found = false;
        LIST_EACH (quota, recount->audit.quotas) {
            found |= text_equal((*quota)->name, *name);
        }
        if (!found) {
            return error_set(error, "resourcequota \"%s\" not found in %s%s", *name,
                             selection->namespace ? "namespace " : "any namespace",
                             text_or(selection->namespace, ""));
        }
    }
    return true;
}

bool recount_check(struct source *source, const struct selection *selection, struct error *error)
{
    struct recount recount = {source, *selection, .audit.cluster = &source->cluster};
    audit_add_quotas(&recount.audit, selection);
    bool possible = check_quotas_read(&recount, error) && check_names(&recount, error);
    recount_free(&recount);
    return possible;
}

bool recount_read_quotas(struct recount *recount, struct error *error)
{
    struct source *source = recount->source;
    struct audit *audit = &recount->audit;
    audit->cluster = &source->cluster;
    source->list_version = NULL;
    source_want(source, QUOTAS, recount->selection.namespace, true);
    if (recount->selection.namespace_labels) {
        source_want(source, NAMESPACES, NULL, false);
    }
    source_wait(source);
    recount->first_look_ms = steady_milliseconds();
    if (!check_quotas_read(recount, error)) {
        return false;
    }
    if (!source->http) {
        audit_store(audit, &recount->selection);
        return check_names(recount, error);
    }
    source->namespaces_known =
        store_namespaces(&source->cluster.store, &recount->arena, QUOTAS).count;
    audit_add_quotas(audit, &recount->selection);
    return check_names(recount, error);
}

void recount_narrow(struct recount *recount, struct strings resources)
{
    recount->selection.resources = resources;
    audit_free(&recount->audit);
    audit_add_quotas(&recount->audit, &recount->selection);
}

void recount_list(struct recount *recount)
{
    struct source *source = recount->source;
    struct audit *audit = &recount->audit;
    if (!source->http) {
        return;
    }
    bool discovers = audit_wants_discovery(audit);
    if (discovers) {
        source_start_discovery(source);
    }
    if (!recount->reads_all) {
        source_count_namespaces(source, audit->by_namespace.count);
    }
    if (discovers) {
        audit_bind_core(audit);
        start_lists(recount);
        source_discover(source);
    }
    audit_bind(audit);
    start_lists(recount);
}

bool recount_start(struct recount *recount, struct error *error)
{
    if (!recount_read_quotas(recount, error)) {
        return false;
    }
    recount_list(recount);
    return true;
}

static void look_again(struct recount *recount, const struct strings *namespaces)
{
    struct source *source = recount->source;
    source->list_version = NULL;
    want_again(source, QUOTAS, namespaces, true);
    source_wait(source);
    audit_reread(&recount->audit);
    start_lists(recount);
    recount_count(recount);
}

static void sleep_until(struct source *source, int64_t moment)
{
    for (int64_t left; (left = moment - steady_milliseconds()) > 0;) {
        http_poll(source->http, (int)left, -1);
    }
}

static void confirm(struct recount *recount, int64_t settle_ms)
{
    int64_t deadline = steady_milliseconds() + settle_ms;
    int64_t ripe = recount->first_look_ms + CONFIRM_AFTER_MS;
    int64_t next = recount->first_look_ms + SECOND_LOOK_MS;
    for (bool last = false; !last;) {
        struct strings namespaces = audit_reopen(&recount->audit, recount->keep);
        if (!namespaces.count) {
            return;
        }
        sleep_until(recount->source, next < deadline ? next : deadline);
        int64_t started = steady_milliseconds();
        look_again(recount, &namespaces);
        last = steady_milliseconds() >= deadline;
        if (started >= ripe || last) {
            audit_confirm(&recount->audit);
        }
        next = started + LOOK_INTERVAL_MS > ripe ? started + LOOK_INTERVAL_MS : ripe;
    }
}

void recount_finish(struct recount *recount, int64_t settle_ms)
{
    if (!recount->source->http) {
        return;
    }
    if (settle_ms >= 0) {
        confirm(recount, settle_ms);
    }
    if (audit_wants_gates(&recount->audit)) {
        source_read_gates(recount->source);
    }
    audit_diagnose(&recount->audit);
}

void recount_free(struct recount *recount)
{
    LIST_EACH (listing, recount->listings) {
        listing_free(*listing);
    }
    audit_free(&recount->audit);
    arena_free(&recount->arena);
}
