#include "source/family.h"

#include "api/json_mapping.h"
#include "api/selector.h"
#include "base/text.h"

static void on_workload(struct listing *listing, struct arena *scratch, struct object *object)
{
    struct family *family = listing->context;
    json_decref(family->json);
    family->json = json_incref(listing->item_json);
    source_keep(family->source, scratch, object);
}

static void on_owned(struct listing *listing, struct arena *scratch, struct object *object)
{
    struct family *family = listing->context;
    (void)scratch;
    object_prune(object);
    LIST_PUSH(&family->arena, family->kept, object_clone(&family->arena, object));
}

static void on_discard(struct listing *listing)
{
    struct family *family = listing->context;
    size_t count = 0;
    LIST_EACH (object, family->kept) {
        if (object->resource != listing->resource) {
            family->kept.items[count++] = *object;
        }
    }
    family->kept.count = count;
}

void family_start(struct family *family, struct source *source, const struct resource *resource,
                  const char *namespace, const char *name)
{
    /* In a field selector these would be syntax, and no workload has them in its name. */
    if (!source->http || strpbrk(name, "\\,=")) {
        return;
    }
    family->source = source;
    family->named =
        (struct listing){resource,
                         namespace,
                         .whole = true,
                         .field_selector = arena_printf(&family->arena, "metadata.name=%s", name),
                         .context = family,
                         .on_item = on_workload,
                         .on_discard = on_discard};
    listing_start(source->http, &family->named);
}

/* NULL for a CronJob, which has none. */
static const char *selector_of(struct family *family)
{
    json_t *written = json_inside(family->json, "spec", "selector");
    json_t *json = resource_is(family->named.resource, REPLICATION_CONTROLLERS)
                       ? json_pack("{sO}", "matchLabels", written)
                       : json_incref(written);
    struct error unused;
    const LabelSelector *selector =
        json ? message_from_json(&family->arena, &label_selector__descriptor, json, &unused) : NULL;
    json_decref(json);
    return selector ? selector_text(&family->arena, selector) : NULL;
}

/* These are read at the present and not at the quotas' version, so the server's cache can serve. */
static void want_owned(struct family *family, struct listing *listing, const char *resource)
{
    *listing =
        source_listing(family->source, resource_builtin(resource), family->named.namespace, true);
    listing->at_version = NULL;
    listing->label_selector = family->selector;
    listing->context = family;
    listing->on_item = on_owned;
    listing->on_discard = on_discard;
    listing_start(family->source->http, listing);
}

/* The whole list then tells what is there, or else why it cannot be read. */
static void on_revisions_listed(struct listing *listing)
{
    if (listing->gap) {
        source_want(((struct family *)listing->context)->source, REPLICA_SETS, listing->namespace,
                    true);
    }
}

bool family_want_revisions(struct family *family)
{
    if (!family->json) {
        return false;
    }
    family->selector = selector_of(family);
    if (resource_is(family->named.resource, DEPLOYMENTS)) {
        want_owned(family, &family->revisions, REPLICA_SETS);
        family->revisions.on_done = on_revisions_listed;
    }
    return true;
}

/* Only a hint at which requests are worth sending: the pods themselves decide. */
static bool says_it_has_pods(const struct family *family)
{
    const struct resource *resource = family->named.resource;
    const json_t *status = json_object_get(family->json, "status");
    bool daemons = resource_is(resource, DAEMON_SETS);
    bool revised = resource_is(resource, DEPLOYMENTS) || resource_is(resource, STATEFUL_SETS);
    const json_t *wanted = daemons ? json_object_get(status, "desiredNumberScheduled")
                                   : json_inside(family->json, "spec", "replicas");
    const char *have = daemons   ? "updatedNumberScheduled"
                       : revised ? "updatedReplicas"
                                 : "replicas";
    return json_integer_value(json_object_get(status, have)) >= json_integer_value(wanted);
}

static void put_kept(struct family *family, const char *resource)
{
    LIST_EACH (object, family->kept) {
        if (resource_is(object->resource, resource)) {
            store_put(&family->source->cluster.store, object);
        }
    }
}

bool family_read_pods(struct family *family)
{
    if (!text_is_set(family->selector) || !says_it_has_pods(family)) {
        return false;
    }
    want_owned(family, &family->pods, PODS);
    source_wait(family->source);
    if (family->pods.gap || family->revisions.gap) {
        return false;
    }
    static const char *const OWNED[] = {PODS, REPLICA_SETS};
    for (size_t index = 0; index < COUNT_OF(OWNED); index++) {
        put_kept(family, OWNED[index]);
        store_cover(&family->source->cluster.store, OWNED[index], family->named.namespace, NULL);
    }
    return true;
}

void family_restore(struct family *family)
{
    put_kept(family, REPLICA_SETS);
}

void family_free(struct family *family)
{
    listing_free(&family->named);
    listing_free(&family->revisions);
    listing_free(&family->pods);
    json_decref(family->json);
    arena_free(&family->arena);
}
