#include "source/mirror.h"

#include <poll.h>

#include "analysis/tally.h"
#include "base/moment.h"
#include "base/text.h"
#include "client/discovery.h"
#include "client/reply.h"
#include "source/recount.h"
#include "source/surroundings.h"

enum {
    DISCOVERY_REST_MS = 10000,
    /* A watch is silent whether the cluster is quiet or the network has gone, so now and then the
     * server is asked something small. */
    PULSE_EVERY_MS = 10000,
    PULSE_OVERDUE_MS = 4000,
};

static const char *const CHARGED_RESOURCES[] = {PODS, CLAIMS, EVENTS, NULL};
static const char *const *const EXPLAINING[] = {CHARGED_RESOURCES, WORKLOAD_RESOURCES,
                                                ADMISSION_RESOURCES};

/* One resource. The server allows few streams, so a feed is for all namespaces where it can be. */
struct supply {
    struct feed all, home; /* a feed without a resource is not in use */
    bool unserved;         /* the store has been told that the catalog lacks it */
};

#define FEED_EACH(feed, supply)                                                                    \
    for (struct feed * (feed) = &(supply)->all; (feed);                                            \
         (feed) = (feed) == &(supply)->all ? &(supply)->home : NULL)

static void want(struct mirror *mirror, const char *resource)
{
    static const struct gap LOADING = {GAP_UNREAD, "we are still reading the"};
    struct store *store = &mirror->source->cluster.store;
    if (!map_get(&mirror->supplies, resource)) {
        map_put(&mirror->arena, &mirror->supplies, arena_strdup(&mirror->arena, resource),
                ARENA_NEW(&mirror->arena, struct supply));
        store_cover(store, resource, NULL, &LOADING);
    }
}

static void on_change(void *context, const struct object *object)
{
    struct mirror *mirror = context;
    const char *namespace = NULL;
    if (object) {
        namespace = resource_is(object->resource, NAMESPACES)
                        ? object->metadata->name
                        : text_or(object->metadata->namespace_, NULL);
        const PodSpec *pod = object_pod_spec(object);
        if (pod && pod->n_resource_claims) {
            want(mirror, DEVICE_CLAIM_TEMPLATES);
        }
    }
    mirror->on_change(mirror->context, namespace, object);
}

static void use_feed(struct mirror *mirror, struct feed *feed, const struct resource *resource,
                     const char *namespace)
{
    if (!feed->resource) {
        *feed = (struct feed){mirror->source, resource, namespace, mirror, .on_change = on_change};
    }
}

static const struct supply *quota_supply(const struct mirror *mirror)
{
    return map_get(&mirror->supplies, QUOTAS);
}

static void choose_feeds(struct mirror *mirror, struct supply *supply,
                         const struct resource *resource)
{
    bool namespaced = resource_is_namespaced(resource);
    bool across =
        mirror->wide && (resource_is(resource, QUOTAS) || quota_supply(mirror)->all.filled);
    if (across || !namespaced) {
        use_feed(mirror, &supply->all, resource, NULL);
    }
    if (namespaced && (!supply->all.resource || supply->all.refused)) {
        use_feed(mirror, &supply->home, resource, mirror->home);
    } else if (supply->all.filled && supply->home.resource) {
        feed_free(&supply->home);
        supply->home = (struct feed){0};
        store_cover(&mirror->source->cluster.store, resource->name, mirror->home, NULL);
    }
}

static void discover(struct mirror *mirror)
{
    struct catalog *catalog = &mirror->source->cluster.catalog;
    size_t known = catalog->by_name.count;
    size_t stale = catalog->stale_groups.count;
    catalog->stale_groups.count = 0;
    discovery_finish(discovery_start(mirror->source->http, catalog));
    mirror->discovered_at = steady_milliseconds();
    mirror->wants_discovery = !catalog->discovered || catalog->stale_groups.count;
    if (known != catalog->by_name.count || stale != catalog->stale_groups.count) {
        on_change(mirror, NULL);
    }
}

static void want_owners(struct mirror *mirror)
{
    struct source *source = mirror->source;
    while (mirror->owner_kinds < source->owners.count) {
        const OwnerReference *owner = source->owners.items[mirror->owner_kinds++];
        const struct resource *resource =
            catalog_find_kind(&source->cluster.catalog, owner->api_version, owner->kind);
        if (cluster_wants_discovery(&source->cluster, resource ? resource->name : "")) {
            discover(mirror);
            resource = catalog_find_kind(&source->cluster.catalog, owner->api_version, owner->kind);
        }
        if (resource && resource_is_namespaced(resource)) {
            want(mirror, resource->name);
        }
    }
}

/* Gives the moment at which the supply next has something to start. */
static int64_t advance_supply(struct mirror *mirror, struct arena *scratch, const char *name)
{
    struct cluster *cluster = &mirror->source->cluster;
    struct supply *supply = map_get(&mirror->supplies, name);
    if (cluster_wants_discovery(cluster, name)) {
        discover(mirror);
    }
    const struct resource *resource = catalog_find(&cluster->catalog, name);
    if (resource) {
        choose_feeds(mirror, supply, resource);
    } else if (!supply->unserved) {
        store_cover(&cluster->store, name, NULL, catalog_gap(scratch, &cluster->catalog, name));
        on_change(mirror, NULL);
    }
    supply->unserved = !resource;
    int64_t due = INT64_MAX;
    FEED_EACH (feed, supply) {
        if (feed->resource) {
            feed_advance(feed, steady_milliseconds());
            due = feed_due(feed) < due ? feed_due(feed) : due;
        }
    }
    return due;
}

static int64_t advance(struct mirror *mirror)
{
    struct arena scratch = {0};
    int64_t now = steady_milliseconds();
    if (!mirror->pulse.transfer && now >= mirror->pulse_at + PULSE_EVERY_MS) {
        mirror->pulse_at = now;
        http_start(mirror->source->http, &mirror->pulse);
    }
    if (mirror->wants_discovery && now >= mirror->discovered_at + DISCOVERY_REST_MS) {
        discover(mirror);
    }
    /* Owners can wait for the first lists. */
    if (mirror_status(mirror).state != MIRROR_LOADING) {
        want_owners(mirror);
    }
    if (quota_supply(mirror)->all.filled) {
        want(mirror, NAMESPACES);
    }
    int64_t due = INT64_MAX;
    struct strings names = map_sorted_keys(&scratch, &mirror->supplies);
    LIST_EACH (name, names) {
        int64_t next = advance_supply(mirror, &scratch, *name);
        due = next < due ? next : due;
    }
    arena_free(&scratch);
    mirror->source->cluster.now = http_server_time(mirror->source->http);
    return due;
}

void mirror_poll(struct mirror *mirror, int timeout_ms, int wake_fd)
{
    if (!mirror->source->http) {
        poll(&(struct pollfd){.fd = wake_fd, .events = POLLIN}, 1, timeout_ms);
        return;
    }
    int64_t left = advance(mirror) - steady_milliseconds();
    http_poll(mirror->source->http, left < timeout_ms ? (int)left : timeout_ms, wake_fd);
    advance(mirror);
}

static void read_quotas(struct mirror *mirror)
{
    struct arena scratch = {0};
    advance_supply(mirror, &scratch, QUOTAS);
    arena_free(&scratch);
    source_wait(mirror->source);
}

bool mirror_open(struct mirror *mirror, struct error *error)
{
    struct source *source = mirror->source;
    struct selection first = mirror->selection;
    mirror->home = text_or(first.namespace, source->namespace);
    mirror->wide = !first.namespace;
    if (!source->http) {
        return recount_check(source, &first, error);
    }
    mirror->pulse = (struct http_request){.path = "/version", .accept = MEDIA_JSON};
    mirror->pulse_at = steady_milliseconds();
    want(mirror, QUOTAS);
    read_quotas(mirror);
    if (quota_supply(mirror)->all.refused) {
        read_quotas(mirror);
        first.namespace = quota_supply(mirror)->home.filled ? mirror->home : NULL;
    }
    if (!recount_check(source, &first, error)) {
        return false;
    }
    if (first.namespace) {
        source_want_namespace(source, first.namespace);
    }
    for (size_t index = 0; index < COUNT_OF(EXPLAINING); index++) {
        for (const char *const *resource = EXPLAINING[index]; *resource; resource++) {
            want(mirror, *resource);
        }
    }
    mirror_provide(mirror, &first);
    return true;
}

void mirror_provide(struct mirror *mirror, const struct selection *selection)
{
    struct cluster *cluster = &mirror->source->cluster;
    if (!mirror->source->http) {
        return;
    }
    struct audit audit = {.cluster = cluster};
    audit_add_quotas(&audit, selection);
    if (audit_wants_discovery(&audit)) {
        discover(mirror);
    }
    audit_bind(&audit);
    struct needs needs = tally_needs(&audit.arena, &audit);
    LIST_EACH (need, needs) {
        want(mirror, (*need)->resource->name);
        if (resource_is((*need)->resource, DEVICE_CLAIMS)) {
            want(mirror, DEVICE_CLASSES);
        }
    }
    LIST_EACH (quota, audit.quotas) {
        LIST_EACH (row, (*quota)->rows) {
            /* Its definition may have been installed since. */
            mirror->wants_discovery |=
                row->meaning.resource && !catalog_find(&cluster->catalog, row->meaning.resource);
            /* If it differs, the audit will try whether a feature gate charges devices to it. */
            if (row->meaning.extended && rules_allow(&cluster->rules, RULE_DEVICE_EXTENDED) &&
                catalog_find(&cluster->catalog, DEVICE_CLAIMS)) {
                want(mirror, DEVICE_CLAIMS);
                want(mirror, DEVICE_CLASSES);
            }
        }
    }
    audit_free(&audit);
}

void mirror_widen(struct mirror *mirror)
{
    mirror->wide = true;
}

void mirror_reread(struct mirror *mirror)
{
    MAP_EACH (entry, &mirror->supplies) {
        FEED_EACH (feed, (struct supply *)entry->value) {
            feed_reread(feed);
        }
    }
    mirror->wants_discovery |= mirror->discovered_at != 0;
    mirror->discovered_at = 0;
}

bool mirror_can_explain(const struct mirror *mirror, const char *namespace)
{
    for (size_t index = 0; mirror->source->http && index < COUNT_OF(EXPLAINING); index++) {
        for (const char *const *resource = EXPLAINING[index]; *resource; resource++) {
            const struct gap *gap = store_gap(&mirror->source->cluster.store, *resource, namespace);
            if (gap && gap->kind == GAP_UNREAD) {
                return false;
            }
        }
    }
    return true;
}

int64_t mirror_known_until(const struct mirror *mirror, const char *resource)
{
    const struct supply *supply = map_get(&mirror->supplies, resource);
    return !supply ? 0 : supply->all.filled ? supply->all.known_until : supply->home.known_until;
}

static void note_stale(struct mirror_status *status, int64_t since, const char *problem)
{
    if (status->state != MIRROR_STALE || since < status->stale_since) {
        status->state = MIRROR_STALE;
        status->stale_since = since;
        error_write(&status->problem, "%s", problem);
    }
}

static void add_feed(struct mirror_status *status, const struct feed *feed)
{
    bool rereading = feed->filled && !feed->polling && feed->phase <= FEED_LISTING;
    status->lists++;
    status->lists_done += feed->tried && !rereading;
    if (*feed->problem.message) {
        note_stale(status, feed->known_until, feed->problem.message);
    } else if (feed->filled && feed->polling && status->state == MIRROR_LIVE) {
        status->state = MIRROR_POLLING;
    }
}

struct mirror_status mirror_status(const struct mirror *mirror)
{
    if (!mirror->source->http) {
        return (struct mirror_status){MIRROR_FILES, .reach = REACH_ALL};
    }
    struct mirror_status status = {.state = MIRROR_LIVE};
    const struct feed *quotas = &quota_supply(mirror)->all;
    status.reach = quotas->filled ? REACH_ALL : quotas->refused ? REACH_REFUSED : REACH_HOME;
    MAP_EACH (entry, &mirror->supplies) {
        struct supply *supply = entry->value;
        status.lists += !supply->all.resource && !supply->home.resource && !supply->unserved;
        FEED_EACH (feed, supply) {
            if (feed->resource) {
                add_feed(&status, feed);
            }
        }
    }
    if (status.state != MIRROR_STALE && status.lists_done < status.lists) {
        status.state = MIRROR_LOADING;
        status.objects = mirror->source->objects_read;
        return status;
    }
    if (mirror->pulse.transfer && steady_milliseconds() >= mirror->pulse_at + PULSE_OVERDUE_MS) {
        note_stale(&status, mirror->pulse_at, "the server does not answer");
    }
    status.lists = status.lists_done = 0;
    return status;
}

void mirror_free(struct mirror *mirror)
{
    MAP_EACH (entry, &mirror->supplies) {
        FEED_EACH (feed, (struct supply *)entry->value) {
            feed_free(feed);
        }
    }
    http_cancel(mirror->source->http, &mirror->pulse);
    buffer_free(&mirror->pulse.reply);
    arena_free(&mirror->arena);
}
