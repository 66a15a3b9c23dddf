#include "tests/system/conformance/harness/spectra.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "tests/support/dense.h"
#include "tests/support/reference.h"

/* Sets each entry (i, j) with i >= j of A to a formula in i, j, n and the random entry OLD. */
#define DEFINE_BY_ENTRY(name, formula)                                                             \
    void name(pencil *p)                                                                           \
    {                                                                                              \
        for (int n = p->n, j = 0; j < n; j++)                                                      \
            for (int i = j; i < n; i++)                                                            \
                pencil_set(p, p->a, i, j, formula);                                                \
    }
#define OLD scalar_get(p->type, p->a, i + (size_t)j * n)

/* From `first` at index 0 to `last` at index n − 1, in equal ratios. */
static double geometric(double first, double last, int index, int n)
{
    return first * pow(last / first, (double)index / (n - 1));
}

static double spiked_one(int i, int j, int n)
{
    return i == 0 ? 1e-5 : j == n - 1 ? 1e5 : 1;
}

/* Copies of Wilkinson's matrix of the given order, joined by `glue`. */
static double wilkinson(int i, int j, int order, double glue)
{
    if (i == j)
        return fabs(i % order - (order - 1) / 2.0);
    return i > j + 1 ? 0 : i % order == 0 ? glue : 1;
}

static int lattice_steps(int i, int j, int n)
{
    int side = (int)lround(cbrt(n)), steps = 0;
    for (; i || j; i /= side, j /= side) {
        int apart = abs(i % side - j % side);
        steps += apart < side - apart ? apart : side - apart;
    }
    return steps;
}

static double by_precision(const pencil *p, double in_double, double in_single)
{
    return SCALARS[p->type].real == EIGMUX_FLOAT64 ? in_double : in_single;
}

static double complex graded_float(int i, int j, int n, double complex old)
{
    double size = sqrt(geometric(1e-38, 3e38, i, n) * geometric(1e-38, 3e38, j, n));
    return i == j ? size : size * old / 4;
}

DEFINE_BY_ENTRY(make_spiked_ones, spiked_one(i, j, n))
DEFINE_BY_ENTRY(make_graded_rank_one,
                sqrt(geometric(1e-13, 0.1, i, n) * geometric(1e-13, 0.1, j, n)))
DEFINE_BY_ENTRY(make_zero, 0)
DEFINE_BY_ENTRY(make_identity, i == j)
DEFINE_BY_ENTRY(make_sparse_diagonal, i == j && i % 23 == 7 ? OLD : 0)
DEFINE_BY_ENTRY(make_tridiagonal, i <= j + 1 ? OLD : 0)
DEFINE_BY_ENTRY(make_wilkinson, wilkinson(i, j, n, 0))
DEFINE_BY_ENTRY(make_glued_wilkinson, wilkinson(i, j, 21, sqrt(SCALARS[p->type].epsilon)))
DEFINE_BY_ENTRY(make_crystal, -(lattice_steps(i, j, n) == 1))
DEFINE_BY_ENTRY(make_large, by_precision(p, 1e170, 1e21) * OLD)
DEFINE_BY_ENTRY(make_small, by_precision(p, 1e-170, 1e-21) * OLD)
DEFINE_BY_ENTRY(make_huge, by_precision(p, 1e300, 1e36) * OLD)
DEFINE_BY_ENTRY(make_tiny, by_precision(p, 1e-300, 1e-36) * OLD)
DEFINE_BY_ENTRY(make_graded_float_range, graded_float(i, j, n, OLD))
DEFINE_BY_ENTRY(make_scattered_float_range, geometric(1e-38, 3e38, (7 * i + 11 * j) % n, n))

/* With XᴴBX = I, A = XΛXᴴ has the spectrum Λ for itypes 2 and 3, and BXΛXᴴB has it for itype 1. */
static dense basis_for(const pencil *p)
{
    pencil first = {p->type, 1, p->n, p->a, p->b};
    solution s = reference_solve(&first, 'V', 'L');
    dense x = dense_from(p->type, p->n, s.vectors, p->n);
    dense left = dense_from(p->type, p->n, p->itype == 1 ? p->b : NULL, p->n);
    dense basis = dense_product('N', left, 'N', x);
    dense_free(left);
    dense_free(x);
    solution_free(&s);
    return basis;
}

/* Eigenvalues near −1, 0.5 and 2, with neighbours `spacing` apart. */
static void make_three_clusters(pencil *p, double spacing)
{
    dense basis = basis_for(p);
    dense scaled = dense_from(basis.type, p->n, basis.data, p->n);
    for (int j = 0; j < p->n; j++)
        for (int i = 0; i < p->n; i++)
            dense_set(scaled, i, j,
                      dense_get(basis, i, j) * (-1 + 1.5 * (j % 3) + spacing * j / 3));
    dense a = dense_product('N', scaled, 'C', basis);
    for (int j = 0; j < p->n; j++)
        for (int i = j; i < p->n; i++)
            pencil_set(p, p->a, i, j, dense_get(a, i, j));
    dense_free(a);
    dense_free(scaled);
    dense_free(basis);
}

void make_tight_clusters(pencil *p)
{
    make_three_clusters(p, 8 * SCALARS[p->type].epsilon);
}

void make_three_eigenvalues(pencil *p)
{
    make_three_clusters(p, 0);
}
