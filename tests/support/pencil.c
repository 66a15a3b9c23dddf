#include "tests/support/pencil.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

static const uint64_t RANDOM_STEP = 0x9e3779b97f4a7c15;

/* SplitMix64 (Steele, Lea and Flood, 2014), whose neighbouring seeds give unrelated sequences. */
uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += RANDOM_STEP;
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

/* `skipped` entries of the seed's sequence belong to an earlier matrix. */
static void fill_random(const pencil *p, void *matrix, double scale, double shift, uint64_t seed,
                        uint64_t skipped, int first)
{
    const bool is_complex = SCALARS[p->type].is_complex;
    const uint64_t earlier = skipped + (uint64_t)first * (2 * p->n - first + 1) / 2;
    uint64_t state = seed + earlier * (is_complex ? 2 : 1) * RANDOM_STEP;
    for (int i = first; i < p->n; i++)
        for (int j = first; j < first + PENCIL_COLUMNS && j <= i; j++) {
            double real = random_uniform(&state);
            double imaginary = is_complex ? random_uniform(&state) : 0;
            pencil_set(p, matrix, i, j, scale * (real + imaginary * I) + (i == j ? shift : 0));
        }
}

void pencil_randomize(const pencil *p, uint64_t seed, int first)
{
    fill_random(p, p->a, 1, 0, seed, 0, first);
    /* By the semicircle law, the random part's spectral radius is 0.4 (real) or 0.55 (complex). */
    if (p->b)
        fill_random(p, p->b, 1 / (3 * sqrt(p->n)), 1, seed, (uint64_t)p->n * (p->n + 1) / 2, first);
}

pencil pencil_random(eigmux_type type, int itype, int n, uint64_t seed)
{
    pencil p = pencil_create(type, itype, n);
    for (int first = 0; first < n; first += PENCIL_COLUMNS)
        pencil_randomize(&p, seed, first);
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
