/* Numbers as they reach the API server through kubectl: 64-bit integers, or else doubles. */
#pragma once

#include <jansson.h>

/* `text` is a well-formed decimal number. NULL if it is too large for a double. */
json_t *number_from_decimal(const char *text);

/* An integer if the value is whole and exact, because kubectl sends 3.0 as 3. NULL if infinite. */
json_t *number_from_double(double value);
