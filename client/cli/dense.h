/* Arithmetic on matrices of double or double complex. */
#ifndef CLI_DENSE_H
#define CLI_DENSE_H

#include "client/cli/matrix.h"

/* c = a b, or with `adjoint` aᴴ b */
void dense_multiply(const matrix *a, bool adjoint, const matrix *b, matrix *c);
/* Divides by a power of two near the largest entry, and returns its exponent. */
int dense_normalize(matrix *m);
/* The largest column sum of moduli, or NaN. The entries' squares must not overflow. */
double dense_one_norm(const matrix *m);

#endif
