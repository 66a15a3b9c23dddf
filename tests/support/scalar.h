/* Arrays of any of eigmux's four floating types, so that test code is written once. */
#ifndef TESTS_SUPPORT_SCALAR_H
#define TESTS_SUPPORT_SCALAR_H

#include <stdbool.h>

#include "eigmux_types.h"

typedef struct scalar_traits {
    const char *name; /* "float64", as NumPy has it */
    size_t bytes;
    eigmux_type real; /* the type of the eigenvalues */
    bool is_complex;
    double epsilon; /* FLT_EPSILON or DBL_EPSILON */
    double largest; /* FLT_MAX or DBL_MAX */
} scalar_traits;

/* Indexed by eigmux_type. */
enum { PENCIL_TYPES = 4 };
extern const scalar_traits SCALARS[PENCIL_TYPES];

double _Complex scalar_get(eigmux_type type, const void *array, size_t index);
/* Rounds to the type. A real type drops the imaginary part. */
void scalar_set(eigmux_type type, void *array, size_t index, double _Complex value);

/* Zeroed memory to pass to free(), never NULL: the program ends if there is none. */
void *zeroed(size_t count, size_t bytes);
/* A copy to pass to free(). The copy of NULL is NULL. */
void *duplicate(const void *memory, size_t bytes);

#endif
