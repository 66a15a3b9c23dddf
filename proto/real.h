/* Arrays of either precision, seen as real numbers. A complex element is two of them. */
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

static inline void real_set(const scalar *type, void *array, size_t index, double value)
{
    if (real_is_double(type))
        ((double *)array)[index] = value;
    else
        ((float *)array)[index] = (float)value;
}

#endif
