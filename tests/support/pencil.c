#include "tests/support/pencil.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

/* SplitMix64 (Steele, Lea and Flood, 2014), whose neighbouring seeds give unrelated sequences. */
uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
}

double random_uniform(uint64_t *state)
{
    return ((double)(random_bits(state) >> 12) + 0.5) * 0x1p-51 - 1;
}

size_t pencil_matrix_bytes(const pencil *p)
{
    return (size_t)p->n * p->n * SCALARS[p->type].bytes;
}

size_t pencil_values_bytes(const pencil *p)
{
    return p->n * SCALARS[SCALARS[p->type].real].bytes;
}

void pencil_set(const pencil *p, void *matrix, int row, int column, double complex value)
{
    size_t n = p->n;
    scalar_set(p->type, matrix, column + row * n, conj(value));
    scalar_set(p->type, matrix, row + column * n, row == column ? creal(value) : value);
}

pencil pencil_create(eigmux_type type, int itype, int n)
{
    pencil p = {.type = type, .itype = itype, .n = n};
    p.a = zeroed(pencil_matrix_bytes(&p), 1);
    p.b = zeroed(pencil_matrix_bytes(&p), 1);
    for (int i = 0; i < n; i++)
        pencil_set(&p, p.b, i, i, 1);
    return p;
}

static void fill_random(const pencil *p, void *matrix, double scale, double shift, uint64_t *state)
{
    enum { COLUMNS = 8 }; /* at a time, so that their mirror images fill lines of the cache */
    for (int first = 0; first < p->n; first += COLUMNS)
        for (int i = first; i < p->n; i++)
            for (int j = first; j < first + COLUMNS && j <= i; j++) {
                double real = random_uniform(state);
                double imaginary = SCALARS[p->type].is_complex ? random_uniform(state) : 0;
                pencil_set(p, matrix, i, j, scale * (real + imaginary * I) + (i == j ? shift : 0));
            }
}

pencil pencil_random(eigmux_type type, int itype, int n, uint64_t seed)
{
    pencil p = pencil_create(type, itype, n);
    fill_random(&p, p.a, 1, 0, &seed);
    /* By the semicircle law, the random part's spectral radius is 0.4 (real) or 0.55 (complex). */
    fill_random(&p, p.b, 1 / (3 * sqrt(n ? n : 1)), 1, &seed);
    return p;
}

void pencil_drop_b(pencil *p)
{
    free(p->b);
    p->b = NULL;
}

void pencil_free(pencil *p)
{
    pencil_drop_b(p);
    free(p->a);
    p->a = NULL;
}
