/* What host code needs to know about a scalar type, so that it is written once for all. */
#ifndef PROTO_SCALAR_H
#define PROTO_SCALAR_H

#include "proto/eigmux_types.h"

#include <stdbool.h>

enum { SCALAR_TYPES = EIGMUX_INT32 + 1, SOLVER_TYPES = EIGMUX_COMPLEX64 + 1 };

typedef struct scalar {
    const char *name; /* on the wire, as NumPy has it */
    size_t size;
    size_t real_size; /* of one component, which is also the alignment that an array needs */
    bool is_complex;
} scalar;

extern const scalar scalars[SCALAR_TYPES];

#endif
