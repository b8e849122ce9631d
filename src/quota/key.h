/* What a key of spec.hard means: which kinds of object are charged to it, and in what unit. */
#pragma once

#include "quota/rules.h"

#define KEY_STORAGE_CLASS ".storageclass.storage.k8s.io/"
#define KEY_DEVICE_CLASS ".deviceclass.resource.k8s.io/devices"
#define IMPLICIT_DEVICE_PREFIX "deviceclass.resource.kubernetes.io/"

struct key {
    const char *resource; /* the name of the resource that serves it, or NULL; may be borrowed */
    bool counts_objects;  /* 1 for each object whatever its state, so that metadata is enough */
    bool extended;        /* ResourceClaims are charged to it too, under RULE_DEVICE_EXTENDED */
};

/* Goes by the spelling alone: the resource of a count/ key may not exist. */
struct key key_classify(const char *text, const struct rules *rules);

/* Whether admission checks this key when an object of the resource is created. */
bool key_is_served_by(struct key key, const char *resource, const struct rules *rules);

/* Whether quota passes over the resource altogether, as it does events. */
bool key_resource_is_ignored(const char *resource, const struct rules *rules);

/* The container or claim resource that a key limits ("cpu" for requests.cpu), or NULL.
 * `is_limit` tells whether it is about limits or requests. */
const char *key_measured_resource(const char *text, bool *is_limit);

bool resource_name_is_extended(const char *name);
bool resource_name_is_hugepages(const char *name);
