#include "base/file.h"

#include <errno.h>
#include <stdio.h>

#include "base/text.h"

bool file_read(const char *path, size_t limit, struct buffer *content, struct error *error)
{
    bool piped = text_equal(path, "-");
    const char *name = piped ? "standard input" : path;
    FILE *file = piped ? stdin : fopen(path, "rb");
    if (!file) {
        return error_set(error, "%s: %s", name, strerror(errno));
    }
    char chunk[16384];
    size_t total = 0;
    while (total <= limit && !feof(file) && !ferror(file)) {
        size_t length = fread(chunk, 1, sizeof chunk, file);
        buffer_append(content, chunk, length);
        total += length;
    }
    int problem = ferror(file) ? errno : 0;
    if (!piped) {
        fclose(file);
    }
    if (problem) {
        return error_set(error, "%s: %s", name, strerror(problem));
    }
    return total <= limit ||
           error_set(error, "%s: larger than the limit of %zu bytes", name, limit);
}
