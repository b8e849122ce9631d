#include "explain/pasted.h"

#include "base/buffer.h"
#include "base/text.h"

/* The length of a colour code, or of the frame that Terraform and mail put before a line. */
static size_t decoration_length(const char *text, bool line_start)
{
    static const char *const GUTTERS[] = {"\u2502", "|", ">"};
    if (text_after(text, "\033[")) {
        size_t length = 2 + strspn(text + 2, "0123456789;");
        return length + (text[length] != '\0');
    }
    for (size_t index = 0; line_start && index < COUNT_OF(GUTTERS); index++) {
        if (text_after(text, GUTTERS[index])) {
            return strlen(GUTTERS[index]);
        }
    }
    return 0;
}

const char *pasted_clean(struct arena *arena, const char *text, bool join_lines)
{
    struct buffer plain = {0};
    for (bool line_start = true; *text;) {
        size_t skipped = decoration_length(text, line_start);
        if (skipped) {
            text += skipped;
            continue;
        }
        size_t slashes = strspn(text, "\\");
        text += slashes;
        const char *character = slashes && *text == 'n' ? "\n" : text;
        if (*text && *text != '\r' && !(join_lines && *character == '\n')) {
            buffer_append(&plain, character, 1);
        }
        line_start = *character == '\n' || (line_start && *character == ' ');
        text += *text != '\0';
    }
    return buffer_finish(&plain, arena);
}
