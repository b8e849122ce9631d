#include "api/template_digest.h"

#include "api/object.h"
#include "api/quantity.h"
#include "base/text.h"
#include "document/document.h"

/* What the server or a controller writes into a template. A NULL value stands for any. */
static const struct {
    const char *member, *value;
} DEFAULTS[] = {
    {"apiVersion", "v1"},
    {"defaultMode", "420"},
    {"divisor", "0"},
    {"dnsPolicy", "ClusterFirst"},
    {"expirationSeconds", "3600"},
    {"failureThreshold", "3"},
    {"path", "/"},
    {"periodSeconds", "10"},
    {"protocol", "TCP"},
    {"restartPolicy", "Always"},
    {"schedulerName", "default-scheduler"},
    {"scheme", "HTTP"},
    {"successThreshold", "1"},
    {"terminationGracePeriodSeconds", "30"},
    {"terminationMessagePath", "/dev/termination-log"},
    {"terminationMessagePolicy", "File"},
    {"timeoutSeconds", "1"},
    {"volumeMode", "Filesystem"},
    {"serviceAccount", NULL},
    {"pod-template-hash", NULL},
    {ANNOTATION_RESTARTED, NULL},
};

static bool pulls_by_default(const json_t *container, const char *policy)
{
    const char *image = json_text(container, "image");
    const char *last = strrchr(image, '/');
    bool latest = text_ends_with(image, ":latest") || !strpbrk(last ? last : image, ":@");
    return text_equal(policy, latest ? "Always" : "IfNotPresent");
}

static bool is_default(const json_t *parent, const char *member, const char *value)
{
    for (size_t index = 0; index < COUNT_OF(DEFAULTS); index++) {
        if (text_equal(DEFAULTS[index].member, member)) {
            return !DEFAULTS[index].value || text_equal(DEFAULTS[index].value, value);
        }
    }
    return text_equal(member, "imagePullPolicy") && pulls_by_default(parent, value);
}

static uint64_t mix(uint64_t left, uint64_t right)
{
    uint64_t mixed = (left ^ (right * 0x9e3779b97f4a7c15U)) * 0xff51afd7ed558ccdU;
    return mixed ^ (mixed >> 29);
}

/* The server leaves out most values that are empty, false or 0, so all of those give 0. */
static uint64_t hash_value(struct arena *arena, const json_t *json, bool quantities)
{
    uint64_t hash = 0;
    const char *member;
    size_t index;
    json_t *value;
    json_array_foreach (json, index, value) {
        hash = mix(hash + 1, hash_value(arena, value, false));
    }
    json_object_foreach ((json_t *)json, member, value) {
        const char *text =
            json_is_number(value) ? document_number_text(arena, value) : json_string_value(value);
        uint64_t part;
        if (text && is_default(json, member, text)) {
            continue;
        }
        if (text && (quantities || text_equal(member, "sizeLimit"))) {
            part = hash_text(millis_digits(arena, quantity_of(text).value));
        } else {
            part = hash_value(arena, value,
                              text_equal(member, "requests") || text_equal(member, "limits"));
        }
        hash += part ? mix(hash_text(member), part) : 0;
    }
    if (json_string_length(json)) {
        return hash_text(json_string_value(json));
    }
    if (json_is_number(json) && json_number_value(json) != 0) {
        return hash_text(document_number_text(arena, json));
    }
    return hash + json_is_true(json);
}

char *template_digest(struct arena *arena, const json_t *template)
{
    return arena_printf(arena, "%06x", (unsigned)(hash_value(arena, template, false) & 0xffffff));
}
