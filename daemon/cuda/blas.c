#include "daemon/cuda/blas.h"

cudaDataType blas_type(eigmux_type type)
{
    static const cudaDataType types[SOLVER_TYPES] = {[EIGMUX_FLOAT64] = CUDA_R_64F,
                                                     [EIGMUX_FLOAT32] = CUDA_R_32F,
                                                     [EIGMUX_COMPLEX128] = CUDA_C_64F,
                                                     [EIGMUX_COMPLEX64] = CUDA_C_32F};
    return types[type];
}

cudaDataType blas_real_type(eigmux_type type)
{
    return scalars[type].real_size == sizeof(double) ? CUDA_R_64F : CUDA_R_32F;
}

/* As a complex number, whose first half serves the real type. */
static const void *one(eigmux_type type)
{
    static const cuDoubleComplex in_double = {1, 0};
    static const cuComplex in_single = {1, 0};
    return scalars[type].real_size == sizeof(double) ? (const void *)&in_double : &in_single;
}

#define BY_TYPE(type, routine, ...)                                                                \
    ((type) == EIGMUX_FLOAT64      ? cublasD##routine(__VA_ARGS__)                                 \
     : (type) == EIGMUX_FLOAT32    ? cublasS##routine(__VA_ARGS__)                                 \
     : (type) == EIGMUX_COMPLEX128 ? cublasZ##routine(__VA_ARGS__)                                 \
                                   : cublasC##routine(__VA_ARGS__))

int blas_triangular(backend_lane *lane, const pencils *p, triangular how, const void *l, void *x,
                    fault *f)
{
#define ARGUMENTS                                                                                  \
    lane->blas, how.side, CUBLAS_FILL_MODE_LOWER, how.adjoint ? CUBLAS_OP_C : CUBLAS_OP_N,         \
        CUBLAS_DIAG_NON_UNIT, p->n, p->n, one(p->type), l, p->ld, x, p->ld
    const cublasStatus_t status = how.inverse ? BY_TYPE(p->type, trsm, ARGUMENTS)
                                              : BY_TYPE(p->type, trmm, ARGUMENTS, x, p->ld);
    return cublas_check(status, lane->stream, "applying a triangular matrix", f);
}
