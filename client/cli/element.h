/* An array element of any of the four floating-point types, handled as a double complex. */
#ifndef CLI_ELEMENT_H
#define CLI_ELEMENT_H

#include "eigmux_types.h"

#include <complex.h>
#include <math.h>
#include <stdbool.h>

typedef double complex element;

/* CMPLX, which glibc defines for gcc alone. */
static inline element element_from(double re, double im)
{
    return (union {
               double parts[2];
               element value;
           }){{re, im}}
        .value;
}

static inline bool element_is_complex(eigmux_type type)
{
    return type == EIGMUX_COMPLEX128 || type == EIGMUX_COMPLEX64;
}

static inline bool element_is_single(eigmux_type type)
{
    return type == EIGMUX_FLOAT32 || type == EIGMUX_COMPLEX64;
}

static inline eigmux_type element_type(bool is_complex, bool is_single)
{
    if (is_complex)
        return is_single ? EIGMUX_COMPLEX64 : EIGMUX_COMPLEX128;
    return is_single ? EIGMUX_FLOAT32 : EIGMUX_FLOAT64;
}

static inline size_t element_bytes(eigmux_type type)
{
    size_t part = element_is_single(type) ? sizeof(float) : sizeof(double);
    return element_is_complex(type) ? 2 * part : part;
}

static inline element element_get(eigmux_type type, const void *array, int64_t index)
{
    switch (type) {
    case EIGMUX_FLOAT64:
        return ((const double *)array)[index];
    case EIGMUX_FLOAT32:
        return ((const float *)array)[index];
    case EIGMUX_COMPLEX128:
        return ((const double complex *)array)[index];
    default:
        return ((const float complex *)array)[index];
    }
}

static inline void element_set(eigmux_type type, void *array, int64_t index, element value)
{
    switch (type) {
    case EIGMUX_FLOAT64:
        ((double *)array)[index] = creal(value);
        break;
    case EIGMUX_FLOAT32:
        ((float *)array)[index] = (float)creal(value);
        break;
    case EIGMUX_COMPLEX128:
        ((double complex *)array)[index] = value;
        break;
    default:
        ((float complex *)array)[index] = (float complex)value;
    }
}

/* The larger part of a finite value: within √2 of its modulus, and it cannot overflow. */
static inline double element_size(element value)
{
    double re = fabs(creal(value)), im = fabs(cimag(value));
    return re > im ? re : im;
}

#endif
