#include "tests/system/conformance/harness/spectra.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "tests/support/dense.h"
#include "tests/support/reference.h"

/* Sets each entry (i, j) with i >= j of A or B to a formula in i, j, n and the random entry OLD. */
#define DEFINE_ENTRIES(name, matrix, formula)                                                      \
    void name(pencil *p)                                                                           \
    {                                                                                              \
        for (int n = p->n, j = 0; j < n; j++)                                                      \
            for (int i = j; i < n; i++)                                                            \
                pencil_set(p, p->matrix, i, j, formula);                                           \
    }
#define DEFINE_BY_ENTRY(name, formula) DEFINE_ENTRIES(name, a, formula)
#define ENTRY_OF(matrix) scalar_get(p->type, p->matrix, i + (size_t)j * n)
#define OLD ENTRY_OF(a)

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

/* An entry's size where the diagonal falls over the precision's range. */
static double graded(const pencil *p, int i, int j)
{
    double root = by_precision(p, 1e150, 1e17);
    return geometric(root, 1 / root, i, p->n) * geometric(root, 1 / root, j, p->n);
}

/* The same where it falls from 1 to `last`. */
static double graded_to(double last, int i, int j, int n)
{
    return sqrt(geometric(1, last, i, n) * geometric(1, last, j, n));
}

/* A permutation of the indices below n, since the multiplier is a prime above any order. */
static int shuffled(int index, int n)
{
    return (int)((int64_t)index * 1000003 % n);
}

static double scattered(const pencil *p, int i, int j)
{
    uint64_t state = (uint64_t)i << 32 | j;
    return pow(by_precision(p, 1e100, 1e15), random_uniform(&state));
}

/* Underflows before it comes to the corner. */
static double decayed(const pencil *p, int distance)
{
    return pow(10, -by_precision(p, 400, 60) * distance / p->n);
}

static double b_condition(const pencil *p)
{
    return by_precision(p, 1e10, 1e4);
}

DEFINE_BY_ENTRY(make_spiked_ones, spiked_one(i, j, n))
DEFINE_BY_ENTRY(make_graded_rank_one,
                sqrt(geometric(1e-13, 0.1, i, n) * geometric(1e-13, 0.1, j, n)))
DEFINE_BY_ENTRY(make_zero, 0)
DEFINE_BY_ENTRY(make_identity, i == j)
DEFINE_BY_ENTRY(make_ones, 1)
DEFINE_BY_ENTRY(make_blocks, 3 * i / n == 3 * j / n && 3 * i / n != 1 ? OLD : 0)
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
DEFINE_BY_ENTRY(make_graded_down, OLD *graded(p, i, j))
DEFINE_BY_ENTRY(make_graded_up, OLD *graded(p, n - 1 - i, n - 1 - j))
DEFINE_BY_ENTRY(make_graded_permuted, OLD *graded(p, shuffled(i, n), shuffled(j, n)))
DEFINE_BY_ENTRY(make_graded_gently, OLD *graded_to(pow(SCALARS[p->type].epsilon, 2), i, j, n))
DEFINE_BY_ENTRY(make_tridiagonal_graded_down, i <= j + 1 ? OLD * graded(p, i, j) : 0)
DEFINE_BY_ENTRY(make_tridiagonal_graded_up, i <= j + 1 ? OLD * graded(p, n - 1 - i, n - 1 - j) : 0)
DEFINE_BY_ENTRY(make_scattered, OLD *scattered(p, i, j))
DEFINE_BY_ENTRY(make_decaying, OLD *decayed(p, i - j))
DEFINE_ENTRIES(make_b_graded_down, b, ENTRY_OF(b) * graded_to(1 / b_condition(p), i, j, n))
DEFINE_ENTRIES(make_b_graded_up, b, ENTRY_OF(b) * graded_to(b_condition(p), i, j, n))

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

/* Sets p->a or p->b to X Λ Xᴴ, where X is the basis for `source`. */
static void compose(const pencil *p, void *matrix, const pencil *source,
                    double (*eigenvalue)(const pencil *p, int j))
{
    dense basis = basis_for(source);
    dense scaled = dense_from(basis.type, p->n, basis.data, p->n);
    for (int j = 0; j < p->n; j++) {
        double value = eigenvalue(p, j);
        for (int i = 0; i < p->n; i++)
            dense_set(scaled, i, j, dense_get(basis, i, j) * value);
    }
    dense product = dense_product('N', scaled, 'C', basis);
    dense_store(product, p, matrix);
    dense_free(product);
    dense_free(scaled);
    dense_free(basis);
}

static double one_of_three(const pencil *p, int j)
{
    (void)p;
    return -1 + 1.5 * (j % 3);
}

static double near_one_of_three(const pencil *p, int j)
{
    return one_of_three(p, j) + 8 * SCALARS[p->type].epsilon * j / 3;
}

static double falling(const pencil *p, int j)
{
    return geometric(1, 1 / b_condition(p), j, p->n);
}

void make_tight_clusters(pencil *p)
{
    compose(p, p->a, p, near_one_of_three);
}

void make_three_eigenvalues(pencil *p)
{
    compose(p, p->a, p, one_of_three);
}

void make_b_ill_conditioned(pencil *p)
{
    compose(p, p->b, &(pencil){p->type, 1, p->n, p->b, NULL}, falling);
}
