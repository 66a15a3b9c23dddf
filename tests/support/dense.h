/* Square matrices in double precision, real or complex, with their arithmetic left to BLAS and
 * LAPACK. A function that returns one has allocated it. */
#ifndef TESTS_SUPPORT_DENSE_H
#define TESTS_SUPPORT_DENSE_H

#include "tests/support/pencil.h"

typedef struct dense {
    eigmux_type type; /* EIGMUX_FLOAT64 or EIGMUX_COMPLEX128 */
    int n;
    double *data; /* packed, column-major */
} dense;

/* Widens an array of any type. NULL is the identity. */
dense dense_from(eigmux_type type, int n, const void *array, int ld);
/* Rounds m's lower triangle into p->a or p->b, and mirrors it. */
void dense_store(dense m, const pencil *p, void *matrix);
void dense_free(dense m);

double _Complex dense_get(dense m, int row, int column);
void dense_set(dense m, int row, int column, double _Complex value);

/* The 1-norm and the largest magnitude. Both are NaN if any entry is. */
double dense_norm(dense m);
double dense_largest(dense m);
/* fmax, except that NaN wins. */
double larger(double x, double y);

void dense_divide(dense m, double divisor);
/* m −= x diag(factors). NULL factors are ones. */
void dense_subtract(dense m, dense x, const double *factors);
/* op(a) op(b), where an op is 'N', or 'C' for the conjugate transpose. */
dense dense_product(char op_a, dense a, char op_b, dense b);
/* L, in the lower triangle, where b = LLᴴ. All NaN if b is not positive definite. */
dense dense_factor(dense b);
/* op(L)⁻¹x */
dense dense_solve(char op, dense l, dense x);
/* b − LLᴴ, summed in extended precision. */
dense dense_factor_error(dense b, dense l);

#endif
