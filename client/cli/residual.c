/* Each equation is L X = R X Λ, and the residual's norm is that of the worst column of the
 * difference D. Forming all of D would take a CPU many times as long as the solve took the GPU.
 * But Gᴴ D = (Lᴴ G)ᴴ X − (Rᴴ G)ᴴ X Λ is cheap for a few random columns G, and its columns are large
 * where those of D are. So that probe picks the columns, and only those are formed.
 *
 * The residual does not change when A, B or X is scaled and Λ follows. So each is first brought
 * near 1 by a power of two, and then no product can overflow or underflow. */
#include "client/cli/residual.h"

#include "client/cli/dense.h"
#include "client/cli/element.h"
#include "client/cli/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The chance that so many underrate a column tenfold is about 1e-13. */
enum { PROBE_COLUMNS = 16 };

/* L = outer inner. An absent factor is NULL. */
typedef struct equation {
    const matrix *outer, *inner, *right;
} equation;

typedef struct eigenpair {
    int64_t column;
    double value, suspicion;
} eigenpair;

/* Each has n rows and room for RESIDUAL_COLUMNS columns. */
enum { BLOCK, LEFT, RIGHT, SPARE, PANEL_COUNT };

typedef struct workspace {
    eigenpair *pairs;
    matrix panels[PANEL_COUNT];
} workspace;

static equation equation_of(const solution *s)
{
    if (s->itype == 2)
        return (equation){&s->a, &s->b, NULL};
    if (s->itype == 3)
        return (equation){&s->b, &s->a, NULL};
    return (equation){&s->a, NULL, s->b.data ? &s->b : NULL};
}

static void set_width(workspace *w, int64_t columns)
{
    for (int k = 0; k < PANEL_COUNT; k++)
        w->panels[k].columns = columns;
}

static void apply(const matrix *factor, const matrix *from, matrix *to)
{
    if (factor)
        dense_multiply(factor, false, from, to);
    else
        memcpy(to->data, from->data, matrix_bytes(from));
}

/* LEFT = L BLOCK, and RIGHT = R BLOCK */
static void apply_sides(equation e, matrix *panels)
{
    apply(e.inner, &panels[BLOCK], &panels[SPARE]);
    apply(e.outer, &panels[SPARE], &panels[LEFT]);
    apply(e.right, &panels[BLOCK], &panels[RIGHT]);
}

/* The factors are Hermitian. */
static equation adjoint_of(equation e)
{
    return (equation){e.inner, e.outer, e.right};
}

static void fill_randomly(matrix *m)
{
    unsigned short seed[3] = {1, 2, 3};
    for (size_t k = 0; k < matrix_bytes(m) / sizeof(double); k++)
        ((double *)m->data)[k] = erand48(seed) - 0.5;
}

static element difference_at(const matrix *left, const matrix *right, int64_t index, double value)
{
    return element_get(left->type, left->data, index) -
           value * element_get(right->type, right->data, index);
}

static int by_suspicion(const void *a, const void *b)
{
    double one = ((const eigenpair *)a)->suspicion, other = ((const eigenpair *)b)->suspicion;
    return (one < other) - (one > other);
}

static void put_worst_first(equation e, const matrix *vectors, workspace *w)
{
    set_width(w, PROBE_COLUMNS);
    fill_randomly(&w->panels[BLOCK]);
    apply_sides(adjoint_of(e), w->panels);
    matrix left = {vectors->type, PROBE_COLUMNS, vectors->columns, w->panels[BLOCK].data};
    matrix right = {vectors->type, PROBE_COLUMNS, vectors->columns, w->panels[SPARE].data};
    dense_multiply(&w->panels[LEFT], true, vectors, &left);
    dense_multiply(&w->panels[RIGHT], true, vectors, &right);
    for (int64_t column = 0; column < vectors->columns; column++) {
        eigenpair *pair = &w->pairs[column];
        double sum = 0;
        for (int64_t k = column * PROBE_COLUMNS; k < (column + 1) * PROBE_COLUMNS; k++)
            sum += cabs(difference_at(&left, &right, k, pair->value));
        pair->suspicion = isnan(sum) ? INFINITY : sum;
    }
    qsort(w->pairs, (size_t)vectors->columns, sizeof *w->pairs, by_suspicion);
}

/* The norm of the first pairs' columns of D, divided by `scale`. */
static double measure_first(equation e, const matrix *vectors, double scale, workspace *w)
{
    int64_t n = vectors->n, count = MIN(vectors->columns, RESIDUAL_COLUMNS);
    size_t bytes = (size_t)n * element_bytes(vectors->type);
    matrix *panels = w->panels;
    set_width(w, count);
    for (int64_t k = 0; k < count; k++)
        memcpy((char *)panels[BLOCK].data + k * bytes,
               (const char *)vectors->data + w->pairs[k].column * bytes, bytes);
    apply_sides(e, panels);
    for (int64_t k = 0; k < n * count; k++)
        element_set(vectors->type, panels[SPARE].data, k,
                    difference_at(&panels[LEFT], &panels[RIGHT], k, w->pairs[k / n].value) / scale);
    return dense_one_norm(&panels[SPARE]);
}

static double measure(solution *s, eigmux_type value_type, workspace *w)
{
    int a_exponent = dense_normalize(&s->a), b_exponent = dense_normalize(&s->b);
    int exponent = s->itype > 1 ? a_exponent + b_exponent : a_exponent - b_exponent;
    dense_normalize(&s->vectors);
    double largest = 0;
    for (int64_t k = 0; k < s->vectors.columns; k++) {
        double value = ldexp(creal(element_get(value_type, s->values, k)), -exponent);
        w->pairs[k] = (eigenpair){.column = k, .value = value};
        largest = MAX(largest, fabs(value));
    }
    double a = dense_one_norm(&s->a), b = s->b.data ? dense_one_norm(&s->b) : 1;
    double scale = s->itype > 1 ? a * b : a + largest * b;
    if (scale == 0)
        return 0;
    if (s->vectors.columns > RESIDUAL_COLUMNS)
        put_worst_first(equation_of(s), &s->vectors, w);
    return measure_first(equation_of(s), &s->vectors, scale * dense_one_norm(&s->vectors), w);
}

bool residual_consume(solution *s, double *residual)
{
    eigmux_type value_type = element_type(false, element_is_single(s->a.type));
    eigmux_type wide = element_type(element_is_complex(s->a.type), false);
    workspace w = {.pairs = memory_zeroed((size_t)s->vectors.columns, sizeof *w.pairs)};
    bool ready = w.pairs && matrix_convert(&s->a, wide) && matrix_convert(&s->vectors, wide) &&
                 (!s->b.data || matrix_convert(&s->b, wide));
    for (int k = 0; k < PANEL_COUNT; k++)
        ready = ready && matrix_alloc(&w.panels[k], wide, s->a.n, RESIDUAL_COLUMNS);
    *residual = ready && s->vectors.columns > 0 ? measure(s, value_type, &w) : 0;
    free(w.pairs);
    for (int k = 0; k < PANEL_COUNT; k++)
        matrix_free(&w.panels[k]);
    return ready;
}
