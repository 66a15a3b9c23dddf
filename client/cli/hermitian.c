#include "client/cli/hermitian.h"

#include "client/cli/memory.h"
#include "client/cli/pairs.h"
#include "client/cli/parallel.h"

#include <float.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* The pair with the most of some flaw, which is 0 while there is none. */
typedef struct flaw {
    double amount;
    pair where;
} flaw;

/* What is known of a matrix, or of one thread's share of it. */
typedef struct survey {
    bool has_lower, has_upper;
    double *sizes; /* of the largest entry in each row and its column */
    double typical_size;
    flaw nonfinite, asymmetry; /* the second is relative to those sizes */
} survey;

typedef struct inspection {
    const matrix *m;
    bool row_major;
    int parts;
    atomic_bool differs;
    survey whole, shares[PARALLEL_MAX_PARTS];
} inspection;

typedef struct printed {
    char text[64];
} printed;

/* The difference is not zero for NaN or Inf either. */
PAIRS_INLINE void compare_pair(pair *p, void *differs)
{
    *(bool *)differs |= p->lower - conj(p->upper) != 0;
}

static void compare_part(void *context, int part, int parts)
{
    inspection *i = context;
    for (int64_t k = part, panels = pairs_panels(i->m); k < panels && !i->differs; k += parts) {
        bool differs = false;
        pairs_visit((walk){.m = *i->m, .part = k, .parts = panels}, compare_pair, &differs);
        if (differs)
            i->differs = true;
    }
}

static void transpose_and_compare_part(void *context, int part, int parts)
{
    inspection *i = context;
    bool differs = false;
    pairs_visit((walk){*i->m, part, parts, true, true}, compare_pair, &differs);
    if (differs)
        i->differs = true;
}

static inline bool is_finite(element value)
{
    return isfinite(creal(value)) && isfinite(cimag(value));
}

/* Of equal flaws the first by column is kept, so that a message does not depend on the threads. */
PAIRS_INLINE void keep_worse(flaw *kept, double amount, const pair *p)
{
    const pair *old = &kept->where;
    if (amount >= kept->amount &&
        (amount > kept->amount ||
         (p->column != old->column ? p->column < old->column : p->row < old->row)))
        *kept = (flaw){amount, *p};
}

PAIRS_INLINE void survey_pair(pair *p, void *context)
{
    survey *s = context;
    if (!is_finite(p->lower) || !is_finite(p->upper))
        keep_worse(&s->nonfinite, 1, p);
    if (p->row != p->column) {
        s->has_lower |= p->lower != 0;
        s->has_upper |= p->upper != 0;
    }
    double size = MAX(element_size(p->lower), element_size(p->upper));
    if (size > s->sizes[p->row])
        s->sizes[p->row] = size;
    if (size > s->sizes[p->column])
        s->sizes[p->column] = size;
}

static void survey_part(void *context, int part, int parts)
{
    inspection *i = context;
    survey s = {.sizes = i->whole.sizes + (part + 1) * i->m->n};
    pairs_visit((walk){*i->m, part, parts, i->row_major, false}, survey_pair, &s);
    i->shares[part] = s;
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

static void survey_matrix(inspection *i)
{
    survey *whole = &i->whole;
    parallel_run(i->parts, survey_part, i);
    for (const survey *s = i->shares; s < i->shares + i->parts; s++) {
        whole->has_lower |= s->has_lower;
        whole->has_upper |= s->has_upper;
        keep_worse(&whole->nonfinite, s->nonfinite.amount, &s->nonfinite.where);
        for (int64_t k = 0; k < i->m->n; k++)
            whole->sizes[k] = MAX(whole->sizes[k], s->sizes[k]);
    }
    whole->typical_size = typical_size(whole->sizes, i->m->n);
}

/* Exact for equal values, however large or small. */
static inline element mean_of(element one, element other)
{
    element sum = one + other;
    return is_finite(sum) ? sum / 2 : one / 2 + other / 2;
}

/* A difference is judged by the smaller of its two rows, so that one huge entry (a penalty, say)
 * excuses nothing; but by no less than a typical row, since a row may be all rounding noise. */
PAIRS_INLINE void reconcile_pair(pair *p, void *context)
{
    survey *s = context;
    if (p->row != p->column && s->has_lower != s->has_upper) {
        p->lower = s->has_lower ? p->lower : conj(p->upper);
    } else {
        double scale = MAX(MIN(s->sizes[p->row], s->sizes[p->column]), s->typical_size);
        keep_worse(&s->asymmetry, element_size(p->lower - conj(p->upper)) / scale, p);
        p->lower = mean_of(p->lower, conj(p->upper));
    }
    p->upper = conj(p->lower);
}

static void reconcile_part(void *context, int part, int parts)
{
    inspection *i = context;
    survey s = i->whole;
    pairs_visit((walk){*i->m, part, parts, i->row_major, true}, reconcile_pair, &s);
    i->shares[part] = s;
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

static bool reconcile(const source *file, inspection *i)
{
    survey *s = &i->whole;
    survey_matrix(i);
    if (s->nonfinite.amount > 0)
        return refuse_nonfinite(file, i->m->type, s->nonfinite.where);
    parallel_run(i->parts, reconcile_part, i);
    for (const survey *share = i->shares; share < i->shares + i->parts; share++)
        keep_worse(&s->asymmetry, share->asymmetry.amount, &share->asymmetry.where);
    if (s->asymmetry.amount > sqrt(element_is_single(i->m->type) ? FLT_EPSILON : DBL_EPSILON))
        return refuse_asymmetry(file, i->m->type, s->asymmetry.where);
    if (s->has_lower != s->has_upper)
        source_note(file, "only the %s triangle is filled, so it stands for both",
                    s->has_lower ? "lower" : "upper");
    if (s->asymmetry.amount > 0)
        source_note(file, "the triangles differ by rounding (%.1e), so their mean is used",
                    s->asymmetry.amount);
    return true;
}

bool hermitian_complete(const source *file, matrix *m, bool row_major)
{
    /* A real matrix that turns out symmetric is its own transpose. */
    bool transposes = row_major && element_is_complex(m->type);
    inspection i = {
        .m = m, .row_major = row_major && !transposes, .parts = parallel_parts(matrix_bytes(m))};
    parallel_run(i.parts, transposes ? transpose_and_compare_part : compare_part, &i);
    if (!i.differs)
        return true;
    i.whole.sizes = memory_zeroed((size_t)((i.parts + 1) * m->n), sizeof(double));
    bool reconciled = i.whole.sizes ? reconcile(file, &i) : source_out_of_memory(file);
    free(i.whole.sizes);
    return reconciled;
}
