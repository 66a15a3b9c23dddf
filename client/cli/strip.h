/* A few vectors side by side in double precision, and their product with a matrix of any type. */
#ifndef CLI_STRIP_H
#define CLI_STRIP_H

#include "client/cli/element.h"
#include "client/cli/matrix.h"

enum { STRIP_LANES = 8, STRIP_MAX_COUNT = 16 };

/* A row has an entry of each vector. A complex entry z takes two lanes, and the row below holds
 * −i z there, so that a product with a complex matrix is one with its real and imaginary parts. */
typedef struct strip {
    bool is_complex;
    double (*rows)[STRIP_LANES];
} strip;

/* Zero vectors of n entries, to multiply matrices of this type. Free `rows`, NULL on failure. */
strip strip_alloc(eigmux_type type, int64_t n);

/* How many vectors a strip holds. */
static inline int strip_width(eigmux_type type)
{
    return element_is_complex(type) ? STRIP_LANES / 2 : STRIP_LANES;
}

static inline element strip_get(strip s, int64_t index, int64_t vector)
{
    if (!s.is_complex)
        return s.rows[index][vector];
    return element_from(s.rows[2 * index][2 * vector], s.rows[2 * index][2 * vector + 1]);
}

static inline void strip_set(strip s, int64_t index, int64_t vector, element value)
{
    if (!s.is_complex) {
        s.rows[index][vector] = creal(value);
        return;
    }
    double *row = &s.rows[2 * index][2 * vector], *below = &s.rows[2 * index + 1][2 * vector];
    row[0] = creal(value);
    row[1] = below[0] = cimag(value);
    below[1] = -creal(value);
}

/* For norms, which must not hide a NaN. */
static inline double larger_or_nan(double a, double b)
{
    return a >= b || isnan(a) ? a : b;
}

/* to[k] = mᴴ from[k], for up to STRIP_MAX_COUNT strips. With `norm`, it also finds m's 1-norm,
 * which is right only if the entries' squares neither overflow nor all underflow. */
void strip_multiply(const matrix *m, const strip *from, const strip *to, int count, double *norm);

#endif
