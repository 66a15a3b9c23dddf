#include "tests/support/scalar.h"

#include <complex.h>
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const scalar_traits SCALARS[PENCIL_TYPES] = {
    [EIGMUX_FLOAT64] = {"float64", 8, EIGMUX_FLOAT64, false, DBL_EPSILON, DBL_MAX},
    [EIGMUX_FLOAT32] = {"float32", 4, EIGMUX_FLOAT32, false, FLT_EPSILON, FLT_MAX},
    [EIGMUX_COMPLEX128] = {"complex128", 16, EIGMUX_FLOAT64, true, DBL_EPSILON, DBL_MAX},
    [EIGMUX_COMPLEX64] = {"complex64", 8, EIGMUX_FLOAT32, true, FLT_EPSILON, FLT_MAX},
};

double complex scalar_get(eigmux_type type, const void *array, size_t index)
{
    switch (type) {
    case EIGMUX_FLOAT32:
        return ((const float *)array)[index];
    case EIGMUX_COMPLEX64:
        return ((const float complex *)array)[index];
    case EIGMUX_COMPLEX128:
        return ((const double complex *)array)[index];
    default:
        return ((const double *)array)[index];
    }
}

void scalar_set(eigmux_type type, void *array, size_t index, double complex value)
{
    switch (type) {
    case EIGMUX_FLOAT32:
        ((float *)array)[index] = (float)creal(value);
        break;
    case EIGMUX_COMPLEX64:
        ((float complex *)array)[index] = (float complex)value;
        break;
    case EIGMUX_COMPLEX128:
        ((double complex *)array)[index] = value;
        break;
    default:
        ((double *)array)[index] = creal(value);
    }
}

void *zeroed(size_t count, size_t bytes)
{
    void *memory = calloc(count ? count : 1, bytes ? bytes : 1);
    if (!memory) {
        fprintf(stderr, "out of memory for %zu elements of %zu bytes\n", count, bytes);
        abort();
    }
    return memory;
}

void *duplicate(const void *memory, size_t bytes)
{
    return memory ? memcpy(zeroed(bytes, 1), memory, bytes) : NULL;
}
