/* What every fuzz target needs. */
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Unlike assert, this stays in an optimised build. */
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fprintf(stderr, "%s:%d: does not hold: %s\n", __FILE__, __LINE__, #condition);         \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

/* A size from 1 to 17 in which to feed the input. It follows from the input, so that a failure
 * repeats and seeds need no prefix. */
static inline size_t fuzz_piece_size(size_t size)
{
    return size % 17 + 1;
}
