#include "client/lapack/structure.h"

#include "proto/real.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

typedef struct matrix {
    const scalar *type;
    const void *data;
    int32_t n, ld;
    bool upper;
} matrix;

static matrix matrix_of(const call *c, argument data, argument ld)
{
    return (matrix){&scalars[c->routine->type], c->arguments[data], call_integer(c, ARG_N),
                    call_integer(c, ld), call_letter(c, ARG_UPLO) == 'U'};
}

/* Of an entry or its mirror image, whichever is in the named triangle. */
static double magnitude(const matrix *m, int32_t i, int32_t j)
{
    const size_t index = (i < j) == m->upper ? i + (size_t)j * m->ld : j + (size_t)i * m->ld;
    if (!m->type->is_complex)
        return fabs(real_at(m->type, m->data, index));
    return fabs(real_at(m->type, m->data, 2 * index)) +
           (i == j ? 0 : fabs(real_at(m->type, m->data, 2 * index + 1)));
}

/* Whether rows `first` to `end` - 1 of column j are zero. LAPACK is quick on a narrow matrix, so
 * this must be too: memcmp finds a run of +0, which is the usual zero, at the speed of memory. */
static bool is_zero(const matrix *m, int32_t first, int32_t end, int32_t j)
{
    if (first >= end)
        return true;
    const size_t size = m->type->size;
    const char *run = (const char *)m->data + (first + (size_t)j * m->ld) * size;
    if (*run == 0 && memcmp(run, run + 1, (size_t)(end - first) * size - 1) == 0)
        return true;
    for (int32_t i = first; i < end; i++)
        if (magnitude(m, i, j) != 0)
            return false;
    return true;
}

static bool is_banded(const matrix *m, int32_t width)
{
    for (int32_t j = 0; j < m->n; j++)
        if (!(m->upper ? is_zero(m, 0, j - width, j) : is_zero(m, j + width + 1, m->n, j)))
            return false;
    return true;
}

/* With a diagonal B, the reduced problem is as narrow as A. A routine that divides and conquers,
 * as the daemon does, has the advantage only on a diagonal matrix. */
bool structure_is_tridiagonal(const call *c)
{
    const bool divides =
        c->routine->algorithm == DIVIDE_AND_CONQUER && call_letter(c, ARG_JOBZ) == 'V';
    if (c->routine->generalized) {
        const matrix b = matrix_of(c, ARG_B, ARG_LDB);
        if (!is_banded(&b, 0))
            return false;
    }
    const matrix a = matrix_of(c, ARG_A, ARG_LDA);
    return is_banded(&a, divides ? 0 : 1);
}

/* A graded matrix has its largest entries on or beside the diagonal, or, if its rows are shuffled,
 * some large one in every row. */
static double estimate_largest(const matrix *m)
{
    const int32_t whole_column = m->upper ? m->n - 1 : 0;
    double largest = 0;
    for (int32_t i = 0; i < m->n; i++) {
        const double near = fmax(magnitude(m, i, i), magnitude(m, i, MAX(i - 1, 0)));
        largest = fmax(largest, fmax(near, magnitude(m, i, whole_column)));
    }
    return largest;
}

/* Goes outwards from the diagonal, near which a sparse row has its entries. */
static bool row_is_below(const matrix *m, int32_t i, double bound)
{
    for (int32_t apart = 1; apart <= MAX(i, m->n - 1 - i); apart++)
        if ((apart <= i && !(magnitude(m, i, i - apart) < bound)) ||
            (apart < m->n - i && !(magnitude(m, i, i + apart) < bound)))
            return false;
    return true;
}

/* Whether it is D H D, with H of moderate entries and D² spanning more than half of the type's
 * digits. A small diagonal entry alone is no sign of that: its whole row must be small. */
static bool is_graded(const matrix *m)
{
    const double ratio = sqrt(real_is_double(m->type) ? DBL_EPSILON : FLT_EPSILON);
    const double largest = estimate_largest(m);
    for (int32_t i = 0; isfinite(largest) && i < m->n; i++)
        if (magnitude(m, i, i) < ratio * largest && row_is_below(m, i, sqrt(ratio) * largest))
            return true;
    return false;
}

bool structure_is_graded(const call *c)
{
    const matrix a = matrix_of(c, ARG_A, ARG_LDA);
    if (!c->routine->generalized)
        return is_graded(&a);
    const matrix b = matrix_of(c, ARG_B, ARG_LDB);
    return is_graded(&a) || is_graded(&b);
}
