#include "config/kubeconfig.h"

#include <stdlib.h>

#include "base/text.h"
#include "config/base64.h"
#include "config/path.h"
#include "config/schema.h"
#include "document/document.h"

static const struct schema context_fields[] = {
    TEXT_FIELD("cluster"),
    TEXT_FIELD("user"),
    TEXT_FIELD("namespace"),
    {0},
};

static const struct schema cluster_fields[] = {
    TEXT_FIELD("server"),
    TEXT_FIELD("proxy-url"),
    TEXT_FIELD("certificate-authority"),
    TEXT_FIELD("certificate-authority-data"),
    TEXT_FIELD("tls-server-name"),
    FLAG_FIELD("insecure-skip-tls-verify"),
    FLAG_FIELD("disable-compression"),
    LIST_FIELD("extensions", OBJECT_FIELD("", TEXT_FIELD("name"))),
    {0},
};

static const struct schema plugin_fields[] = {
    TEXT_FIELD("apiVersion"),
    TEXT_FIELD("command"),
    LIST_FIELD("args", TEXT_FIELD("")),
    LIST_FIELD("env", OBJECT_FIELD("", TEXT_FIELD("name"), TEXT_FIELD("value"))),
    TEXT_FIELD("installHint"),
    TEXT_FIELD("interactiveMode"),
    FLAG_FIELD("provideClusterInfo"),
    {0},
};

static const struct schema user_fields[] = {
    TEXT_FIELD("token"),
    TEXT_FIELD("tokenFile"),
    TEXT_FIELD("username"),
    TEXT_FIELD("password"),
    TEXT_FIELD("client-certificate"),
    TEXT_FIELD("client-certificate-data"),
    TEXT_FIELD("client-key"),
    TEXT_FIELD("client-key-data"),
    TEXT_FIELD("as"),
    TEXT_FIELD("as-uid"),
    LIST_FIELD("as-groups", TEXT_FIELD("")),
    MAP_FIELD("as-user-extra", LIST_FIELD("", TEXT_FIELD(""))),
    OBJECT_FIELD("auth-provider", TEXT_FIELD("name"), MAP_FIELD("config", TEXT_FIELD(""))),
    {"exec", SCHEMA_OBJECT, plugin_fields},
    {0},
};

#define SECTION_FIELD(list, kind, fields)                                                          \
    LIST_FIELD(list, OBJECT_FIELD("", TEXT_FIELD("name"), {kind, SCHEMA_OBJECT, fields}))

static const struct schema file_fields[] = {
    TEXT_FIELD("kind"),
    TEXT_FIELD("current-context"),
    SECTION_FIELD("contexts", "context", context_fields),
    SECTION_FIELD("clusters", "cluster", cluster_fields),
    SECTION_FIELD("users", "user", user_fields),
    {0},
};

static const struct {
    const char *list, *kind;
} section_names[] = {
    [KUBECONFIG_CLUSTERS] = {"clusters", "cluster"},
    [KUBECONFIG_USERS] = {"users", "user"},
    [KUBECONFIG_CONTEXTS] = {"contexts", "context"},
};

static bool merge_section(struct arena *arena, struct kubeconfig *config, size_t section,
                          const char *file, const json_t *document, struct error *error)
{
    const char *kind = section_names[section].kind;
    const json_t *list = json_object_get(document, section_names[section].list);
    struct map seen = {0};
    for (size_t index = 0; index < json_array_size(list); index++) {
        const json_t *item = json_array_get(list, index);
        struct kubeconfig_entry *entry = ARENA_NEW(arena, struct kubeconfig_entry);
        const char *name = text_or(schema_text(arena, item, "name"), "");
        *entry = (struct kubeconfig_entry){file, kind, name, json_object_get(item, kind)};
        if (map_get(&seen, name)) {
            return error_set(error, "%s \"%s\" is defined twice", kind, name);
        }
        map_put(arena, &seen, name, entry);
        if (!map_get(&config->sections[section], name)) {
            map_put(arena, &config->sections[section], name, entry);
        }
    }
    return true;
}

static bool merge_document(struct arena *arena, struct kubeconfig *config, const char *file,
                           json_t *document, struct error *error)
{
    if (!schema_check(document, file_fields, error)) {
        return false;
    }
    const char *kind = schema_text(arena, document, "kind");
    if (kind && !text_equal(kind, "Config")) {
        return error_set(error, "not a kubeconfig: its kind is \"%s\", not \"Config\"", kind);
    }
    if (!config->current_context) {
        config->current_context = schema_text(arena, document, "current-context");
    }
    for (size_t section = 0; section < KUBECONFIG_SECTION_COUNT; section++) {
        if (!merge_section(arena, config, section, file, document, error)) {
            return false;
        }
    }
    return true;
}

static struct strings list_files(struct arena *arena, const char *path)
{
    const char *list = getenv("KUBECONFIG");
    if (!text_is_set(path) && text_is_set(list)) {
        return text_split(arena, list, ":");
    }
    struct strings files = {0};
    LIST_PUSH(arena, files,
              text_is_set(path) ? arena_strdup(arena, path) : path_in_kube_folder(arena, "config"));
    return files;
}

bool kubeconfig_load(struct arena *arena, const char *path, struct kubeconfig *config,
                     struct error *error)
{
    *config = (struct kubeconfig){.searched = list_files(arena, path), .documents = json_array()};
    LIST_EACH (file, config->searched) {
        if (!text_is_set(path) && path_is_missing(*file)) {
            continue;
        }
        json_t *document = document_load(*file, error);
        if (!document) {
            return false;
        }
        json_array_append_new(config->documents, document);
        LIST_PUSH(arena, config->found, *file);
        if (!merge_document(arena, config, *file, document, error)) {
            return error_wrap(error, "%s", *file);
        }
    }
    return true;
}

void kubeconfig_free(struct kubeconfig *config)
{
    json_decref(config->documents);
    config->documents = NULL;
}

const struct map *kubeconfig_section_named(const struct kubeconfig *config, const char *name)
{
    for (size_t section = 0; section < KUBECONFIG_SECTION_COUNT; section++) {
        if (text_equal(name, section_names[section].list)) {
            return &config->sections[section];
        }
    }
    return NULL;
}

static const char *suggest_name(struct arena *arena, const struct map *entries, const char *name)
{
    const char *suggestion = "";
    size_t nearest = 3;
    struct strings names = map_sorted_keys(arena, entries);
    LIST_EACH (each, names) {
        size_t distance = text_distance(name, *each);
        if (distance < nearest) {
            nearest = distance;
            suggestion = arena_printf(arena, "; did you mean \"%s\"?", *each);
        }
    }
    return suggestion;
}

bool kubeconfig_find(const struct kubeconfig *config, enum kubeconfig_section section,
                     const char *name, struct kubeconfig_entry *entry, struct error *error)
{
    const struct kubeconfig_entry *found = map_get(&config->sections[section], name);
    if (found) {
        *entry = *found;
        return true;
    }
    struct arena scratch = {0};
    error_write(error, "%s \"%s\" does not exist in %s%s", section_names[section].kind, name,
                text_or(strings_join(&scratch, &config->found, " or "), "any kubeconfig"),
                suggest_name(&scratch, &config->sections[section], name));
    arena_free(&scratch);
    return false;
}

bool kubeconfig_blame(const struct kubeconfig_entry *entry, struct error *error)
{
    return entry->file && error_wrap(error, "%s: %s \"%s\"", entry->file, entry->kind, entry->name);
}

const char *kubeconfig_path(struct arena *arena, const struct kubeconfig_entry *entry,
                            const char *field)
{
    const char *path = schema_text(arena, entry->fields, field);
    return path ? path_beside(arena, entry->file, path) : NULL;
}

static bool is_pem(const char *text)
{
    return strstr(text, "-----BEGIN ") != NULL;
}

static bool read_pem_file(struct arena *arena, const char *path, const char **pem,
                          struct error *error)
{
    /* A key pasted where its file's name belongs must not be echoed as a missing file. */
    if (is_pem(path) || strstr(path, "LS0tLS1CRUdJTi")) {
        return error_set(error, "must name a file, but holds the content of one");
    }
    *pem = path_read(arena, path, error);
    return *pem && (is_pem(*pem) || error_set(error, "%s: not in PEM form", path));
}

static bool read_pem_fields(struct arena *arena, const struct kubeconfig_entry *entry,
                            const char *field, const char **pem, struct error *error)
{
    const char *path = kubeconfig_path(arena, entry, field);
    const char *data = schema_text(arena, entry->fields, arena_printf(arena, "%s-data", field));
    if (path && data) {
        return error_set(error, "%s and %s-data are both set; keep one", field, field);
    }
    if (path) {
        return read_pem_file(arena, path, pem, error) || error_wrap(error, "%s", field);
    }
    *pem = data ? base64_decode(arena, data) : NULL;
    if (data && !*pem) {
        return error_set(error, "%s-data is not base64", field);
    }
    return !*pem || is_pem(*pem) || error_set(error, "%s-data does not decode to PEM", field);
}

bool kubeconfig_read_pem(struct arena *arena, const struct kubeconfig_entry *entry,
                         const char *field, const char *flag, const char **pem, struct error *error)
{
    if (text_is_set(flag)) {
        return read_pem_file(arena, flag, pem, error) || error_wrap(error, "--%s", field);
    }
    return read_pem_fields(arena, entry, field, pem, error) || kubeconfig_blame(entry, error);
}
