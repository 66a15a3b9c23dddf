/* Only the wanted vectors are transformed back, which saves up to 3 n³ of the full solve's 7 n³
 * operations. They come from divide and conquer on the whole tridiagonal matrix: those of inverse
 * iteration and MRRR are less orthogonal by a factor of up to n. */
#include "daemon/cpu/subset.h"

#include "proto/real.h"

#include <assert.h>
#include <cblas.h>
#include <complex.h>
#include <float.h>
#include <lapack.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Room for the blocked forms of ?sytrd and ?ormtr. */
enum { BLOCK = 64 };

typedef struct solver {
    const request *r;
    const scalar *type;
    subset_arrays arrays;
    lapack_int n, lwork, lrwork, liwork;
    void *d, *e, *tau; /* the tridiagonal matrix, and its reflectors' factors */
    void *spare_e, *z, *work, *rwork;
    lapack_int *iwork;
    size_t bytes;
    int exponent; /* the tridiagonal matrix's eigenvalues are the problem's over 2 to this power */
    lapack_int first, count;
} solver;

#define BY_PRECISION(s, name, ...)                                                                 \
    (real_is_double((s)->type) ? LAPACK_d##name(__VA_ARGS__) : LAPACK_s##name(__VA_ARGS__))
#define BY_TYPE(s, real_name, complex_name, ...)                                                   \
    (!(s)->type->is_complex              ? BY_PRECISION(s, real_name, __VA_ARGS__)                 \
     : (s)->r->type == EIGMUX_COMPLEX128 ? LAPACK_z##complex_name(__VA_ARGS__)                     \
                                         : LAPACK_c##complex_name(__VA_ARGS__))

static solver lay_out(const request *r, char *base)
{
    const size_t n = (size_t)r->n, square = r->jobz == 'V' ? n * n : 0;
    const size_t real = scalars[r->type].real_size;
    solver s = {.r = r,
                .type = &scalars[r->type],
                .n = (lapack_int)n,
                .lwork = (lapack_int)(BLOCK * (n + BLOCK + 1)),
                .lrwork = (lapack_int)(1 + 4 * n + square),
                .liwork = (lapack_int)(3 + 5 * n)};
    s.d = layout_carve(base, &s.bytes, n * real);
    s.e = layout_carve(base, &s.bytes, n * real);
    s.spare_e = layout_carve(base, &s.bytes, n * real);
    s.tau = layout_carve(base, &s.bytes, n * s.type->size);
    s.z = layout_carve(base, &s.bytes, square * real);
    s.work = layout_carve(base, &s.bytes, (size_t)s.lwork * s.type->size);
    s.rwork = layout_carve(base, &s.bytes, (size_t)s.lrwork * real);
    s.iwork = layout_carve(base, &s.bytes, (size_t)s.liwork * sizeof(lapack_int));
    return s;
}

size_t subset_workspace(const request *r)
{
    return lay_out(r, NULL).bytes;
}

static int reduce_to_standard(const solver *s)
{
    const lapack_int itype = (lapack_int)s->r->itype;
    lapack_int info = 0;
    BY_TYPE(s, potrf, potrf, &s->r->uplo, &s->n, s->arrays.b, &s->n, &info);
    if (info != 0)
        return s->n + info;
    BY_TYPE(s, sygst, hegst, &itype, &s->r->uplo, &s->n, s->arrays.a, &s->n, s->arrays.b, &s->n,
            &info);
    return 0;
}

/* Brings A to where its squares neither overflow nor vanish. A power of two changes no digit. */
static int scale(solver *s)
{
    const size_t count = (size_t)s->n * s->n * (s->type->is_complex ? 2 : 1);
    double largest = 0;
    bool finite = true;
    for (size_t i = 0; i < count; i++) {
        const double size = fabs(real_at(s->type, s->arrays.a, i));
        finite &= size <= DBL_MAX;
        largest = size > largest ? size : largest;
    }
    if (!finite)
        return EIGMUX_ENONFINITE;
    if (largest == 0 ||
        abs(ilogb(largest)) < (real_is_double(s->type) ? DBL_MAX_EXP : FLT_MAX_EXP) / 8)
        return 0;
    s->exponent = ilogb(largest);
    for (size_t i = 0; i < count; i++)
        real_set(s->type, s->arrays.a, i, ldexp(real_at(s->type, s->arrays.a, i), -s->exponent));
    return 0;
}

static void tridiagonalize(const solver *s)
{
    lapack_int info = 0;
    BY_TYPE(s, sytrd, hetrd, &s->r->uplo, &s->n, s->arrays.a, &s->n, s->d, s->e, s->tau, s->work,
            &s->lwork, &info);
}

static void unscale_into_w(const solver *s, const void *values)
{
    for (lapack_int i = 0; i < s->n; i++)
        real_set(s->type, s->arrays.w, i, ldexp(real_at(s->type, values, i), s->exponent));
}

/* Leaves the tridiagonal matrix as it is. */
static int find_values(const solver *s)
{
    lapack_int info = 0;
    memcpy(s->arrays.w, s->d, s->n * s->type->real_size);
    memcpy(s->spare_e, s->e, (s->n - 1) * s->type->real_size);
    BY_PRECISION(s, sterf, &s->n, s->arrays.w, s->spare_e, &info);
    unscale_into_w(s, s->arrays.w);
    return info;
}

static int find_values_and_vectors(const solver *s)
{
    lapack_int info = 0;
    BY_PRECISION(s, stedc, "I", &s->n, s->d, s->e, s->z, &s->n, s->rwork, &s->lrwork, s->iwork,
                 &s->liwork, &info);
    unscale_into_w(s, s->d);
    /* ?stedc's INFO encodes a submatrix, and could be taken for a minor of B. */
    return info > s->n ? s->n : info;
}

/* An eigenvalue that has overflowed downwards is still above a `vl` of minus infinity. */
static lapack_int count_up_to(const solver *s, double bound)
{
    lapack_int count = 0;
    while (bound > -INFINITY && count < s->n && real_at(s->type, s->arrays.w, count) <= bound)
        count++;
    return count;
}

/* A range by value is always counted among the values of ?sterf, so that jobz cannot change the
 * count. Where divide and conquer puts one of them a rounding error outside, it is moved in. */
static int solve_by_value(solver *s)
{
    TRY(find_values(s));
    s->first = count_up_to(s, s->r->vl);
    s->count = count_up_to(s, s->r->vu) - s->first;
    if (s->r->jobz == 'N' || s->count == 0)
        return 0;
    const lapack_int end = s->first + s->count;
    double least = real_at(s->type, s->arrays.w, s->first),
           most = real_at(s->type, s->arrays.w, end - 1);
    TRY(find_values_and_vectors(s));
    for (lapack_int i = s->first; i < end; i++) {
        const double value = real_at(s->type, s->arrays.w, i);
        if (value > s->r->vl && value <= s->r->vu) {
            least = fmin(least, value);
            most = fmax(most, value);
        }
    }
    for (lapack_int i = s->first; i < end; i++)
        real_set(s->type, s->arrays.w, i,
                 fmin(fmax(real_at(s->type, s->arrays.w, i), least), most));
    return 0;
}

static int solve_by_index(solver *s)
{
    s->first = (lapack_int)s->r->il - 1;
    s->count = (lapack_int)request_wanted(s->r);
    return s->r->jobz == 'N' ? find_values(s) : find_values_and_vectors(s);
}

static void apply_reflectors(const solver *s)
{
    const size_t count = (size_t)s->n * s->count, parts = s->type->is_complex ? 2 : 1;
    memset(s->arrays.vectors, 0, count * s->type->size);
    for (size_t i = 0; i < count; i++)
        real_set(s->type, s->arrays.vectors, i * parts,
                 real_at(s->type, s->z, (size_t)s->first * s->n + i));
    lapack_int info = 0;
    BY_TYPE(s, ormtr, unmtr, "L", &s->r->uplo, "N", &s->n, &s->count, s->arrays.a, &s->n, s->tau,
            s->arrays.vectors, &s->n, s->work, &s->lwork, &info);
}

/* With B = L Lᴴ, x = L⁻ᴴ y, or for itype 3, x = L y. */
static void apply_factor(const solver *s)
{
    const bool upper = s->r->uplo == 'U', multiply = s->r->itype == 3;
#define APPLY(letter, one)                                                                         \
    (multiply ? cblas_##letter##trmm : cblas_##letter##trsm)(                                      \
        CblasColMajor, CblasLeft, upper ? CblasUpper : CblasLower,                                 \
        upper == multiply ? CblasConjTrans : CblasNoTrans, CblasNonUnit, s->n, s->count, one,      \
        s->arrays.b, s->n, s->arrays.vectors, s->n)
    if (s->r->type == EIGMUX_FLOAT64)
        APPLY(d, 1);
    else if (s->r->type == EIGMUX_FLOAT32)
        APPLY(s, 1);
    else if (s->r->type == EIGMUX_COMPLEX128)
        APPLY(z, &(double complex){1});
    else
        APPLY(c, &(float complex){1});
}

int subset_solve(const request *r, const subset_arrays *arrays, int32_t *found)
{
    assert(arrays->workspace);
    solver s = lay_out(r, arrays->workspace);
    s.arrays = *arrays;
    if (arrays->b)
        TRY(reduce_to_standard(&s));
    TRY(scale(&s));
    tridiagonalize(&s);
    TRY(r->range == 'V' ? solve_by_value(&s) : solve_by_index(&s));
    const size_t real = s.type->real_size;
    memmove(arrays->w, (char *)arrays->w + s.first * real, s.count * real);
    *found = s.count;
    if (r->jobz == 'N' || s.count == 0)
        return 0;
    apply_reflectors(&s);
    if (arrays->b)
        apply_factor(&s);
    return 0;
}
