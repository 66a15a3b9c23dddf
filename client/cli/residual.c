/* Each equation is L X = R X Λ, and the residual's norm is that of the worst column of the
 * difference D. Forming all of D would take a CPU many times as long as the solve took the GPU.
 * But Dᴴ G = Xᴴ (Lᴴ G) − Λ Xᴴ (Rᴴ G) is cheap for a strip of random vectors G, and its rows are
 * large where the columns of D are. So that probe picks the columns, and only those are formed. The
 * chance that it underrates a column tenfold is about 1e-7.
 *
 * The residual does not change when A, B or X is scaled and Λ follows. So where a product may have
 * overflowed or underflowed, each is brought near 1 by a power of two, and measured again. */
#include "client/cli/residual.h"

#include "client/cli/memory.h"
#include "client/cli/strip.h"

#include <float.h>
#include <stdlib.h>
#include <sys/param.h>

/* Up to so many eigenpairs are all measured. */
enum { FEW_COLUMNS = 64 };
_Static_assert(FEW_COLUMNS <= STRIP_MAX_COUNT * STRIP_LANES / 2, "too many for one product");

/* A norm is negative until the first product with its matrix has found it. */
typedef struct factor {
    matrix *m;
    double norm;
} factor;

/* L = outer inner. An absent factor is NULL. */
typedef struct equation {
    factor *outer, *inner, *right;
} equation;

typedef struct eigenpair {
    int64_t column;
    double value, suspicion;
} eigenpair;

enum { BLOCK, LEFT, RIGHT, SPARE, PROBED_LEFT, PROBED_RIGHT, PANEL_COUNT };

typedef struct workspace {
    const solution *s;
    factor a, b, x;
    eigenpair *pairs;
    int64_t measured;
    int strips; /* in each panel */
    strip panels[PANEL_COUNT][STRIP_MAX_COUNT];
} workspace;

static equation equation_of(workspace *w)
{
    factor *b = w->s->b.data ? &w->b : NULL;
    if (b && w->s->itype == 2)
        return (equation){&w->a, b, NULL};
    if (b && w->s->itype == 3)
        return (equation){b, &w->a, NULL};
    return (equation){&w->a, NULL, b};
}

/* The factors are Hermitian. */
static equation adjoint_of(equation e)
{
    return (equation){e.inner, e.outer, e.right};
}

/* Returns where the product is: `from` itself, if there is no factor. */
static const strip *apply(factor *f, const strip *from, const strip *to, int strips)
{
    if (f)
        strip_multiply(f->m, from, to, strips, f->norm < 0 ? &f->norm : NULL);
    return f ? to : from;
}

/* L BLOCK and R BLOCK */
static void apply_sides(equation e, workspace *w, const strip *sides[2])
{
    const strip *inner = apply(e.inner, w->panels[BLOCK], w->panels[SPARE], w->strips);
    sides[0] = apply(e.outer, inner, w->panels[LEFT], w->strips);
    sides[1] = apply(e.right, w->panels[BLOCK], w->panels[RIGHT], w->strips);
}

static double modulus_of_difference(strip left, strip right, int64_t index, int vector,
                                    double value)
{
    element d = strip_get(left, index, vector) - value * strip_get(right, index, vector);
    return left.is_complex ? cabs(d) : fabs(creal(d));
}

static int by_suspicion(const void *a, const void *b)
{
    double one = ((const eigenpair *)a)->suspicion, other = ((const eigenpair *)b)->suspicion;
    return (one < other) - (one > other);
}

static void put_worst_first(workspace *w)
{
    const matrix *x = w->x.m;
    const int width = strip_width(x->type);
    unsigned short seed[3] = {1, 2, 3};
    for (int64_t k = 0; k < x->n * width; k++)
        strip_set(w->panels[BLOCK][0], k / width, k % width,
                  element_from(erand48(seed) - 0.5, erand48(seed) - 0.5));
    const strip *sides[2];
    apply_sides(adjoint_of(equation_of(w)), w, sides);
    const strip probes[] = {w->panels[PROBED_LEFT][0], w->panels[PROBED_RIGHT][0]};
    apply(&w->x, (strip[]){*sides[0], *sides[1]}, probes, 2);
    for (eigenpair *pair = w->pairs; pair < w->pairs + x->columns; pair++) {
        double sum = 0;
        for (int vector = 0; vector < width; vector++)
            sum += modulus_of_difference(probes[0], probes[1], pair->column, vector, pair->value);
        pair->suspicion = isnan(sum) ? INFINITY : sum;
    }
    qsort(w->pairs, (size_t)x->columns, sizeof *w->pairs, by_suspicion);
}

/* The norm of the first pairs' columns of D, or NaN. */
static double measure_first(workspace *w)
{
    const matrix *x = w->x.m;
    const int width = strip_width(x->type);
    for (int k = 0; k < w->measured; k++)
        for (int64_t row = 0; row < x->n; row++)
            strip_set(w->panels[BLOCK][k / width], row, k % width,
                      element_get(x->type, x->data, row + w->pairs[k].column * x->n));
    const strip *sides[2];
    apply_sides(equation_of(w), w, sides);
    double norm = 0;
    for (int k = 0; k < w->measured; k++) {
        double sum = 0;
        for (int64_t row = 0; row < x->n; row++)
            sum += modulus_of_difference(sides[0][k / width], sides[1][k / width], row, k % width,
                                         w->pairs[k].value);
        norm = larger_or_nan(norm, sum);
    }
    return norm;
}

/* The eigenvalues count as divided by 2 to the `exponent`. */
static double measure(workspace *w, int exponent)
{
    const solution *s = w->s;
    const eigmux_type real = element_type(false, element_is_single(s->a.type));
    w->a.norm = w->x.norm = -1;
    w->b.norm = s->b.data ? -1 : 1;
    double largest = 0;
    for (int64_t k = 0; k < s->vectors.columns; k++) {
        double value = ldexp(creal(element_get(real, s->values, k)), -exponent);
        w->pairs[k] = (eigenpair){.column = k, .value = value};
        largest = MAX(largest, fabs(value));
    }
    if (w->measured < s->vectors.columns)
        put_worst_first(w);
    else
        strip_multiply(w->x.m, NULL, NULL, 0, &w->x.norm);
    double difference = measure_first(w);
    double scale = s->itype > 1 ? w->a.norm * w->b.norm : w->a.norm + largest * w->b.norm;
    return scale == 0 ? 0 : difference / scale / w->x.norm;
}

/* No product of such matrices and their eigenvalues leaves the range of a double. */
static bool is_moderate(const factor *f)
{
    return f->norm > 0x1p-150 && f->norm < 0x1p150;
}

/* Divides a double-precision matrix by a power of two near its largest entry, and returns the
 * exponent. */
static int normalize(matrix *m)
{
    double *numbers = m->data, largest = 0;
    const size_t count = matrix_bytes(m) / sizeof *numbers;
    for (size_t k = 0; k < count; k++)
        largest = MAX(largest, fabs(numbers[k]));
    const int exponent = largest > 0 ? MAX(ilogb(largest), DBL_MIN_EXP) : 0;
    const double scale = ldexp(1, -exponent);
    for (size_t k = 0; k < count; k++)
        numbers[k] *= scale;
    return exponent;
}

static double measure_at_any_scale(workspace *w)
{
    double value = measure(w, 0);
    if (element_is_single(w->s->a.type) ||
        (is_moderate(&w->a) && is_moderate(&w->b) && is_moderate(&w->x)))
        return value;
    int a_exponent = normalize(w->a.m), b_exponent = normalize(w->b.m);
    normalize(w->x.m);
    return measure(w, w->s->itype > 1 ? a_exponent + b_exponent : a_exponent - b_exponent);
}

bool residual_consume(solution *s, residual *result)
{
    const int64_t columns = s->vectors.columns, width = strip_width(s->a.type);
    workspace w = {.s = s, .a.m = &s->a, .b.m = &s->b, .x.m = &s->vectors};
    w.measured = columns <= FEW_COLUMNS ? columns : width;
    w.strips = (int)howmany(w.measured, width);
    bool ready = (w.pairs = memory_zeroed((size_t)columns, sizeof *w.pairs));
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        for (int k = 0; ready && k < w.strips; k++)
            ready = (w.panels[panel][k] = strip_alloc(s->a.type, s->a.n)).rows;
    *result = (residual){ready ? 0 : NAN, w.measured};
    if (ready && columns > 0)
        result->value = measure_at_any_scale(&w);
    free(w.pairs);
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        for (int k = 0; k < w.strips; k++)
            free(w.panels[panel][k].rows);
    return ready;
}
