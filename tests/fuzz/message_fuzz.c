/* Pasted messages. Each refusal that is found must have the parts that its form promises, and must
 * be found again in its own text. */
#include "base/text.h"
#include "explain/message.h"
#include "fuzz.h"

static void check_message(struct arena *arena, const struct message *message)
{
    REQUIRE(message->text && message->resource && message->object);
    if (message->form == FORM_UNRELATED) {
        return;
    }
    if (message->form == FORM_EXCEEDED) {
        REQUIRE(text_is_set(message->name) && message->keys.count);
        LIST_EACH (key, message->keys) {
            REQUIRE(key->requested.present && key->used.present && key->hard.present);
        }
    }
    if (message_reason(message) == REFUSAL_LIMIT_RANGE) {
        REQUIRE(text_is_set(message->name) && text_is_set(message->type) && message->bound.present);
    }
    struct messages again = messages_parse(arena, message->text);
    REQUIRE(again.count && again.items[0].form == message->form);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    const char *text = arena_strndup(&arena, (const char *)data, size);
    struct messages messages = messages_parse(&arena, text);
    LIST_EACH (message, messages) {
        check_message(&arena, message);
    }
    const char *namespace = message_namespace(&arena, text);
    REQUIRE(!namespace || *namespace);
    arena_free(&arena);
    return 0;
}
