#include "api/template_digest.h"

#include "api/object.h"
#include "api/quantity.h"
#include "base/text.h"
#include "document/document.h"

/* What the server writes into a template, or leaves out of it. A NULL value stands for any. */
static const struct {
    const char *member, *value;
} DEFAULTS[] = {
    {"apiVersion", "v1"},
    {"cachingMode", "ReadWrite"},
    {"defaultMode", "420"},
    {"divisor", "0"},
    {"dnsPolicy", "ClusterFirst"},
    {"expirationSeconds", "3600"},
    {"failureThreshold", "3"},
    {"fsType", "ext4"},
    {"hostIPC", "false"},
    {"hostNetwork", "false"},
    {"hostPID", "false"},
    {"hostPort", "0"},
    {"initialDelaySeconds", "0"},
    {"iscsiInterface", "default"},
    {"keyring", "/etc/ceph/keyring"},
    {"kind", "Shared"},
    {"path", "/"},
    {"periodSeconds", "10"},
    {"pool", "rbd"},
    {"protocol", "TCP"},
    {"readOnly", "false"},
    {"restartPolicy", "Always"},
    {"schedulerName", "default-scheduler"},
    {"scheme", "HTTP"},
    {"serviceAccount", NULL},
    {"stdin", "false"},
    {"stdinOnce", "false"},
    {"successThreshold", "1"},
    {"terminationGracePeriodSeconds", "30"},
    {"terminationMessagePath", "/dev/termination-log"},
    {"terminationMessagePolicy", "File"},
    {"timeoutSeconds", "1"},
    {"tty", "false"},
    {"user", "admin"},
    {"volumeMode", "Filesystem"},
};

/* NULL for a map, a list or null. */
static const char *scalar_text(struct arena *arena, const json_t *json)
{
    return json_is_number(json)    ? document_number_text(arena, json)
           : json_is_boolean(json) ? (json_is_true(json) ? "true" : "false")
                                   : json_string_value(json);
}

static bool pulls_by_default(const char *image, const char *policy)
{
    const char *last = strrchr(image, '/');
    bool latest = text_ends_with(image, ":latest") || !strpbrk(last ? last : image, ":@");
    return text_equal(policy, latest ? "Always" : "IfNotPresent");
}

static bool is_default(const json_t *parent, const char *member, const char *value)
{
    for (size_t index = 0; index < COUNT_OF(DEFAULTS); index++) {
        if (text_equal(DEFAULTS[index].member, member) &&
            (!DEFAULTS[index].value || text_equal(DEFAULTS[index].value, value))) {
            return true;
        }
    }
    /* Servers before 1.28 copy the port under hostNetwork. */
    if (text_equal(member, "hostPort")) {
        return json_equal(json_object_get(parent, member),
                          json_object_get(parent, "containerPort"));
    }
    return (text_equal(member, "imagePullPolicy") &&
            pulls_by_default(json_text(parent, "image"), value)) ||
           (text_equal(member, "pullPolicy") &&
            pulls_by_default(json_text(parent, "reference"), value));
}

bool template_member_has_default(const json_t *parent, const char *member)
{
    for (size_t index = 0; index < COUNT_OF(DEFAULTS); index++) {
        if (text_equal(DEFAULTS[index].member, member)) {
            return !text_equal(member, "restartPolicy") || json_object_get(parent, "containers");
        }
    }
    return text_equal(member, "imagePullPolicy") || text_equal(member, "pullPolicy");
}

static uint64_t mix(uint64_t left, uint64_t right)
{
    uint64_t mixed = (left ^ (right * 0x9e3779b97f4a7c15U)) * 0xff51afd7ed558ccdU;
    return mixed ^ (mixed >> 29);
}

/* The server leaves out whatever is empty, so that gives 0. */
static uint64_t hash_value(struct arena *arena, const json_t *json, bool quantities)
{
    const char *text = scalar_text(arena, json);
    if (text_is_set(text)) {
        return hash_text(quantities ? millis_digits(arena, quantity_of(text).value) : text);
    }
    uint64_t hash = 0;
    const char *member;
    size_t index;
    json_t *value;
    json_array_foreach (json, index, value) {
        hash = mix(hash + 1, hash_value(arena, value, false));
    }
    json_object_foreach ((json_t *)json, member, value) {
        static char *const QUANTITIES[] = {"requests", "limits", "sizeLimit", "divisor"};
        text = scalar_text(arena, value);
        uint64_t part =
            text && is_default(json, member, text)
                ? 0
                : hash_value(arena, value,
                             quantities ||
                                 values_contain(QUANTITIES, COUNT_OF(QUANTITIES), member));
        hash += part ? mix(hash_text(member), part) : 0;
    }
    return hash;
}

char *template_digest(struct arena *arena, const json_t *template)
{
    static const char *const MAPS[] = {"labels", "annotations"};
    struct strings entries = {0};
    for (size_t index = 0; index < COUNT_OF(MAPS); index++) {
        const char *key;
        json_t *value;
        json_object_foreach (json_inside(template, "metadata", MAPS[index]), key, value) {
            uint64_t hash = mix(hash_text(key) + index, hash_value(arena, value, false));
            if (!text_equal(key, "pod-template-hash")) {
                LIST_PUSH(arena, entries, arena_printf(arena, " %04x", (unsigned)(hash & 0xffff)));
            }
        }
    }
    strings_sort(&entries);
    uint64_t spec = hash_value(arena, json_object_get(template, "spec"), false);
    return arena_printf(arena, "%06x%s", (unsigned)(spec & 0xffffff),
                        strings_join(arena, &entries, ""));
}

bool template_digest_same_spec(const char *left, const char *right)
{
    size_t length = strcspn(left, " ");
    return length == strcspn(right, " ") && strncmp(left, right, length) == 0;
}

/* Both are sorted, so one pass finds each wanted entry among the others. */
static bool has_entries(const char *digest, const char *wanted)
{
    wanted += strcspn(wanted, " ");
    for (; *wanted && (digest = strchr(digest, ' ')); digest++) {
        size_t length = 1 + strcspn(wanted + 1, " ");
        wanted += strncmp(digest, wanted, length) == 0 ? length : 0;
    }
    return !*wanted;
}

bool template_digest_covers(const char *stored, const char *applied, const char *written)
{
    return (template_digest_same_spec(stored, written) ||
            template_digest_same_spec(applied, written)) &&
           has_entries(stored, written) && has_entries(written, applied);
}

static size_t count_sidecars(const PodSpec *spec)
{
    size_t count = 0;
    FIELD_EACH (container, spec, init_containers) {
        count += text_equal((*container)->restart_policy, "Always");
    }
    return count;
}

bool template_same_sidecars(const PodSpec *left, const PodSpec *right)
{
    return count_sidecars(left) == count_sidecars(right);
}
