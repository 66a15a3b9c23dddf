/* Eigenproblems for tests and benchmarks. */
#ifndef TESTS_SUPPORT_PENCIL_H
#define TESTS_SUPPORT_PENCIL_H

#include "tests/support/scalar.h"

/* a and b are n × n with a leading dimension of n, and have both triangles filled. */
typedef struct pencil {
    eigmux_type type;
    int itype;
    int n;
    void *a;
    void *b; /* NULL: the standard problem */
} pencil;

/* A = 0 and B = I. */
pencil pencil_create(eigmux_type type, int itype, int n);
/* A's entries are uniform in (-1, 1), and B is dense with a condition number of about 3.
 * The entries depend on the seed, the order and the type alone. Takes O(n²) time. */
pencil pencil_random(eigmux_type type, int itype, int n, uint64_t seed);
/* Its entries in the PENCIL_COLUMNS columns from a multiple of that on, from the diagonal down, and
 * their mirror images, which then fill lines of the cache. */
enum { PENCIL_COLUMNS = 8 };
void pencil_randomize(const pencil *p, uint64_t seed, int first);
/* Makes it the standard problem. */
void pencil_drop_b(pencil *p);
void pencil_free(pencil *p);

/* The size of a or b, and of the eigenvalues. */
size_t pencil_matrix_bytes(const pencil *p);
size_t pencil_values_bytes(const pencil *p);

/* Sets an entry of `matrix`, which is p->a or p->b, and its conjugate across the diagonal. */
void pencil_set(const pencil *p, void *matrix, int row, int column, double _Complex value);

/* The next number of the sequence that *state stands for: any 64 bits, or one in (-1, 1). */
uint64_t random_bits(uint64_t *state);
double random_uniform(uint64_t *state);

#endif
