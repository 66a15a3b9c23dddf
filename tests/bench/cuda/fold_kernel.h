#ifndef TESTS_BENCH_CUDA_FOLD_KERNEL_H
#define TESTS_BENCH_CUDA_FOLD_KERNEL_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The moduli in a column. A NaN among them makes the sum NaN. */
typedef struct fold {
    double sum, largest;
} fold;

/* M − N Λ, for packed matrices whose entries have `parts` doubles. N may be NULL for 0, and Λ for
 * I.
 */
typedef struct difference {
    int rows, columns, parts;
    const double *m, *n, *lambda;
} difference;

/* Adds each column to its fold, on the default stream. */
cudaError_t launch_fold(difference d, fold *folds);

#ifdef __cplusplus
}
#endif

#endif
