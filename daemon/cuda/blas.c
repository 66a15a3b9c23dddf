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

/* -1, 0 or 1, as a complex number whose first half serves the real type. */
static const void *constant(eigmux_type type, int value)
{
    static const cuDoubleComplex in_double[] = {{-1, 0}, {0, 0}, {1, 0}};
    static const cuComplex in_single[] = {{-1, 0}, {0, 0}, {1, 0}};
    return scalars[type].real_size == sizeof(double) ? (const void *)&in_double[value + 1]
                                                     : &in_single[value + 1];
}

int blas_multiply(backend_lane *lane, const product *p, fault *f)
{
    if (p->rows == 0 || p->columns == 0)
        return 0;
    const void *a = p->a.data, *b = p->b.data;
    void *c = p->c.data;
    const cublasStatus_t status = BY_TYPE(
        p->type, cublas, gemmStridedBatched, lane->blas,
        p->adjoint == LEFT ? CUBLAS_OP_C : CUBLAS_OP_N,
        p->adjoint == RIGHT ? CUBLAS_OP_C : CUBLAS_OP_N, p->rows, p->columns, p->depth,
        constant(p->type, p->sign < 0 ? -1 : 1), a, (int)p->a.ld, p->a.stride, b, (int)p->b.ld,
        p->b.stride, constant(p->type, p->sign != 0), c, (int)p->c.ld, p->c.stride, p->count);
    return cublas_check(status, lane->stream, "multiplying matrices", f);
}

int blas_apply_factor(backend_lane *lane, const pencils *p, factor_use use, fault *f)
{
#define ARGUMENTS                                                                                  \
    lane->blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, use.adjoint ? CUBLAS_OP_C : CUBLAS_OP_N, \
        CUBLAS_DIAG_NON_UNIT, p->n, use.columns, constant(p->type, 1), p->b, p->ld, p->a, p->ld
    const cublasStatus_t status = use.inverse
                                      ? BY_TYPE(p->type, cublas, trsm, ARGUMENTS)
                                      : BY_TYPE(p->type, cublas, trmm, ARGUMENTS, p->a, p->ld);
    return cublas_check(status, lane->stream, "applying B's factor", f);
}
