/* Which nodes get a DaemonSet's pod. */
#include "api/json_mapping.h"
#include "api/selector.h"
#include "base/text.h"
#include "explain/workload.h"

static bool term_matches(const NodeSelectorTerm *term, const struct object *node)
{
    const LabelSelector labels = {.match_expressions = term->match_expressions,
                                  .n_match_expressions = term->n_match_expressions};
    bool matches = term->n_match_expressions + term->n_match_fields > 0 &&
                   selector_matches(&labels, FIELD(node->metadata, labels));
    FIELD_EACH (field, term, match_fields) {
        matches &= selector_operator_holds((*field)->operator_, FIELD(*field, values),
                                           node->metadata->name);
    }
    return matches;
}

static bool is_selected(const PodSpec *spec, const struct object *node)
{
    const LabelSelector labels = {.match_labels = spec->node_selector,
                                  .n_match_labels = spec->n_node_selector};
    const NodeAffinity *affinity = spec->affinity ? spec->affinity->node_affinity : NULL;
    const NodeSelector *required =
        affinity ? affinity->required_during_scheduling_ignored_during_execution : NULL;
    bool attracted = !required;
    if (required) {
        FIELD_EACH (term, required, node_selector_terms) {
            attracted |= term_matches(*term, node);
        }
    }
    return attracted && selector_matches(&labels, FIELD(node->metadata, labels)) &&
           (!*spec->node_name || text_equal(spec->node_name, node->metadata->name));
}

static bool tolerates(const PodSpec *spec, const Taint *taint)
{
    /* The DaemonSet controller gives every pod these tolerations. */
    static const char *const GIVEN[][2] = {
        {"node.kubernetes.io/not-ready", "NoExecute"},
        {"node.kubernetes.io/unreachable", "NoExecute"},
        {"node.kubernetes.io/disk-pressure", "NoSchedule"},
        {"node.kubernetes.io/memory-pressure", "NoSchedule"},
        {"node.kubernetes.io/pid-pressure", "NoSchedule"},
        {"node.kubernetes.io/unschedulable", "NoSchedule"},
    };
    bool tolerated =
        text_equal(taint->effect, "PreferNoSchedule") ||
        (spec->host_network && text_equal(taint->key, "node.kubernetes.io/network-unavailable"));
    for (size_t index = 0; index < COUNT_OF(GIVEN); index++) {
        tolerated |=
            text_equal(taint->key, GIVEN[index][0]) && text_equal(taint->effect, GIVEN[index][1]);
    }
    FIELD_EACH (each, spec, tolerations) {
        const Toleration *toleration = *each;
        tolerated |= (!*toleration->effect || text_equal(toleration->effect, taint->effect)) &&
                     (!*toleration->key || text_equal(toleration->key, taint->key)) &&
                     (text_equal(toleration->operator_, "Exists") ||
                      text_equal(toleration->value, taint->value));
    }
    return tolerated;
}

int64_t nodes_running(const struct objects *nodes, const PodSpec *spec)
{
    int64_t count = 0;
    LIST_EACH (node, *nodes) {
        bool runs = node->whole && is_selected(spec, node);
        if (runs) {
            FIELD_EACH (taint, node->node->spec, taints) {
                runs &= tolerates(spec, *taint);
            }
        }
        count += runs;
    }
    return count;
}

bool nodes_chosen_alike(const PodSpec *left, const PodSpec *right)
{
    static const char *const MEMBERS[] = {"nodeSelector", "affinity", "tolerations", "nodeName"};
    json_t *specs[] = {message_to_json(&left->base), message_to_json(&right->base)};
    bool alike = left->host_network == right->host_network;
    for (size_t index = 0; index < COUNT_OF(MEMBERS); index++) {
        const json_t *one = json_object_get(specs[0], MEMBERS[index]);
        const json_t *other = json_object_get(specs[1], MEMBERS[index]);
        alike &= one == other || json_equal(one, other);
    }
    json_decref(specs[0]);
    json_decref(specs[1]);
    return alike;
}
