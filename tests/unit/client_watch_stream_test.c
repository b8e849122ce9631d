#include "base/text.h"
#include "client/watch_stream.h"
#include "unit.h"

/* The pod "a", added and then deleted. */
static const char FRAMES[] = "\0\0\0\x16\n\5ADDED\x12\x0d\n\x0bk8s\0\x12\5\n\3\n\1a"
                             "\0\0\0\x18\n\7DELETED\x12\x0d\n\x0bk8s\0\x12\5\n\3\n\1a";
static const char LINES[] = "{\"type\":\"MODIFIED\",\"object\":{\"metadata\":{\"name\":\"a\"}}}\n"
                            "{\"type\":\"DELETED\",\"object\":{\"metadata\":{\"name\":\"a\"}}}\n";

static void note(void *log, enum change change, struct arena *scratch, struct object *object)
{
    buffer_add(log, arena_printf(scratch, "%c%s ", "+-="[change], object -> metadata -> name));
}

static void expect(bool protobuf, const char *bytes, size_t length, const char *expected)
{
    for (size_t piece = 1; piece <= length; piece++) {
        struct buffer log = {0};
        struct watch_stream stream = {resource_builtin(PODS), true, protobuf, note,
                                      .context = &log};
        struct error error = {""};
        for (size_t at = 0; at < length && !*error.message; at += piece) {
            bool fed = watch_stream_feed(&stream, bytes + at,
                                         piece < length - at ? piece : length - at, &error);
            assert_int_equal(fed, !*error.message);
        }
        buffer_add(&log, error.message);
        assert_string_equal(buffer_text(&log), expected);
        watch_stream_free(&stream);
        buffer_free(&log);
    }
}

#define EXPECT(protobuf, bytes, expected) expect(protobuf, bytes, sizeof(bytes) - 1, expected)

TEST(events_are_the_same_wherever_the_bytes_are_cut)
{
    EXPECT(true, FRAMES, "+a -a ");
    EXPECT(false, LINES, "+a -a ");
}

TEST(half_an_event_is_not_delivered)
{
    expect(true, FRAMES, sizeof FRAMES - 2, "+a ");
    expect(false, LINES, sizeof LINES - 2, "+a ");
}

TEST(an_error_event_ends_the_stream)
{
    EXPECT(true, "\0\0\0\x16\n\5ERROR\x12\x0d\n\x0bk8s\0\x12\5\x1a\3old", "the watch ended: old");
    EXPECT(false, "{\"type\":\"ERROR\",\"object\":{\"message\":\"old\"}}\n",
           "the watch ended: old");
}

TEST(damage_is_not_passed_over)
{
    EXPECT(true, "\0\0\0\0", "an event of the watch is not valid protobuf");
    EXPECT(false, "<html>\n", "an event of the watch is not valid JSON");
    EXPECT(false, "{\"type\":\"X\",\"object\":{}}\n", "the watch sent an event of an unknown type");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_are_the_same_wherever_the_bytes_are_cut),
        cmocka_unit_test(half_an_event_is_not_delivered),
        cmocka_unit_test(an_error_event_ends_the_stream),
        cmocka_unit_test(damage_is_not_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
