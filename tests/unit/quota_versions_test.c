/* The rules of versions for which there is no real server to ask. */
#include "objects.h"
#include "quota/usage.h"

TEST(vendor_and_emulated_versions_get_the_right_rules)
{
    static const struct {
        const char *version;
        int emulated;
        enum rule rule;
        bool in_force;
    } CASES[] = {
        {"v1.30.4-eks-a737599", 0, RULE_SIDECARS, true},
        {"v1.25.9+k3s1", 0, RULE_PRIORITY_SCOPE_COUNTED, false},
        {"v1.25.10-gke.1200", 0, RULE_PRIORITY_SCOPE_COUNTED, true},
        {"1.23", 0, RULE_PRIORITY_SCOPE_COUNTED, false},
        {"v1.18.15", 0, RULE_ZERO_CHARGES_DROPPED, true},
        {"v1.34.3", 32, RULE_RESIZE, false},
        {"v1.34.3", 32, RULE_DEADLINE_UPDATES, true},
        {"v1.35.0", 0, RULE_DEVICE_EXTENDED, false},
        {"v1.40.0-alpha.1", 0, RULE_DEVICE_EXTENDED, true},
    };
    struct rules rules;
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        assert_true(rules_for_version(CASES[index].version, CASES[index].emulated, &rules));
        assert_int_equal(rules_have(&rules, CASES[index].rule), CASES[index].in_force);
    }
    assert_false(rules_for_version("v0.0.0-master", 0, &rules));
}

static const char *charge(struct arena *arena, const struct cluster *cluster,
                          const struct object *object, const char *key)
{
    struct usage usage = usage_of(&(struct evaluation){arena, cluster, &cluster->rules}, object);
    return text_or(quantity_text(arena, amounts_find(&usage.amounts, key)), "none");
}

TEST(from_1_37_a_resize_counts_as_the_largest_sum)
{
    struct arena arena = {0};
    struct object pod = object_written(
        &arena, PODS,
        "{'spec': {'containers': [{'name': 'a', 'resources': {'requests': {'cpu': 3}}},"
        "                         {'name': 'b', 'resources': {'requests': {'cpu': 1}}}]},"
        " 'status': {'containerStatuses': [{'name': 'a', 'resources': {'requests': {'cpu': 1}}},"
        "                                  {'name': 'b', 'resources': {'requests': {'cpu': "
        "4}}}]}}");
    struct cluster before = cluster_of_version("1.36");
    struct cluster after = cluster_of_version("1.37");
    assert_string_equal(charge(&arena, &before, &pod, "requests.cpu"), "7");
    assert_string_equal(charge(&arena, &after, &pod, "requests.cpu"), "5");
    arena_free(&arena);
}

static const char *device_claim(struct arena *arena, const char *name, const char *class,
                                bool for_pod)
{
    return arena_printf(
        arena,
        "{'metadata': {'name': '%s', 'namespace': 'n' %s},"
        " 'spec': {'devices': {'requests': [{'exactly': {'deviceClassName': '%s', 'count': 3}}]}}}",
        name,
        for_pod
            ? ", 'annotations': {'" ANNOTATION_EXTENDED_CLAIM "': 'true'}, 'ownerReferences': "
              "[{'apiVersion': 'v1', 'kind': 'Pod', 'name': 'p', 'uid': '1', 'controller': true}]"
            : "",
        class);
}

TEST(from_1_36_claims_charge_extended_keys_less_what_their_pod_pays)
{
    static const struct {
        const char *name, *class;
        bool for_pod;
        const char *gpus;
    } CLAIM_CASES[] = {{"plain", "new", false, "3"},
                       {"outdated", "old", false, "none"},
                       {"first", "new", true, "1"},
                       {"second", "new", true, "3"}};
    struct arena arena = {0};
    struct cluster cluster = cluster_of_version("1.36");
    struct cluster older = cluster_of_version("1.35");
    cluster_add(&cluster, DEVICE_CLASSES,
                "{'metadata': {'name': 'old', 'creationTimestamp': '2025-01-01T00:00:00Z'},"
                " 'spec': {'extendedResourceName': 'example.com/gpu'}}");
    cluster_add(&cluster, DEVICE_CLASSES,
                "{'metadata': {'name': 'new', 'creationTimestamp': '2026-01-01T00:00:00Z'},"
                " 'spec': {'extendedResourceName': 'example.com/gpu'}}");
    cluster_add(&cluster, PODS,
                "{'metadata': {'name': 'p', 'namespace': 'n', 'uid': '1'},"
                " 'spec': {'containers': [{'resources': {'requests': {'example.com/gpu': 2}}}]}}");
    for (size_t index = 0; index < COUNT_OF(CLAIM_CASES); index++) {
        const char *class = CLAIM_CASES[index].class;
        const char *text =
            device_claim(&arena, CLAIM_CASES[index].name, class, CLAIM_CASES[index].for_pod);
        struct object claim = object_written(&arena, DEVICE_CLAIMS, text);
        cluster_add(&cluster, DEVICE_CLAIMS, text);
        assert_string_equal(charge(&arena, &cluster, &claim, "requests.example.com/gpu"),
                            CLAIM_CASES[index].gpus);
        assert_string_equal(
            charge(&arena, &cluster, &claim,
                   arena_printf(&arena, "requests.deviceclass.resource.kubernetes.io/%s", class)),
            "3");
        assert_string_equal(charge(&arena, &older, &claim, "requests.example.com/gpu"), "none");
    }
    store_free(&cluster.store);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vendor_and_emulated_versions_get_the_right_rules),
        cmocka_unit_test(from_1_37_a_resize_counts_as_the_largest_sum),
        cmocka_unit_test(from_1_36_claims_charge_extended_keys_less_what_their_pod_pays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
