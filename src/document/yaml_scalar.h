/* What a YAML scalar means to kubectl, which follows YAML 1.1 with Go's number syntax. */
#pragma once

#include <jansson.h>

/* The value of an unquoted scalar with no tag. The text ends with a NUL, at `length`.
 * NULL is infinity or not-a-number, which JSON cannot hold. */
json_t *yaml_scalar_plain(const char *text, size_t length);

/* The value of a scalar with a tag such as "tag:yaml.org,2002:int". NULL if they do not agree. */
json_t *yaml_scalar_tagged(const char *tag, const char *text, size_t length);
