/* JSON to and from the generated structs, by their descriptors, so that no rule is written twice.
 */
#pragma once

#include <jansson.h>

#include "api/fields.h"
#include "base/error.h"

/* Members that the type lacks are ignored. NULL is failure, and the error names the field. */
void *message_from_json(struct arena *arena, const ProtobufCMessageDescriptor *type,
                        const json_t *json, struct error *error);

/* The caller owns the result. */
json_t *message_to_json(const ProtobufCMessage *message);
