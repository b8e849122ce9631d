/* The candidates that have to be read from somewhere. */
#include "base/text.h"
#include "complete.h"
#include "explain/workload.h"
#include "source/surroundings.h"

struct search {
    struct session *session;
    const char *namespace; /* NULL for all */
    const char *prefix;    /* of each name */
    struct map names;
};

static void add_text(struct search *search, const char *text)
{
    struct arena *arena = &search->session->arena;
    map_put(arena, &search->names, arena_printf(arena, "%s%s", search->prefix, text), NULL);
}

static void add_name(void *search, const struct object *object)
{
    add_text(search, object->metadata->name);
}

static void add_keys(void *context, const struct object *quota)
{
    struct search *search = context;
    const char *only = search->session->options.quota;
    if (quota->whole && (!only || text_equal(only, quota->metadata->name))) {
        FIELD_EACH (limit, quota->quota->spec, hard) {
            add_text(search, (*limit)->key);
        }
    }
}

/* The old ReplicaSets of every Deployment would bury the rest. */
static void add_topmost(void *context, const struct object *workload)
{
    struct search *search = context;
    if (!object_controller(workload)) {
        add_text(search, resource_label(&search->session->arena, workload->resource->kind,
                                        workload->metadata->name));
    }
}

static void visit(struct search *search, const char *const *resources, object_visit *add)
{
    struct source *source = &search->session->source;
    for (const char *const *resource = resources; *resource; resource++) {
        source_want(source, *resource, search->namespace, text_equal(*resource, QUOTAS));
    }
    source_wait(source);
    for (const char *const *resource = resources; *resource; resource++) {
        struct strings namespaces =
            store_namespaces(&source->cluster.store, &source->arena, *resource);
        LIST_EACH (namespace, namespaces) {
            if (!search->namespace || text_equal(*namespace, search->namespace)) {
                store_visit(&source->cluster.store, *resource, *namespace, add, search);
            }
        }
    }
}

static void find_namespaces(struct search *search)
{
    struct session *session = search->session;
    search->namespace = NULL;
    visit(search, (const char *[]){NAMESPACES, NULL}, add_name);
    /* A dump seldom holds the Namespace objects. */
    struct strings dumped =
        store_namespaces(&session->source.cluster.store, &session->arena, QUOTAS);
    LIST_EACH (namespace, dumped) {
        add_text(search, *namespace);
    }
}

/* For "TYPE/NAME", with the type as it was spelled, and for "TYPE NAME". */
static void find_workloads(struct search *search, const char *typed)
{
    struct arena *arena = &search->session->arena;
    const struct strings *operands = &search->session->options.operands;
    const char *type = NULL;
    if (operands->count && !strchr(operands->items[0], '/')) {
        type = operands->items[0];
    } else if (strchr(typed, '/')) {
        type = arena_strndup(arena, typed, strcspn(typed, "/"));
        search->prefix = arena_printf(arena, "%s/", type);
    } else {
        visit(search, WORKLOAD_RESOURCES, add_topmost);
        return;
    }
    const struct resource *resource = catalog_find_typed(&(struct catalog){0}, type);
    if (resource && resource_is_workload(resource)) {
        visit(search, (const char *[]){resource->name, NULL}, add_name);
    }
}

static struct strings cluster_names(struct session *session, enum value_kind kind,
                                    const char *typed)
{
    struct selection selection = {0};
    session->options.connection.silent = true;
    session->options.connection.request_timeout = "2s";
    if (!session_open(session) ||
        !session_select(session, &session->source, &selection, &session->error)) {
        return (struct strings){0};
    }
    struct search search = {session, selection.namespace, .prefix = ""};
    if (kind == VALUE_NAMESPACE) {
        find_namespaces(&search);
    } else if (kind == VALUE_WORKLOAD) {
        find_workloads(&search, typed);
    } else {
        visit(&search, (const char *[]){QUOTAS, NULL}, kind == VALUE_KEY ? add_keys : add_name);
    }
    return map_sorted_keys(&session->arena, &search.names);
}

static struct strings kubeconfig_names(struct session *session, const char *section)
{
    struct strings names = {0};
    connection_list_names(&session->arena, &session->options.connection, section, &names,
                          &session->error);
    return names;
}

struct strings complete_names(struct session *session, enum value_kind kind, const char *typed)
{
    switch (kind) {
    case VALUE_CONTEXT:
        return kubeconfig_names(session, "contexts");
    case VALUE_CLUSTER:
        return kubeconfig_names(session, "clusters");
    case VALUE_USER:
        return kubeconfig_names(session, "users");
    case VALUE_NAMESPACE:
    case VALUE_QUOTA:
    case VALUE_KEY:
    case VALUE_WORKLOAD:
        return cluster_names(session, kind, typed);
    default:
        return (struct strings){0};
    }
}
