/* cuBLAS by scalar type. */
#ifndef DAEMON_CUDA_BLAS_H
#define DAEMON_CUDA_BLAS_H

#include "daemon/cuda/lane.h"

cudaDataType blas_type(eigmux_type type);
cudaDataType blas_real_type(eigmux_type type);

typedef struct triangular {
    cublasSideMode_t side;
    bool adjoint, inverse;
} triangular;

/* Multiplies the n by n matrix `x` in place by the lower triangle `l`, or by its adjoint or
 * inverse, from one side. */
int blas_triangular(backend_lane *lane, const pencils *p, triangular how, const void *l, void *x,
                    fault *f);

#endif
