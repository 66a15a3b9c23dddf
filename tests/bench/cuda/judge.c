/* The measures of tests/support/accuracy.h, at orders that would take a CPU long. A and B pass
 * through the GPU in strips, so that it holds only two squares, or three for itypes 2 and 3. */
#include <complex.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tests/bench/cuda/fold_kernel.h"
#include "tests/bench/cuda/gpu.h"
#include "tests/bench/verdict.h"
#include "tests/support/dense.h"

enum { STRIP = 1024 };
enum { OF_A, OF_B, OF_X, OF_RESIDUAL, OF_GRAM, OF_FACTOR, FOLDED };
enum {
    SQUARE_X,
    SQUARE_GRAM,
    SQUARE_INNER, /* BX for itype 2, and AX for itype 3 */
    STRIP_INPUT,
    STRIP_LEFT, /* some rows of each side of the equation, without Λ */
    STRIP_RIGHT,
    VALUES,
    FOLDS,
    DEVICE_ARRAYS
};

typedef struct court {
    const pencil *p;
    int itype, parts, wanted; /* `wanted` is 0 without vectors */
    size_t entry;             /* in double precision, as all is on the device */
    cublasHandle_t blas;
    void *arrays[DEVICE_ARRAYS];
} court;

typedef struct factor {
    cublasOperation_t operation;
    const void *data;
    int ld;
} factor;

static bool open_court(court *c)
{
    const size_t n = c->p->n, square = n * n * c->entry, strip = n * STRIP * c->entry;
    const size_t inner = c->itype == 1 ? c->entry : square;
    const size_t bytes[] = {
        square, square, inner, strip, strip, strip, n * sizeof(double), FOLDED * n * sizeof(fold)};
    for (int k = 0; k < DEVICE_ARRAYS; k++)
        if (!CUDA_OK(cudaMalloc(&c->arrays[k], bytes[k])) ||
            !CUDA_OK(cudaMemset(c->arrays[k], 0, bytes[k])))
            return false;
    return CUBLAS_OK(cublasCreate(&c->blas));
}

static void close_court(const court *c)
{
    if (c->blas)
        cublasDestroy(c->blas);
    for (int k = 0; k < DEVICE_ARRAYS; k++)
        CUDA_OK(cudaFree(c->arrays[k]));
}

static char *entry_of(const court *c, const void *square, size_t row, size_t column)
{
    return (char *)square + (column * c->p->n + row) * c->entry;
}

static bool upload_widened(double *device, const float *host, size_t count)
{
    enum { PIECE = 1 << 19 };
    double *wide = zeroed(PIECE, sizeof *wide);
    bool ok = true;
    for (size_t done = 0; ok && done < count; done += PIECE) {
        const size_t length = MIN(PIECE, count - done);
        for (size_t k = 0; k < length; k++)
            wide[k] = host[done + k];
        ok =
            CUDA_OK(cudaMemcpy(device + done, wide, length * sizeof *wide, cudaMemcpyHostToDevice));
    }
    free(wide);
    return ok;
}

static bool upload_reals(const court *c, int array, const void *host, size_t first, size_t count)
{
    if (SCALARS[c->p->type].real == EIGMUX_FLOAT32)
        return upload_widened(c->arrays[array], (const float *)host + first, count);
    return CUDA_OK(cudaMemcpy(c->arrays[array], (const double *)host + first,
                              count * sizeof(double), cudaMemcpyHostToDevice));
}

static bool upload(const court *c, int array, const void *square, int first, int columns)
{
    const size_t column = (size_t)c->p->n * c->parts;
    return upload_reals(c, array, square, first * column, columns * column);
}

/* The product becomes left × right + kept × itself. */
static bool multiply(const court *c, void *product, int ld, const int sizes[3], factor left,
                     factor right, double kept)
{
    const cudaDataType type = c->parts == 2 ? CUDA_C_64F : CUDA_R_64F;
    return CUBLAS_OK(cublasGemmEx(c->blas, left.operation, right.operation, sizes[0], sizes[1],
                                  sizes[2], &(cuDoubleComplex){1, 0}, left.data, type, left.ld,
                                  right.data, type, right.ld, &(cuDoubleComplex){kept, 0}, product,
                                  type, ld, CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT));
}

static bool add_folds(const court *c, int folded, int first, difference d)
{
    d.parts = c->parts;
    return CUDA_OK(launch_fold(d, (fold *)c->arrays[FOLDS] + (size_t)folded * c->p->n + first));
}

/* Some rows of A or B times a square, from the same columns of that Hermitian matrix. */
static bool apply_strip(const court *c, int folded, int square, void *product, int ld, int first,
                        int rows)
{
    const int n = c->p->n;
    const void *strip = c->arrays[STRIP_INPUT];
    return upload(c, STRIP_INPUT, folded == OF_A ? c->p->a : c->p->b, first, rows) &&
           add_folds(c, folded, first, (difference){n, rows, .m = strip}) &&
           (c->wanted == 0 ||
            multiply(c, product, ld, (int[]){rows, c->wanted, n}, (factor){CUBLAS_OP_C, strip, n},
                     (factor){CUBLAS_OP_N, c->arrays[square], n}, 0));
}

static bool form_inner_product(const court *c)
{
    const int n = c->p->n;
    bool ok = true;
    for (int first = 0; ok && first < n; first += STRIP)
        ok = apply_strip(c, c->itype == 2 ? OF_B : OF_A, SQUARE_X,
                         entry_of(c, c->arrays[SQUARE_INNER], first, 0), n, first,
                         MIN(STRIP, n - first));
    return ok;
}

/* Rows of AX, ABX or BAX. */
static bool form_left_side(const court *c, int first, int rows)
{
    return apply_strip(c, c->itype == 3 ? OF_B : OF_A, c->itype == 1 ? SQUARE_X : SQUARE_INNER,
                       c->arrays[STRIP_LEFT], rows, first, rows);
}

/* Rows of BX or X. */
static bool form_right_side(const court *c, int first, int rows)
{
    void *strip = c->arrays[STRIP_RIGHT];
    if (c->itype == 1 && c->p->b)
        return apply_strip(c, OF_B, SQUARE_X, strip, rows, first, rows);
    return c->wanted == 0 ||
           CUDA_OK(cudaMemcpy2D(strip, rows * c->entry, entry_of(c, c->arrays[SQUARE_X], first, 0),
                                c->p->n * c->entry, rows * c->entry, c->wanted,
                                cudaMemcpyDeviceToDevice));
}

static bool add_to_gram(const court *c, int rows, const void *left, const void *right, int right_ld)
{
    const int m = c->wanted;
    return multiply(c, c->arrays[SQUARE_GRAM], m, (int[]){m, m, rows},
                    (factor){CUBLAS_OP_C, left, c->p->n}, (factor){CUBLAS_OP_N, right, right_ld},
                    1);
}

static bool judge_rows(const court *c, int first, int rows)
{
    const void *right = c->arrays[STRIP_RIGHT];
    const difference residual = {rows, c->wanted, .m = c->arrays[STRIP_LEFT], .n = right,
                                 .lambda = c->arrays[VALUES]};
    if (!form_left_side(c, first, rows) || !form_right_side(c, first, rows))
        return false;
    return c->wanted == 0 ||
           (add_folds(c, OF_RESIDUAL, 0, residual) &&
            (c->itype != 1 ||
             add_to_gram(c, rows, entry_of(c, c->arrays[SQUARE_X], first, 0), right, rows)));
}

#define REAL_OR_COMPLEX(library, routine, ...)                                                     \
    (c->parts == 2 ? library##Z##routine(__VA_ARGS__) : library##D##routine(__VA_ARGS__))

/* A failure shows in the measure that uses the factor. */
static bool factor_in_place(const court *c, void *b)
{
    const int n = c->p->n;
    const cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
    cusolverDnHandle_t solver = NULL;
    void *work = NULL, *info = c->arrays[STRIP_INPUT];
    int lwork = 0;
    const bool ok = CUSOLVER_OK(cusolverDnCreate(&solver)) &&
                    CUSOLVER_OK(REAL_OR_COMPLEX(cusolverDn, potrf_bufferSize, solver, lower, n, b,
                                                n, &lwork)) &&
                    CUDA_OK(cudaMalloc(&work, (lwork + 1) * c->entry)) &&
                    CUSOLVER_OK(REAL_OR_COMPLEX(cusolverDn, potrf, solver, lower, n, b, n, work,
                                                lwork, info)) &&
                    CUDA_OK(cudaDeviceSynchronize());
    CUDA_OK(cudaFree(work));
    if (solver)
        cusolverDnDestroy(solver);
    return ok;
}

/* X becomes L⁻¹X, with a factor of our own in the place of the inner product. */
static bool divide_by_factor(const court *c)
{
    const int n = c->p->n;
    const void *one = &(cuDoubleComplex){1, 0};
    void *l = c->arrays[SQUARE_INNER];
    return upload(c, SQUARE_INNER, c->p->b, 0, n) && factor_in_place(c, l) &&
           CUBLAS_OK(REAL_OR_COMPLEX(cublas, trsm_v2, c->blas, CUBLAS_SIDE_LEFT,
                                     CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, CUBLAS_DIAG_NON_UNIT, n,
                                     c->wanted, one, l, n, c->arrays[SQUARE_X], n));
}

/* That of itype 1 has been summed strip by strip. */
static bool judge_gram(const court *c)
{
    const int n = c->p->n, m = c->wanted;
    const void *x = c->arrays[SQUARE_X];
    if (c->itype == 2 && !add_to_gram(c, n, x, c->arrays[SQUARE_INNER], n))
        return false;
    if (c->itype == 3 && !(divide_by_factor(c) && add_to_gram(c, n, x, x, n)))
        return false;
    return add_folds(c, OF_GRAM, 0, (difference){m, m, .m = c->arrays[SQUARE_GRAM]});
}

static bool start_gram_at_minus_identity(const court *c)
{
    double *diagonal = zeroed(c->wanted, sizeof *diagonal);
    for (int j = 0; j < c->wanted; j++)
        diagonal[j] = -1;
    const bool ok =
        CUDA_OK(cudaMemcpy2D(c->arrays[SQUARE_GRAM], (c->wanted + 1) * c->entry, diagonal,
                             sizeof(double), sizeof(double), c->wanted, cudaMemcpyHostToDevice));
    free(diagonal);
    return ok;
}

static bool judge_pairs(const court *c, const solution *s)
{
    const int n = c->p->n, m = c->wanted;
    bool ok = m == 0 || (upload(c, SQUARE_X, s->vectors, 0, m) && start_gram_at_minus_identity(c) &&
                         upload_reals(c, VALUES, s->w, 0, m) &&
                         add_folds(c, OF_X, 0, (difference){n, m, .m = c->arrays[SQUARE_X]}));
    ok = ok && (c->itype == 1 || form_inner_product(c));
    for (int first = 0; ok && first < n; first += STRIP)
        ok = judge_rows(c, first, MIN(STRIP, n - first));
    return ok && (m == 0 || judge_gram(c));
}

static bool judge_factor(const court *c, const solution *s, bool is_upper)
{
    const int n = c->p->n;
    const void *f = c->arrays[SQUARE_X];
    void *product = c->arrays[STRIP_LEFT];
    bool ok = upload(c, SQUARE_X, s->factor, 0, n);
    for (int j = 1; ok && j < n; j++)
        ok = CUDA_OK(is_upper ? cudaMemsetAsync(entry_of(c, f, j, j - 1), 0, (n - j) * c->entry, 0)
                              : cudaMemsetAsync(entry_of(c, f, 0, j), 0, j * c->entry, 0));
    for (int first = 0; ok && first < n; first += STRIP) {
        const int columns = MIN(STRIP, n - first);
        const factor left = {is_upper ? CUBLAS_OP_C : CUBLAS_OP_N, f, n};
        const factor right = is_upper ? (factor){CUBLAS_OP_N, entry_of(c, f, 0, first), n}
                                      : (factor){CUBLAS_OP_C, entry_of(c, f, first, 0), n};
        ok = multiply(c, product, n, (int[]){n, columns, first + columns}, left, right, 0) &&
             upload(c, STRIP_INPUT, c->p->b, first, columns) &&
             add_folds(c, OF_FACTOR, first,
                       (difference){n, columns, .m = product, .n = c->arrays[STRIP_INPUT]});
    }
    return ok;
}

/* Each matrix's 1-norm and largest entry. */
static bool read_folds(const court *c, fold totals[FOLDED])
{
    const size_t n = c->p->n;
    fold *all = zeroed(FOLDED * n, sizeof *all);
    const bool ok = CUDA_OK(
        cudaMemcpy(all, c->arrays[FOLDS], FOLDED * n * sizeof *all, cudaMemcpyDeviceToHost));
    for (size_t k = 0; k < FOLDED * n; k++) {
        fold *total = &totals[k / n];
        total->sum = larger(total->sum, all[k].sum);
        total->largest = larger(total->largest, isnan(all[k].sum) ? NAN : all[k].largest);
    }
    free(all);
    return ok;
}

static double eigenvalue(const pencil *p, const void *w, int index)
{
    return creal(scalar_get(SCALARS[p->type].real, w, index));
}

/* 1 / ‖B‖ stands for ‖B⁻¹‖, which is never less, so this bound is the stricter. */
static double error_of_values(const court *c, int wanted, const void *w, const void *true_values,
                              double norm_a, double norm_b)
{
    const double unit = 10 * sqrt(c->p->n) * SCALARS[c->p->type].epsilon;
    double worst = 0;
    for (int j = 0; j < wanted; j++) {
        const double lambda = eigenvalue(c->p, true_values, j);
        const double size = c->itype == 1 ? norm_a / norm_b + fabs(lambda) : norm_a * norm_b;
        worst = larger(worst, fabs(eigenvalue(c->p, w, j) - lambda) / (unit * size));
    }
    return worst;
}

figures gpu_figures(const pencil *p, const task *t, const solution *s, const void *true_values)
{
    const int parts = SCALARS[p->type].is_complex ? 2 : 1;
    court c = {.p = p,
               .itype = p->b ? p->itype : 1,
               .parts = parts,
               .wanted = t->jobz == 'V' ? t->wanted : 0,
               .entry = parts * sizeof(double)};
    fold totals[FOLDED] = {0};
    const bool ok = open_court(&c) && judge_pairs(&c, s) &&
                    (!task_has_factor(t) || judge_factor(&c, s, t->uplo == 'U')) &&
                    read_folds(&c, totals);
    close_court(&c);
    if (!ok)
        return (figures){{NAN, NAN}, NAN, NAN};

    const double norm_a = totals[OF_A].sum, norm_b = p->b ? totals[OF_B].sum : 1;
    const double mu =
        larger(fabs(eigenvalue(p, s->w, 0)), fabs(eigenvalue(p, s->w, t->wanted - 1)));
    const double size = c.itype == 1 ? norm_a + mu * norm_b : norm_a * norm_b;
    figures found = {.factor = totals[OF_FACTOR].sum / norm_b};
    if (t->jobz == 'V')
        found.vectors =
            (accuracy){totals[OF_RESIDUAL].sum / totals[OF_X].sum / size, totals[OF_GRAM].largest};
    if (true_values)
        found.values = error_of_values(&c, t->wanted, s->w, true_values, norm_a, norm_b);
    return found;
}
