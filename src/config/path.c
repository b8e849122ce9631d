#include "config/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

enum {
    TEXT_FILE_LIMIT = 16 << 20
};

const char *path_clean(struct arena *arena, const char *path)
{
    bool absolute = *path == '/';
    struct strings kept = {0};
    char *position = NULL;
    for (char *part = strtok_r(arena_strdup(arena, path), "/", &position); part;
         part = strtok_r(NULL, "/", &position)) {
        bool climbs = text_equal(part, "..");
        if (climbs && kept.count && !text_equal(*LIST_LAST(kept), "..")) {
            kept.count--;
        } else if (!text_equal(part, ".") && !(climbs && absolute)) {
            LIST_PUSH(arena, kept, part);
        }
    }
    const char *joined = strings_join(arena, &kept, "/");
    return absolute ? arena_printf(arena, "/%s", joined) : text_or(joined, ".");
}

const char *path_beside(struct arena *arena, const char *file, const char *path)
{
    if (*path == '/') {
        return path;
    }
    /* An absolute result keeps "./plugin" from becoming a bare name to look up on PATH. */
    char folder[PATH_MAX];
    const char *start = *file == '/' ? "" : text_or(getcwd(folder, sizeof folder), ".");
    return path_clean(arena, arena_printf(arena, "%s/%s/../%s", start, file, path));
}

const char *path_in_kube_folder(struct arena *arena, const char *name)
{
    return arena_printf(arena, "%s/.kube/%s", text_or(getenv("HOME"), "."), name);
}

bool path_is_missing(const char *path)
{
    return access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *path_find_program(struct arena *arena, const char *command)
{
    if (strchr(command, '/')) {
        return is_program(command) ? command : NULL;
    }
    struct strings folders = text_split(arena, text_or(getenv("PATH"), ""), ":");
    LIST_EACH (folder, folders) {
        const char *path = path_clean(arena, arena_printf(arena, "%s/%s", *folder, command));
        /* Like Go, never pick a program up from the working directory. */
        if (*path == '/' && is_program(path)) {
            return path;
        }
    }
    return NULL;
}

const char *path_read(struct arena *arena, const char *path, struct error *error)
{
    struct buffer content = {0};
    bool read = file_read(path, TEXT_FILE_LIMIT, &content, error);
    const char *text = buffer_finish(&content, arena);
    return read ? text : NULL;
}

const char *path_read_trimmed(struct arena *arena, const char *path, struct error *error)
{
    const char *text = path_read(arena, path, error);
    return text ? text_trim(arena, text, strlen(text)) : NULL;
}
