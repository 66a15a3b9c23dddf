#include "client/cli/hermitian.h"

#include "client/cli/element.h"
#include "client/cli/memory.h"
#include "client/cli/parallel.h"

#include <float.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

/* A tile and its mirror image stay in the cache together. */
enum { TILE = 128 };

/* A place in the lower triangle, diagonal included, and its mirror image. */
typedef struct pair {
    int64_t row, column;
    element lower, upper;
} pair;

typedef struct comparison {
    const matrix *m;
    atomic_bool differs;
} comparison;

typedef struct survey {
    bool has_lower, has_upper, has_nonfinite;
    pair nonfinite;
    double *sizes; /* of the largest entry in each row and its column */
    double typical_size;
    double asymmetry; /* the largest, relative to those sizes */
    pair worst;
} survey;

typedef struct printed {
    char text[64];
} printed;

static inline pair pair_at(const matrix *m, int64_t row, int64_t column)
{
    return (pair){row, column, element_get(m->type, m->data, row + column * m->n),
                  element_get(m->type, m->data, column + row * m->n)};
}

static inline void pair_store(const matrix *m, pair p, element lower, element upper)
{
    element_set(m->type, m->data, p.column + p.row * m->n, upper);
    element_set(m->type, m->data, p.row + p.column * m->n, lower);
}

#define INLINED __attribute__((always_inline)) static inline

typedef void visitor(const matrix *m, pair p, void *context);

INLINED void visit_tiles(const matrix m, int part, int parts, visitor *visit, void *context)
{
    for (int64_t left = (int64_t)part * TILE; left < m.n; left += (int64_t)parts * TILE)
        for (int64_t top = left; top < m.n; top += TILE)
            for (int64_t column = left; column < MIN(left + TILE, m.n); column++)
                for (int64_t row = MAX(top, column); row < MIN(top + TILE, m.n); row++)
                    visit(&m, pair_at(&m, row, column), context);
}

/* Visits one of `parts` shares of the pairs. The commonest type gets a loop compiled for it. */
INLINED void visit_pairs(const matrix *m, int part, int parts, visitor *visit, void *context)
{
    if (m->type == EIGMUX_FLOAT64)
        visit_tiles((matrix){EIGMUX_FLOAT64, m->n, m->n, m->data}, part, parts, visit, context);
    else
        visit_tiles(*m, part, parts, visit, context);
}

/* The difference is not zero for NaN or Inf either. */
static inline void compare_pair(const matrix *m, pair p, void *differs)
{
    (void)m;
    *(bool *)differs |= p.lower - conj(p.upper) != 0;
}

static void compare_part(void *context, int part, int parts)
{
    comparison *c = context;
    bool differs = false;
    visit_pairs(c->m, part, parts, compare_pair, &differs);
    if (differs)
        c->differs = true;
}

static int parts_for(const matrix *m)
{
    return parallel_parts(matrix_bytes(m));
}

static bool is_finite_and_hermitian(const matrix *m)
{
    comparison c = {.m = m};
    parallel_run(parts_for(m), compare_part, &c);
    return !c.differs;
}

static inline void swap_pair(const matrix *m, pair p, void *unused)
{
    (void)unused;
    pair_store(m, p, p.upper, p.lower);
}

static void transpose_part(void *m, int part, int parts)
{
    visit_pairs(m, part, parts, swap_pair, NULL);
}

static inline bool is_finite(element value)
{
    return isfinite(creal(value)) && isfinite(cimag(value));
}

static inline void survey_pair(const matrix *m, pair p, void *context)
{
    (void)m;
    survey *s = context;
    if (!s->has_nonfinite && !(is_finite(p.lower) && is_finite(p.upper))) {
        s->has_nonfinite = true;
        s->nonfinite = p;
    }
    s->has_lower |= p.row != p.column && p.lower != 0;
    s->has_upper |= p.row != p.column && p.upper != 0;
    double size = MAX(element_size(p.lower), element_size(p.upper));
    s->sizes[p.row] = MAX(s->sizes[p.row], size);
    s->sizes[p.column] = MAX(s->sizes[p.column], size);
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The median of the sizes that are not zero. `sizes` has room for a copy after its n values. */
static double typical_size(double *sizes, int64_t n)
{
    double *sorted = sizes + n;
    size_t count = 0;
    for (int64_t k = 0; k < n; k++)
        if (sizes[k] > 0)
            sorted[count++] = sizes[k];
    qsort(sorted, count, sizeof *sorted, compare_doubles);
    return count ? sorted[(count - 1) / 2] : 0;
}

/* A difference is judged by the smaller of its two rows, so that one huge entry (a penalty, say)
 * excuses nothing; but by no less than a typical row, since a row may be all rounding noise. */
static inline void reconcile_pair(const matrix *m, pair p, void *context)
{
    survey *s = context;
    if (p.row != p.column && s->has_lower != s->has_upper) {
        element value = s->has_lower ? p.lower : conj(p.upper);
        pair_store(m, p, value, conj(value));
    } else if (p.lower != conj(p.upper)) {
        double scale = MAX(MIN(s->sizes[p.row], s->sizes[p.column]), s->typical_size);
        double asymmetry = element_size(p.lower - conj(p.upper)) / scale;
        if (asymmetry > s->asymmetry) {
            s->asymmetry = asymmetry;
            s->worst = p;
        }
        element mean = p.lower / 2 + conj(p.upper) / 2;
        pair_store(m, p, mean, conj(mean));
    }
}

static printed print_value(eigmux_type type, element value)
{
    printed out;
    int digits = element_is_single(type) ? FLT_DIG : DBL_DIG;
    if (element_is_complex(type))
        snprintf(out.text, sizeof out.text, "%.*g%+.*gi", digits, creal(value), digits,
                 cimag(value));
    else
        snprintf(out.text, sizeof out.text, "%.*g", digits, creal(value));
    return out;
}

static bool refuse_nonfinite(const source *file, eigmux_type type, pair p)
{
    if (is_finite(p.lower))
        p = (pair){p.column, p.row, p.upper, p.lower};
    return source_refuse(file, NULL, "row %lld, column %lld is not finite: %s",
                         (long long)p.row + 1, (long long)p.column + 1,
                         print_value(type, p.lower).text);
}

static bool refuse_asymmetry(const source *file, eigmux_type type, pair p)
{
    long long row = p.row + 1, column = p.column + 1;
    if (row == column)
        return source_refuse(file, NULL, "not Hermitian: row %lld, column %lld is %s, not real",
                             row, column, print_value(type, p.lower).text);
    const char *property = "symmetric";
    if (element_is_complex(type))
        property = p.lower == p.upper ? "Hermitian, but complex symmetric" : "Hermitian";
    return source_refuse(file, NULL,
                         "not %s: row %lld, column %lld is %s, and row %lld, column %lld is %s",
                         property, row, column, print_value(type, p.lower).text, column, row,
                         print_value(type, p.upper).text);
}

static bool reconcile(const source *file, const matrix *m, survey *s)
{
    visit_pairs(m, 0, 1, survey_pair, s);
    if (s->has_nonfinite)
        return refuse_nonfinite(file, m->type, s->nonfinite);
    s->typical_size = typical_size(s->sizes, m->n);
    visit_pairs(m, 0, 1, reconcile_pair, s);
    if (s->asymmetry > sqrt(element_is_single(m->type) ? FLT_EPSILON : DBL_EPSILON))
        return refuse_asymmetry(file, m->type, s->worst);
    if (s->has_lower != s->has_upper)
        source_note(file, "only the %s triangle is filled, so it stands for both",
                    s->has_lower ? "lower" : "upper");
    if (s->asymmetry > 0)
        source_note(file, "the triangles differ by rounding (%.1e), so their mean is used",
                    s->asymmetry);
    return true;
}

bool hermitian_complete(const source *file, matrix *m, bool row_major)
{
    bool exact = is_finite_and_hermitian(m);
    if (row_major && (!exact || element_is_complex(m->type)))
        parallel_run(parts_for(m), transpose_part, m);
    if (exact)
        return true;
    survey s = {.sizes = memory_zeroed(2 * (size_t)m->n, sizeof(double))};
    bool reconciled = s.sizes ? reconcile(file, m, &s) : source_out_of_memory(file);
    free(s.sizes);
    return reconciled;
}
