#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/text.h"
#include "document/document.h"
#include "document/objects.h"

struct walk {
    const struct document_visitor *visitor;
    bool recursive;
    size_t files;
};

static bool has_manifest_extension(const char *name)
{
    return text_ends_with(name, ".yaml") || text_ends_with(name, ".yml") ||
           text_ends_with(name, ".json");
}

static bool list_folder(struct arena *arena, const char *path, struct strings *entries,
                        struct error *error)
{
    DIR *folder = opendir(path);
    if (!folder) {
        return error_set(error, "%s: %s", path, strerror(errno));
    }
    const char *slash = text_ends_with(path, "/") ? "" : "/";
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder)); errno = 0) {
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, "..")) {
            LIST_PUSH(arena, *entries, arena_printf(arena, "%s%s%s", path, slash, entry->d_name));
        }
    }
    int problem = errno;
    closedir(folder);
    strings_sort(entries);
    return !problem || error_set(error, "%s: %s", path, strerror(problem));
}

static bool read_folder(struct walk *walk, const char *path, struct error *error);

/* Like kubectl, this follows a link to a file but not to a folder, so it cannot loop. */
static bool read_entry(struct walk *walk, const char *path, struct error *error)
{
    struct stat status;
    if (lstat(path, &status) != 0) {
        return error_set(error, "%s: %s", path, strerror(errno));
    }
    if (S_ISDIR(status.st_mode)) {
        return !walk->recursive || read_folder(walk, path, error);
    }
    if (!has_manifest_extension(path)) {
        return true;
    }
    walk->files++;
    return objects_read_file(path, walk->visitor, error);
}

static bool read_folder(struct walk *walk, const char *path, struct error *error)
{
    struct arena arena = {0};
    struct strings entries = {0};
    bool good = list_folder(&arena, path, &entries, error);
    for (size_t index = 0; good && index < entries.count; index++) {
        good = read_entry(walk, entries.items[index], error);
    }
    arena_free(&arena);
    return good;
}

bool document_read_objects(const char *path, bool recursive, const struct document_visitor *visitor,
                           struct error *error)
{
    struct stat status;
    if (text_equal(path, "-") || stat(path, &status) != 0 || !S_ISDIR(status.st_mode)) {
        return objects_read_file(path, visitor, error);
    }
    struct walk walk = {.visitor = visitor, .recursive = recursive};
    return read_folder(&walk, path, error) &&
           (walk.files || error_set(error, "%s: holds no .yaml, .yml or .json file", path));
}
