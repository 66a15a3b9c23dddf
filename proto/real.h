/* Arrays of either precision, read as real numbers. A complex element is two of them. */
#ifndef PROTO_REAL_H
#define PROTO_REAL_H

#include "proto/scalar.h"

static inline bool real_is_double(const scalar *type)
{
    return type->real_size == sizeof(double);
}

static inline double real_at(const scalar *type, const void *array, size_t index)
{
    return real_is_double(type) ? ((const double *)array)[index] : ((const float *)array)[index];
}

#endif
