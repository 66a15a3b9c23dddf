/* The residual does not change when A, B or X is scaled and Λ follows. So each is first brought
 * near 1 by a power of two, and then no product can overflow or underflow. */
#include "client/cli/residual.h"

#include "client/cli/element.h"
#include "client/cli/memory.h"

#include <float.h>
#include <stdlib.h>
#include <sys/param.h>

typedef void gemm(const char *transa, const char *transb, const int *m, const int *n, const int *k,
                  const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                  const void *beta, void *c, const int *ldc, size_t transa_length,
                  size_t transb_length);
gemm dgemm_, zgemm_;

typedef struct workspace {
    double *values;
    matrix difference, product;
} workspace;

static int64_t parts_in_column(const matrix *m)
{
    return element_is_complex(m->type) ? 2 * m->n : m->n;
}

/* c = a b + beta c. A complex number starts with its real part, so it serves both routines. */
static void multiply(const matrix *a, const matrix *b, element beta, matrix *c)
{
    const element one = 1;
    const int n = (int)c->n;
    gemm *routine = element_is_complex(c->type) ? zgemm_ : dgemm_;
    routine("N", "N", &n, &n, &n, &one, a->data, &n, b->data, &n, &beta, c->data, &n, 1, 1);
}

/* Returns the power of two that it divided by. */
static int normalize(matrix *m)
{
    double *parts = m->data, largest = 0;
    int64_t count = parts_in_column(m) * m->n;
    for (int64_t k = 0; k < count; k++)
        largest = MAX(largest, fabs(parts[k]));
    int exponent = largest > 0 ? MAX(ilogb(largest), DBL_MIN_EXP) : 0;
    double factor = ldexp(1, -exponent);
    for (int64_t k = 0; k < count; k++)
        parts[k] *= factor;
    return exponent;
}

static double one_norm(const matrix *m)
{
    double norm = 0;
    for (int64_t column = 0; column < m->n; column++) {
        double sum = 0;
        for (int64_t row = 0; row < m->n; row++) {
            element value = element_get(m->type, m->data, row + column * m->n);
            sum += element_is_complex(m->type) ? cabs(value) : fabs(creal(value));
        }
        norm = sum <= norm ? norm : sum;
    }
    return norm;
}

static void scale_columns(const matrix *from, const double *factors, matrix *to)
{
    const double *in = from->data;
    double *out = to->data;
    int64_t height = parts_in_column(from);
    for (int64_t column = 0; column < from->n; column++)
        for (int64_t k = column * height; k < (column + 1) * height; k++)
            out[k] = in[k] * factors[column];
}

/* A X − B X Λ */
static double residual_of_pencil(const solution *s, workspace *w)
{
    const matrix *bx = &s->vectors;
    if (s->b.data) {
        multiply(&s->b, &s->vectors, 0, &w->difference);
        bx = &w->difference;
    }
    scale_columns(bx, w->values, &w->difference);
    multiply(&s->a, &s->vectors, -1, &w->difference);
    double largest = MAX(fabs(w->values[0]), fabs(w->values[s->a.n - 1]));
    double scale = one_norm(&s->a) + largest * (s->b.data ? one_norm(&s->b) : 1);
    return scale == 0 ? 0 : one_norm(&w->difference) / (scale * one_norm(&s->vectors));
}

/* left right X − X Λ */
static double residual_of_product(const matrix *left, const matrix *right, const matrix *vectors,
                                  workspace *w)
{
    multiply(right, vectors, 0, &w->product);
    scale_columns(vectors, w->values, &w->difference);
    multiply(left, &w->product, -1, &w->difference);
    double scale = one_norm(left) * one_norm(right);
    return scale == 0 ? 0 : one_norm(&w->difference) / (scale * one_norm(vectors));
}

static double measure(solution *s, eigmux_type value_type, workspace *w)
{
    int a_exponent = normalize(&s->a), b_exponent = normalize(&s->b);
    int exponent = s->itype > 1 ? a_exponent + b_exponent : a_exponent - b_exponent;
    normalize(&s->vectors);
    for (int64_t k = 0; k < s->a.n; k++)
        w->values[k] = ldexp(creal(element_get(value_type, s->values, k)), -exponent);
    if (s->itype == 2)
        return residual_of_product(&s->a, &s->b, &s->vectors, w);
    if (s->itype == 3)
        return residual_of_product(&s->b, &s->a, &s->vectors, w);
    return residual_of_pencil(s, w);
}

bool residual_consume(solution *s, double *residual)
{
    eigmux_type value_type = element_type(false, element_is_single(s->a.type));
    eigmux_type wide = element_type(element_is_complex(s->a.type), false);
    int64_t n = s->a.n;
    workspace w = {.values = memory_zeroed((size_t)n, sizeof *w.values)};
    bool ready = w.values && matrix_convert(&s->a, wide) && matrix_convert(&s->vectors, wide) &&
                 (!s->b.data || matrix_convert(&s->b, wide)) &&
                 matrix_alloc(&w.difference, wide, n) &&
                 (s->itype <= 1 || matrix_alloc(&w.product, wide, n));
    *residual = ready && n > 0 ? measure(s, value_type, &w) : 0;
    free(w.values);
    matrix_free(&w.difference);
    matrix_free(&w.product);
    return ready;
}
