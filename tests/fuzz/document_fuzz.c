/* YAML and JSON files. Whatever is read must survive being written as YAML, and passing over
 * unwanted members must change nothing else. */
#include <unistd.h>

#include "base/text.h"
#include "document/document.h"
#include "fuzz.h"

static const char *const unwanted[] = {"env", "data", NULL};

/* Aliases can make a small input stand for more than is worth writing out. */
enum {
    LARGEST_COMPARED = 100000
};

/* An empty nameless file, and the path under which to read it. */
static FILE *scratch_file(char path[static 32])
{
    static FILE *file;
    file = file ? file : tmpfile();
    REQUIRE(file && ftruncate(fileno(file), 0) == 0 && fseek(file, 0, SEEK_SET) == 0);
    snprintf(path, 32, "/dev/fd/%d", fileno(file));
    return file;
}

/* As text, because json_equal in jansson 2.14 stops at a NUL in a key. */
static void require_same(const json_t *left, const json_t *right)
{
    char *left_text = json_dumps(left, JSON_ENCODE_ANY);
    char *right_text = json_dumps(right, JSON_ENCODE_ANY);
    REQUIRE(left_text && right_text && text_equal(left_text, right_text));
    free(left_text);
    free(right_text);
}

static void check_round_trip(const json_t *value)
{
    char path[32];
    FILE *file = scratch_file(path);
    document_write_yaml(file, value);
    REQUIRE(fseek(file, 0, SEEK_SET) == 0);
    struct error error;
    json_t *again = document_load(path, &error);
    REQUIRE(again);
    require_same(value, again);
    json_decref(again);
}

static bool note_object(void *context, json_t *object, struct document_place place,
                        struct error *error)
{
    (void)error;
    const char *kind = json_string_value(json_object_get(object, "kind"));
    REQUIRE(text_is_set(kind) && place.line >= 1);
    REQUIRE(text_is_set(json_string_value(json_object_get(object, "apiVersion"))));
    json_array_append_new(context, json_pack("[sI]", kind, (json_int_t)place.line));
    return true;
}

/* The kind and line of each object, or NULL if the file is refused. */
static json_t *read_outline(const char *path, const char *const *passed_over)
{
    json_t *outline = json_array();
    struct document_visitor visitor = {
        .context = outline, .object = note_object, .unwanted = passed_over};
    struct error error;
    if (document_read_objects(path, false, &visitor, &error)) {
        return outline;
    }
    REQUIRE(text_after(error.message, path) && !strstr(error.message, ":0: "));
    json_decref(outline);
    return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    FILE *file = scratch_file(path);
    REQUIRE(fwrite(data, 1, size, file) == size && fseek(file, 0, SEEK_SET) == 0);
    json_t *whole = read_outline(path, NULL);
    REQUIRE(fseek(file, 0, SEEK_SET) == 0);
    json_t *pruned = read_outline(path, unwanted);
    REQUIRE(!whole || json_equal(whole, pruned));
    json_decref(whole);
    json_decref(pruned);

    REQUIRE(fseek(file, 0, SEEK_SET) == 0);
    struct error error;
    json_t *value = document_load(path, &error);
    if (value && json_dumpb(value, NULL, 0, JSON_ENCODE_ANY) < LARGEST_COMPARED) {
        check_round_trip(value);
    }
    json_decref(value);
    return 0;
}
