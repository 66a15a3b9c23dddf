#include "client/cli/dense.h"

#include "client/cli/element.h"
#include "client/cli/parallel.h"

#include <float.h>
#include <sys/param.h>

typedef void gemm(const char *transa, const char *transb, const int *m, const int *n, const int *k,
                  const void *alpha, const void *a, const int *lda, const void *b, const int *ldb,
                  const void *beta, void *c, const int *ldc, size_t transa_length,
                  size_t transb_length);
gemm dgemm_, zgemm_;

/* One pass over the columns, on several threads. A column is its real and imaginary parts. */
typedef struct sweep sweep;
struct sweep {
    const matrix *m;
    double (*visit)(const sweep *s, double *parts, int64_t count);
    double factor;
    double largest[PARALLEL_MAX_PARTS];
};

/* A complex number starts with its real part, so the scalars serve both routines. */
void dense_multiply(const matrix *a, bool adjoint, const matrix *b, matrix *c)
{
    const element one = 1, zero = 0;
    const int rows = (int)c->n, columns = (int)c->columns, depth = (int)b->n, lda = (int)a->n;
    gemm *routine = element_is_complex(c->type) ? zgemm_ : dgemm_;
    routine(adjoint ? "C" : "N", "N", &rows, &columns, &depth, &one, a->data, &lda, b->data, &depth,
            &zero, c->data, &rows, 1, 1);
}

static double larger_or_nan(double a, double b)
{
    return a >= b || isnan(a) ? a : b;
}

static void sweep_part(void *context, int part, int parts)
{
    sweep *s = context;
    const matrix *m = s->m;
    int64_t height = element_is_complex(m->type) ? 2 * m->n : m->n;
    double largest = 0;
    for (int64_t k = m->columns * part / parts; k < m->columns * (part + 1) / parts; k++)
        largest = larger_or_nan(largest, s->visit(s, (double *)m->data + k * height, height));
    s->largest[part] = largest;
}

/* Returns the largest of the visits' results. */
static double sweep_run(sweep s)
{
    int parts = parallel_parts(matrix_bytes(s.m));
    parallel_run(parts, sweep_part, &s);
    for (int part = 1; part < parts; part++)
        s.largest[0] = larger_or_nan(s.largest[0], s.largest[part]);
    return s.largest[0];
}

static double find_largest(__attribute__((unused)) const sweep *s, double *parts, int64_t count)
{
    double largest = 0;
    for (int64_t k = 0; k < count; k++)
        largest = MAX(largest, fabs(parts[k]));
    return largest;
}

static double scale(const sweep *s, double *parts, int64_t count)
{
    const double factor = s->factor;
    for (int64_t k = 0; k < count; k++)
        parts[k] *= factor;
    return 0;
}

static double sum_moduli(const sweep *s, double *parts, int64_t count)
{
    double sum = 0;
    if (element_is_complex(s->m->type))
        for (int64_t k = 0; k < count; k += 2)
            sum += sqrt(parts[k] * parts[k] + parts[k + 1] * parts[k + 1]);
    else
        for (int64_t k = 0; k < count; k++)
            sum += fabs(parts[k]);
    return sum;
}

int dense_normalize(matrix *m)
{
    double largest = sweep_run((sweep){.m = m, .visit = find_largest});
    int exponent = largest > 0 ? MAX(ilogb(largest), DBL_MIN_EXP) : 0;
    sweep_run((sweep){.m = m, .visit = scale, .factor = ldexp(1, -exponent)});
    return exponent;
}

double dense_one_norm(const matrix *m)
{
    return sweep_run((sweep){.m = m, .visit = sum_moduli});
}
