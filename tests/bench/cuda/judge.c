/* The measures of tests/support/accuracy.h for itype 1 in double precision, at orders that would
 * take a CPU minutes. A and B pass through the GPU in strips, so that it holds only two squares. */
#include <cublas_v2.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tests/bench/cuda/fold_kernel.h"
#include "tests/bench/cuda/gpu.h"
#include "tests/bench/failure.h"
#include "tests/bench/verdict.h"
#include "tests/support/dense.h"

enum { STRIP = 1024 };
enum { OF_A, OF_B, OF_X, OF_RESIDUAL, OF_GRAM, OF_FACTOR, FOLDED };
enum { SQUARE_X, SQUARE_GRAM, STRIP_INPUT, STRIP_AX, STRIP_BX, VALUES, FOLDS, DEVICE_ARRAYS };

typedef struct court {
    const pencil *p;
    int parts, wanted; /* `wanted` is 0 without vectors */
    size_t entry;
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
    const size_t bytes[] = {
        square, square, strip, strip, strip, n * sizeof(double), FOLDED * n * sizeof(fold)};
    for (int k = 0; k < DEVICE_ARRAYS; k++)
        if (!CUDA_OK(cudaMalloc(&c->arrays[k], bytes[k])) ||
            !CUDA_OK(cudaMemset(c->arrays[k], 0, bytes[k])))
            return false;
    return cublasCreate(&c->blas) == CUBLAS_STATUS_SUCCESS || fail("cuBLAS does not start");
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

static bool upload(const court *c, int array, const void *square, int first, int columns)
{
    return CUDA_OK(cudaMemcpy(c->arrays[array], entry_of(c, square, 0, first),
                              (size_t)columns * c->p->n * c->entry, cudaMemcpyHostToDevice));
}

/* The packed array becomes left × right + kept × itself. */
static bool multiply(const court *c, int array, const int sizes[3], factor left, factor right,
                     double kept)
{
    const cudaDataType type = c->parts == 2 ? CUDA_C_64F : CUDA_R_64F;
    const cublasStatus_t status = cublasGemmEx(
        c->blas, left.operation, right.operation, sizes[0], sizes[1], sizes[2], (double[2]){1},
        left.data, type, left.ld, right.data, type, right.ld, (double[2]){kept}, c->arrays[array],
        type, sizes[0], CUBLAS_COMPUTE_64F, CUBLAS_GEMM_DEFAULT);
    return status == CUBLAS_STATUS_SUCCESS || fail("cuBLAS status %d", status);
}

static bool add_folds(const court *c, int folded, int first, difference d)
{
    d.parts = c->parts;
    return CUDA_OK(launch_fold(d, (fold *)c->arrays[FOLDS] + (size_t)folded * c->p->n + first));
}

/* Some rows of A X or B X, from the same columns of that Hermitian matrix. */
static bool apply_strip(const court *c, const void *matrix, int folded, int product, int first,
                        int rows)
{
    const int n = c->p->n;
    const void *strip = c->arrays[STRIP_INPUT];
    return upload(c, STRIP_INPUT, matrix, first, rows) &&
           add_folds(c, folded, first, (difference){n, rows, .m = strip}) &&
           (c->wanted == 0 ||
            multiply(c, product, (int[]){rows, c->wanted, n}, (factor){CUBLAS_OP_C, strip, n},
                     (factor){CUBLAS_OP_N, c->arrays[SQUARE_X], n}, 0));
}

static bool judge_rows(const court *c, int first, int rows)
{
    const int n = c->p->n, m = c->wanted;
    const difference residual = {rows, m, .m = c->arrays[STRIP_AX], .n = c->arrays[STRIP_BX],
                                 .lambda = c->arrays[VALUES]};
    const factor x = {CUBLAS_OP_C, entry_of(c, c->arrays[SQUARE_X], first, 0), n};
    return apply_strip(c, c->p->a, OF_A, STRIP_AX, first, rows) &&
           apply_strip(c, c->p->b, OF_B, STRIP_BX, first, rows) &&
           (m == 0 || (add_folds(c, OF_RESIDUAL, 0, residual) &&
                       multiply(c, SQUARE_GRAM, (int[]){m, m, rows}, x,
                                (factor){CUBLAS_OP_N, c->arrays[STRIP_BX], rows}, 1)));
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
    bool ok =
        m == 0 ||
        (upload(c, SQUARE_X, s->vectors, 0, m) && start_gram_at_minus_identity(c) &&
         CUDA_OK(cudaMemcpy(c->arrays[VALUES], s->w, m * sizeof(double), cudaMemcpyHostToDevice)) &&
         add_folds(c, OF_X, 0, (difference){n, m, .m = c->arrays[SQUARE_X]}));
    for (int first = 0; ok && first < n; first += STRIP)
        ok = judge_rows(c, first, MIN(STRIP, n - first));
    return ok &&
           (m == 0 || add_folds(c, OF_GRAM, 0, (difference){m, m, .m = c->arrays[SQUARE_GRAM]}));
}

static bool judge_factor(const court *c, const solution *s)
{
    const int n = c->p->n;
    const void *l = c->arrays[SQUARE_X];
    bool ok = upload(c, SQUARE_X, s->factor, 0, n);
    for (int j = 1; ok && j < n; j++)
        ok = CUDA_OK(cudaMemsetAsync(entry_of(c, l, 0, j), 0, j * c->entry, 0));
    for (int first = 0; ok && first < n; first += STRIP) {
        const int columns = MIN(STRIP, n - first);
        ok =
            multiply(c, STRIP_AX, (int[]){n, columns, first + columns}, (factor){CUBLAS_OP_N, l, n},
                     (factor){CUBLAS_OP_C, entry_of(c, l, first, 0), n}, 0) &&
            upload(c, STRIP_INPUT, c->p->b, first, columns) &&
            add_folds(
                c, OF_FACTOR, first,
                (difference){n, columns, .m = c->arrays[STRIP_AX], .n = c->arrays[STRIP_INPUT]});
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

/* 1 / ‖B‖ stands for ‖B⁻¹‖, which is never less, so this bound is the stricter. */
static double error_of_values(int n, int wanted, const double *w, const double *true_values,
                              const fold totals[FOLDED])
{
    const double unit = 10 * sqrt(n) * SCALARS[EIGMUX_FLOAT64].epsilon;
    double worst = 0;
    for (int j = 0; j < wanted; j++) {
        const double size = totals[OF_A].sum / totals[OF_B].sum + fabs(true_values[j]);
        worst = larger(worst, fabs(w[j] - true_values[j]) / (unit * size));
    }
    return worst;
}

figures gpu_figures(const pencil *p, char jobz, int wanted, const solution *s,
                    const void *true_values)
{
    court c = {.p = p,
               .parts = SCALARS[p->type].is_complex ? 2 : 1,
               .wanted = jobz == 'V' ? wanted : 0,
               .entry = SCALARS[p->type].bytes};
    fold totals[FOLDED] = {0};
    const bool ok =
        open_court(&c) && judge_pairs(&c, s) && judge_factor(&c, s) && read_folds(&c, totals);
    close_court(&c);
    if (!ok)
        return (figures){{NAN, NAN}, NAN, NAN};

    const double *w = s->w, mu = larger(fabs(w[0]), fabs(w[wanted - 1]));
    figures found = {.factor = totals[OF_FACTOR].sum / totals[OF_B].sum};
    if (jobz == 'V')
        found.vectors = (accuracy){totals[OF_RESIDUAL].sum / totals[OF_X].sum /
                                       (totals[OF_A].sum + mu * totals[OF_B].sum),
                                   totals[OF_GRAM].largest};
    if (true_values)
        found.values = error_of_values(p->n, wanted, w, true_values, totals);
    return found;
}
