/* Files and folders to Kubernetes objects. */
#include <sys/stat.h>

#include "document_support.h"

#define POD "apiVersion: v1\nkind: Pod\n"
#define JSON_POD "{\"apiVersion\": \"v1\", \"kind\": \"Pod\"}"

struct example {
    const char *text, *expected;
};

/* What the visitor was told, in order: "v1/Pod@3{other members} list:List end". */
struct record {
    struct arena arena;
    struct buffer calls;
};

static bool record_object(void *context, json_t *object, struct document_place place,
                          struct error *error)
{
    struct record *record = context;
    const char *kind = json_string_value(json_object_get(object, "kind"));
    if (text_equal(kind, "Refused")) {
        return error_set(error, "not wanted");
    }
    json_t *rest = json_copy(object);
    json_object_del(rest, "kind");
    json_object_del(rest, "apiVersion");
    buffer_printf(&record->calls, "%s/%s@%ld%s ",
                  json_string_value(json_object_get(object, "apiVersion")), kind, place.line,
                  json_object_size(rest) ? shown(&record->arena, rest) : "");
    json_decref(rest);
    return true;
}

static bool record_list(void *context, json_t *envelope, struct document_place place,
                        struct error *error)
{
    (void)error;
    struct record *record = context;
    assert_null(json_object_get(envelope, "items"));
    buffer_printf(&record->calls, "list:%s@%ld ",
                  json_string_value(json_object_get(envelope, "kind")), place.line);
    return true;
}

static void record_end(void *context, const char *file)
{
    (void)file;
    buffer_add(&((struct record *)context)->calls, "end ");
}

/* The calls, and then any error from just after the path. */
static const char *read_path(struct arena *arena, const char *path, bool recursive)
{
    static const char *const unwanted[] = {"env", "data", NULL};
    struct record record = {0};
    struct document_visitor visitor = {&record, record_object, record_list, record_end, unwanted};
    struct error error;
    if (!document_read_objects(path, recursive, &visitor, &error)) {
        buffer_add(&record.calls, text_or(text_after(error.message, path), "no path"));
    }
    const char *outcome = text_trim(arena, buffer_text(&record.calls), record.calls.length);
    buffer_free(&record.calls);
    arena_free(&record.arena);
    return outcome;
}

static void check_bytes(const char *bytes, size_t length, const char *expected)
{
    struct arena arena = {0};
    const char *path = scratch_file(&arena, bytes, length);
    const char *outcome = read_path(&arena, path, false);
    unlink(path);
    check_outcome(bytes, outcome, expected);
    arena_free(&arena);
}

static void check_examples(const struct example *examples, size_t count)
{
    for (const struct example *each = examples; each < examples + count; each++) {
        check_bytes(each->text, strlen(each->text), each->expected);
    }
}

TEST(documents)
{
    static const struct example examples[] = {
        {"", "end"},
        {"---\n# nothing\n--- # note\n" POD "---\n---\n" POD "---", "v1/Pod@4 v1/Pod@8 end"},
        {JSON_POD JSON_POD "\r\n\r\n" JSON_POD, "v1/Pod@1 v1/Pod@1 v1/Pod@3 end"},
        {JSON_POD "\n---\n" POD, "v1/Pod@1 v1/Pod@3 end"},
        {"{apiVersion: v1, kind: Pod}", "v1/Pod@1 end"},
        {"--- " JSON_POD, ":1: only a comment may follow --- on its line"},
        {POD "a: &a 1\n---\nb: *a", "v1/Pod@1{'a':1} :5: an alias names no earlier anchor..."},
        {POD "---\n\uFEFF" POD, "v1/Pod@1 :5: invalid YAML: text follows the end of a document..."},
        {"[" JSON_POD "]", ":1: expected a Kubernetes object, but found an array"},
        {"hunter2", ":1: expected a Kubernetes object, but found a single value"},
        {"\napiVersion: v1", ":2: the object has no \"kind\""},
        {"kind: Pod\napiVersion: ''", ":1: the object has no \"apiVersion\""},
        {POD "---\napiVersion: v1\nkind: Refused\n---\n" POD, "v1/Pod@1 :4: not wanted"},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(lists)
{
    static const struct example examples[] = {
        {"items:\n- " JSON_POD "\n- " JSON_POD "\nkind: List", "v1/Pod@2 v1/Pod@3 list:List@1 end"},
        {"{\"items\": [\n" JSON_POD "], \"kind\": \"QuotaSnapshot\"}",
         "v1/Pod@2 list:QuotaSnapshot@1 end"},
        {"apiVersion: a/v1\nkind: JobList\nitems: [{}]", "a/v1/Job@3 list:JobList@1 end"},
        {"apiVersion: v1\nitems:\n- {a: 0.1}\n- {apiVersion: b, kind: C}\nkind: PodList",
         "v1/Pod@3{'a':0.1} b/C@4 list:PodList@1 end"},
        {"{\"items\": [{}], \"apiVersion\": \"v1\", \"kind\": \"PodList\"}\n"
         "{\"items\": [{}], \"apiVersion\": \"v1\", \"kind\": \"NodeList\"}",
         "v1/Pod@1 list:PodList@1 v1/Node@2 list:NodeList@2 end"},
        {"{\"kind\": \"PodList\", \"items\": null}", "list:PodList@1 end"},
        {"kind: PodList\nitems: []", "list:PodList@1 end"},
        {"kind: List\nall: &all [" JSON_POD "]\nitems: *all", "v1/Pod@1 list:List@1 end"},
        {"kind: List\nitems:\n- &a " JSON_POD "\n- {<<: *a, kind: Node}",
         "v1/Pod@3 v1/Node@4 list:List@1 end"},
        {"apiVersion: a/v1\nkind: Cart\nitems: [{}]", "a/v1/Cart@3 list:Cart@1 end"},
        {POD "spec: {items: [1]}", "v1/Pod@1{'spec':{'items':[1]}} end"},
        {POD "items: {a: b}", ":1: \"items\" makes this object a list, but is not an array"},
        {"kind: List\nitems:\n- {kind: List, items: []}", ":3: a list inside a list..."},
        {"{\"kind\": \"List\", \"items\": [\n1]}", ":2: expected a Kubernetes object..."},
        {"apiVersion: v1\nkind: List\nitems: [{}]", ":3: the object has no \"kind\""},
        {"apiVersion: v1\nitems:\n- " JSON_POD, "v1/Pod@3 :1: the object has no \"kind\""},
        {"items: []\nkind: List\nitems: []", ":3: \"items\" appears twice..."},
        {"{\"items\": [], \"items\": null}", ":1: \"items\" appears twice..."},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(unwanted_members)
{
    static const struct example examples[] = {
        {POD "data: {a: b}\nspec: [{env: [1], a: 1}]", "v1/Pod@1{'spec':[{'a':1}]} end"},
        {POD "labels: {env: test, data: 1}", "v1/Pod@1{'labels':{'env':'test','data':1}} end"},
        {POD "env: [{x: &cpu 2}]\ncpu: *cpu", "v1/Pod@1{'cpu':2} end"},
        {POD "a: &a [1]\nenv: *a\nb: &b c\ndata: *b", "v1/Pod@1{'a':[1],'b':'c','data':'c'} end"},
        {POD "env: [*a]", ":3: an alias names no earlier anchor..."},
        {"{\"apiVersion\": \"v1\", \"kind\": \"Pod\", \"env\": [\"]\\\"\", {\"items\": []}], "
         "\"a\": {\"env\": \"test\", \"data\": 1, \"data\": {}}}",
         "v1/Pod@1{'a':{'env':'test'}} end"},
        {"{\"env\": [}}", ":1: invalid JSON or YAML..."},
    };
    check_examples(examples, COUNT_OF(examples));
}

TEST(json_objects_in_a_row_in_utf_16)
{
    struct buffer bytes = {0};
    buffer_add(&bytes, "\xFF\xFE");
    for (const char *each = JSON_POD "\r\n" JSON_POD "\r\n"; *each; each++) {
        buffer_append(&bytes, (char[]){*each, '\0'}, 2);
    }
    check_bytes(bytes.bytes, bytes.length, "v1/Pod@1 v1/Pod@2 end");
    buffer_free(&bytes);
}

TEST(faults_far_into_a_json_file)
{
    static const struct example examples[] = {
        {JSON_POD "], \"kind\": \"List\"}", "v1/Pod@1100001 list:List@1 end"},
        {"{\"env\": [hunter2]}]}", ":1100001: invalid JSON: expected a value"},
        {JSON_POD ",", "v1/Pod@1100001 :1100001: invalid JSON: the text ends..."},
    };
    for (size_t index = 0; index < COUNT_OF(examples); index++) {
        struct buffer text = {0};
        buffer_add(&text, "{\"items\": [");
        for (int line = 0; line < 1100000; line++) {
            buffer_add(&text, "\n");
        }
        buffer_add(&text, examples[index].text);
        check_bytes(text.bytes, text.length, examples[index].expected);
        buffer_free(&text);
    }
}

TEST(folders)
{
    /* A name that ends with a slash is a folder. A file holds an object of the given kind. */
    static const struct {
        const char *name, *kind, *link_to;
    } entries[] = {
        {"b.yml", "B", NULL},   {"a.json", "A", NULL},   {".dot.yaml", "Dot", NULL},
        {"c/", NULL, NULL},     {"c/d.yaml", "D", NULL}, {"c/loop", NULL, ".."},
        {"e.txt", "E", NULL},   {"f.YAML", "F", NULL},   {"g.yaml", NULL, "e.txt"},
        {"empty/", NULL, NULL},
    };
    struct arena arena = {0};
    char *folder = scratch_pattern(&arena);
    assert_non_null(mkdtemp(folder));
    for (size_t index = 0; index < COUNT_OF(entries); index++) {
        const char *path = arena_printf(&arena, "%s/%s", folder, entries[index].name);
        if (entries[index].kind) {
            const char *text = arena_printf(&arena, "apiVersion: v\nkind: %s", entries[index].kind);
            assert_int_equal(rename(scratch_file(&arena, text, strlen(text)), path), 0);
        } else {
            const char *target = entries[index].link_to;
            assert_int_equal(target ? symlink(target, path) : mkdir(path, 0700), 0);
        }
    }
    assert_string_equal(read_path(&arena, folder, false),
                        "v/Dot@1 end v/A@1 end v/B@1 end v/E@1 end");
    assert_string_equal(read_path(&arena, folder, true),
                        "v/Dot@1 end v/A@1 end v/B@1 end v/D@1 end v/E@1 end");
    assert_string_equal(read_path(&arena, arena_printf(&arena, "%s/f.YAML", folder), false),
                        "v/F@1 end");
    assert_string_equal(read_path(&arena, arena_printf(&arena, "%s/empty", folder), true),
                        ": holds no .yaml, .yml or .json file");
    assert_string_equal(read_path(&arena, arena_printf(&arena, "%s/none", folder), true),
                        ": No such file or directory");
    for (size_t left = COUNT_OF(entries); left > 0; left--) {
        assert_int_equal(remove(arena_printf(&arena, "%s/%s", folder, entries[left - 1].name)), 0);
    }
    assert_int_equal(remove(folder), 0);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(documents),
        cmocka_unit_test(lists),
        cmocka_unit_test(unwanted_members),
        cmocka_unit_test(json_objects_in_a_row_in_utf_16),
        cmocka_unit_test(faults_far_into_a_json_file),
        cmocka_unit_test(folders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
