#include "tests/bench/cuda/fold_kernel.h"

constexpr int WARP = 32;

static __global__ void fold_columns(difference d, fold *folds)
{
    const size_t column = blockIdx.x;
    const double lambda = d.lambda ? d.lambda[column] : 1;
    fold own = {0, 0};
    for (int row = threadIdx.x; row < d.rows; row += WARP) {
        double modulus = 0;
        for (int part = 0; part < d.parts; part++) {
            const size_t at = (column * d.rows + row) * d.parts + part;
            modulus = hypot(modulus, d.m[at] - (d.n ? d.n[at] * lambda : 0));
        }
        own = {own.sum + modulus, fmax(own.largest, modulus)};
    }
    for (int apart = WARP / 2; apart > 0; apart /= 2)
        own = {own.sum + __shfl_xor_sync(~0U, own.sum, apart),
               fmax(own.largest, __shfl_xor_sync(~0U, own.largest, apart))};
    if (threadIdx.x == 0)
        folds[column] = {folds[column].sum + own.sum, fmax(folds[column].largest, own.largest)};
}

cudaError_t launch_fold(difference d, fold *folds)
{
    fold_columns<<<d.columns, WARP>>>(d, folds);
    return cudaGetLastError();
}
