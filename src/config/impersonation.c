/* The headers that ask the server to act as someone else. */
#include "base/text.h"
#include "config/resolution.h"
#include "config/schema.h"

static void add_header(struct arena *arena, struct connection *connection, const char *name,
                       const char *value)
{
    if (value) {
        LIST_PUSH(arena, connection->impersonation,
                  (struct connection_header){name, arena_strdup(arena, value)});
    }
}

static void add_extra(struct arena *arena, struct connection *connection, const char *key,
                      const char *value)
{
    add_header(arena, connection,
               arena_printf(arena, "Impersonate-Extra-%s", text_url_part(arena, key)), value);
}

static bool add_extras(const struct resolution *resolution, struct connection *connection,
                       struct error *error)
{
    struct arena *arena = resolution->arena;
    LIST_EACH (pair, resolution->flags->as_user_extras) {
        const char *equals = strchr(*pair, '=');
        if (!equals || equals == *pair) {
            return error_set(error, "--as-user-extra: \"%s\" is not KEY=VALUE", *pair);
        }
        add_extra(arena, connection, arena_strndup(arena, *pair, equals - *pair), equals + 1);
    }
    if (resolution->flags->as_user_extras.count) {
        return true;
    }
    json_t *extras = json_object_get(resolution->user.fields, "as-user-extra");
    const char *key;
    json_t *list;
    json_object_foreach (extras, key, list) {
        struct strings values = schema_texts(arena, extras, key);
        LIST_EACH (value, values) {
            add_extra(arena, connection, key, *value);
        }
    }
    return true;
}

bool impersonation_resolve(const struct resolution *resolution, struct connection *connection,
                           struct error *error)
{
    struct arena *arena = resolution->arena;
    const struct connection_flags *flags = resolution->flags;
    const struct kubeconfig_entry *user = &resolution->user;
    const char *name = resolution_text(resolution, flags->as, user, "as");
    add_header(arena, connection, "Impersonate-User", name);
    add_header(arena, connection, "Impersonate-Uid",
               resolution_text(resolution, flags->as_uid, user, "as-uid"));
    struct strings groups =
        flags->as_groups.count ? flags->as_groups : schema_texts(arena, user->fields, "as-groups");
    LIST_EACH (group, groups) {
        add_header(arena, connection, "Impersonate-Group", *group);
    }
    if (!add_extras(resolution, connection, error)) {
        return false;
    }
    return name || !connection->impersonation.count ||
           error_set(error, "impersonating a group, uid or extra needs a user too: give --as");
}
