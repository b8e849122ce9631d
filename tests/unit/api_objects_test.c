#include "api/selector.h"
#include "api/template_digest.h"
#include "api/wire_list.h"
#include "objects.h"

TEST(an_error_names_the_object_the_field_and_the_cause)
{
    static const char *const CASES[][2] = {
        {"{'metadata': {'name': 'a'}, 'spec': {'containers': [{}, {'resources': {'limits': {'cpu': "
         "'1 core'}}}]}}",
         "Pod \"a\": spec.containers[1].resources.limits.cpu: \"1 core\" is not a quantity, such "
         "as 500m or 2Gi"},
        {"{'metadata': {'name': 'a', 'labels': {'on': true}}}",
         "Pod \"a\": metadata.labels.on: must be a string; put it in quotes"},
        {"{'spec': {'containers': {}}}", "Pod \"\": spec.containers: must be a list"},
        {"{'spec': {'volumes': [{'ephemeral': 3}]}}",
         "Pod \"\": spec.volumes[0].ephemeral: must be a map"},
    };
    struct arena arena = {0};
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        json_t *json = json_of(&arena, CASES[index][0]);
        struct object object;
        struct error error;
        assert_false(object_from_json(&arena, resource_builtin(PODS), true, json, &object, &error));
        assert_string_equal(error.message, CASES[index][1]);
        json_decref(json);
    }
    arena_free(&arena);
}

TEST(the_store_keeps_what_the_rules_read_and_nothing_else)
{
    struct arena arena = {0};
    struct cluster cluster = {0};
    cluster_add(&cluster, PODS,
                "{'metadata': {'name': 'a', 'namespace': 'n', 'annotations': {'password': 'x'}},"
                " 'spec': {'containers': [{'name': 'c', 'env': [{'value': 'x'}], 'resources': "
                "{'requests': {'cpu': 0.1}}}],"
                "          'volumes': [{'name': 's', 'secret': {}}, {'name': 'd', "
                "'persistentVolumeClaim': {'claimName': 'k'}}]}}");
    json_t *kept = object_to_json(store_get(&cluster.store, &arena, PODS, "n", "a"));
    json_t *expected = json_of(
        &arena,
        "{'apiVersion': 'v1', 'kind': 'Pod', 'metadata': {'name': 'a', 'namespace': 'n'}, "
        "'status': {},"
        " 'spec': {'containers': [{'name': 'c', 'resources': {'requests': {'cpu': '0.1'}}}],"
        "          'volumes': [{'name': 'd', 'persistentVolumeClaim': {'claimName': 'k'}}]}}");
    assert_true(json_equal(kept, expected));
    assert_null(store_gap(&cluster.store, PODS, "other"));
    assert_non_null(store_gap(&cluster.store, SERVICES, "n"));
    json_decref(kept);
    json_decref(expected);
    store_free(&cluster.store);
    arena_free(&arena);
}

static const char *digest_of(struct arena *arena, const char *container)
{
    json_t *json = json_of(
        arena, arena_printf(arena, "{'spec': {'containers': [{'image': 'a:1', %s}]}}", container));
    const char *digest = template_digest(arena, json);
    json_decref(json);
    return digest;
}

TEST(a_template_digest_sees_edits_and_not_defaults)
{
    struct arena arena = {0};
    const char *written = digest_of(
        &arena, "'ports': [{'containerPort': 80}], 'resources': {'limits': {'cpu': 0.5}}");
    assert_string_equal(written,
                        digest_of(&arena, "'resources': {'limits': {'cpu': '500m'}}, "
                                          "'imagePullPolicy': 'IfNotPresent', 'tty': false,"
                                          "'ports': [{'protocol': 'TCP', 'containerPort': 80}], "
                                          "'terminationMessagePolicy': 'File'"));
    assert_string_not_equal(
        written,
        digest_of(&arena,
                  "'ports': [{'containerPort': 81}], 'resources': {'limits': {'cpu': 0.5}}"));
    assert_string_not_equal(digest_of(&arena, "'imagePullPolicy': 'Always'"),
                            digest_of(&arena, "'tty': false"));
    assert_string_not_equal(digest_of(&arena, "'args': ['a', 'b']"),
                            digest_of(&arena, "'args': ['b', 'a']"));
    assert_true(template_digest_covers("abcdef 0001 0002 0003", "", "abcdef 0001 0003"));
    assert_false(template_digest_covers("abcdef 0001 0003", "", "abcdef 0001 0002"));
    assert_false(template_digest_covers("abcdef", "", "abcdee"));
    assert_true(template_digest_covers("abcdef 0001 0002", "abcdee 0001", "abcdee 0001"));
    assert_false(template_digest_covers("abcdef 0001 0002", "abcdef 0001 0002", "abcdef 0001"));
    arena_free(&arena);
}

TEST(selectors_are_read_and_matched_as_kubectl_does)
{
    static const struct {
        const char *text;
        int matches; /* -1 if it is no selector */
    } CASES[] = {{"", 1},
                 {"team=shop", 1},
                 {"team == shop, tier>1", 1},
                 {"team!=shop", 0},
                 {"x!=y", 1},
                 {"!team", 0},
                 {"tier", 1},
                 {"team in (a, shop)", 1},
                 {"team notin (shop)", 0},
                 {"tier<2", 0},
                 {"=a", -1},
                 {"team in a", -1},
                 {"a=b,", -1},
                 {"a b", -1},
                 {"team in (a", -1}};
    struct arena arena = {0};
    struct object pod =
        object_written(&arena, PODS, "{'metadata': {'labels': {'team': 'shop', 'tier': '2'}}}");
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        struct error error;
        const LabelSelector *selector = selector_parse(&arena, CASES[index].text, &error);
        assert_int_equal(selector ? selector_matches(selector, FIELD(pod.metadata, labels)) : -1,
                         CASES[index].matches);
        if (selector) {
            selector = selector_parse(&arena, selector_text(&arena, selector), &error);
            assert_non_null(selector);
            assert_int_equal(selector_matches(selector, FIELD(pod.metadata, labels)),
                             CASES[index].matches);
        }
    }
    arena_free(&arena);
}

static bool collect(void *seen, const void *bytes, size_t size, struct error *error)
{
    (void)error;
    buffer_append(seen, bytes, size);
    buffer_add(seen, "|");
    return true;
}

TEST(a_protobuf_list_gives_the_same_items_in_any_pieces_and_fails_if_cut_short)
{
    static const char BODY[] = "k8s\0\x0a\x02tm\x12\x0d\x0a\x01m\x12\x03one\x12\x03two";
    const size_t length = sizeof BODY - 1;
    uint64_t seed = 3;
    for (size_t round = 0; round < 500; round++) {
        struct buffer seen = {0};
        struct wire_list list = {.on_metadata = collect, .on_item = collect, .context = &seen};
        struct error error;
        size_t end = round < length ? round : length;
        for (size_t at = 0, piece; at < end; at += piece) {
            piece = 1 + random_below(&seed, end - at);
            assert_true(wire_list_feed(&list, BODY + at, piece, &error));
        }
        assert_int_equal(wire_list_finish(&list, &error), end == length);
        assert_true(end < length || text_equal(seen.bytes, "m|one|two|"));
        wire_list_free(&list);
        buffer_free(&seen);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_error_names_the_object_the_field_and_the_cause),
        cmocka_unit_test(the_store_keeps_what_the_rules_read_and_nothing_else),
        cmocka_unit_test(a_template_digest_sees_edits_and_not_defaults),
        cmocka_unit_test(selectors_are_read_and_matched_as_kubectl_does),
        cmocka_unit_test(a_protobuf_list_gives_the_same_items_in_any_pieces_and_fails_if_cut_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
