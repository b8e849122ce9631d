#include "source/focus.h"

#include "api/json_mapping.h"
#include "api/selector.h"
#include "base/text.h"

static void on_workload(struct listing *listing, struct arena *scratch, struct object *object)
{
    struct focus *focus = listing->context;
    json_decref(focus->json);
    focus->json = json_incref(listing->item_json);
    source_keep(focus->source, scratch, object);
}

static void on_owned(struct listing *listing, struct arena *scratch, struct object *object)
{
    struct focus *focus = listing->context;
    (void)scratch;
    object_prune(object);
    LIST_PUSH(&focus->arena, focus->kept, object_clone(&focus->arena, object));
}

static void on_discard(struct listing *listing)
{
    struct focus *focus = listing->context;
    size_t count = 0;
    LIST_EACH (object, focus->kept) {
        if (object->resource != listing->resource) {
            focus->kept.items[count++] = *object;
        }
    }
    focus->kept.count = count;
}

void focus_start(struct focus *focus, struct source *source, const struct resource *resource,
                 const char *namespace, const char *name)
{
    /* In a field selector these would be syntax, and no workload has them in its name. */
    if (!source->http || strpbrk(name, "\\,=")) {
        return;
    }
    focus->source = source;
    focus->named =
        (struct listing){resource,
                         namespace,
                         .whole = true,
                         .field_selector = arena_printf(&focus->arena, "metadata.name=%s", name),
                         .context = focus,
                         .on_item = on_workload,
                         .on_discard = on_discard};
    listing_start(source->http, &focus->named);
}

/* NULL for a CronJob, which has none. */
static const char *selector_of(struct focus *focus)
{
    json_t *written = json_object_get(json_object_get(focus->json, "spec"), "selector");
    json_t *json = resource_is(focus->named.resource, REPLICATION_CONTROLLERS)
                       ? json_pack("{sO}", "matchLabels", written)
                       : json_incref(written);
    struct error unused;
    const LabelSelector *selector =
        json ? message_from_json(&focus->arena, &label_selector__descriptor, json, &unused) : NULL;
    json_decref(json);
    return selector ? selector_text(&focus->arena, selector) : NULL;
}

/* These are read at the present and not at the quotas' version, so the server's cache can serve. */
static void want_owned(struct focus *focus, struct listing *listing, const char *resource)
{
    *listing =
        source_listing(focus->source, resource_builtin(resource), focus->named.namespace, true);
    listing->at_version = NULL;
    listing->label_selector = focus->selector;
    listing->context = focus;
    listing->on_item = on_owned;
    listing->on_discard = on_discard;
    listing_start(focus->source->http, listing);
}

/* The whole list then tells what is there, or else why it cannot be read. */
static void on_revisions_listed(struct listing *listing)
{
    if (listing->gap) {
        source_want(((struct focus *)listing->context)->source, REPLICA_SETS, listing->namespace,
                    true);
    }
}

bool focus_want_revisions(struct focus *focus)
{
    if (!focus->json) {
        return false;
    }
    focus->selector = selector_of(focus);
    if (resource_is(focus->named.resource, DEPLOYMENTS)) {
        want_owned(focus, &focus->revisions, REPLICA_SETS);
        focus->revisions.on_done = on_revisions_listed;
    }
    return true;
}

/* Only a hint at which requests are worth sending: the pods themselves decide. */
static bool says_it_has_pods(const struct focus *focus)
{
    const struct resource *resource = focus->named.resource;
    const json_t *status = json_object_get(focus->json, "status");
    bool daemons = resource_is(resource, DAEMON_SETS);
    bool revised = resource_is(resource, DEPLOYMENTS) || resource_is(resource, STATEFUL_SETS);
    const json_t *wanted = daemons
                               ? json_object_get(status, "desiredNumberScheduled")
                               : json_object_get(json_object_get(focus->json, "spec"), "replicas");
    const char *have = daemons   ? "updatedNumberScheduled"
                       : revised ? "updatedReplicas"
                                 : "replicas";
    return json_integer_value(json_object_get(status, have)) >= json_integer_value(wanted);
}

static void put_kept(struct focus *focus, const char *resource)
{
    LIST_EACH (object, focus->kept) {
        if (resource_is(object->resource, resource)) {
            store_put(&focus->source->cluster.store, object);
        }
    }
}

bool focus_read_pods(struct focus *focus)
{
    if (!text_is_set(focus->selector) || !says_it_has_pods(focus)) {
        return false;
    }
    want_owned(focus, &focus->pods, PODS);
    source_wait(focus->source);
    if (focus->pods.gap || focus->revisions.gap) {
        return false;
    }
    static const char *const OWNED[] = {PODS, REPLICA_SETS};
    for (size_t index = 0; index < COUNT_OF(OWNED); index++) {
        put_kept(focus, OWNED[index]);
        store_cover(&focus->source->cluster.store, OWNED[index], focus->named.namespace, NULL);
    }
    return true;
}

void focus_restore(struct focus *focus)
{
    put_kept(focus, REPLICA_SETS);
}

void focus_free(struct focus *focus)
{
    listing_free(&focus->named);
    listing_free(&focus->revisions);
    listing_free(&focus->pods);
    json_decref(focus->json);
    arena_free(&focus->arena);
}
