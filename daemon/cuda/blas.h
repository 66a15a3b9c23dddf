/* cuBLAS by scalar type. A view here is of a batch on the device. */
#ifndef DAEMON_CUDA_BLAS_H
#define DAEMON_CUDA_BLAS_H

#include "daemon/cuda/lane.h"

/* Calls the routine whose name has the type's letter between `library` and `routine`. */
#define BY_TYPE(type, library, routine, ...)                                                       \
    ((type) == EIGMUX_FLOAT64      ? library##D##routine(__VA_ARGS__)                              \
     : (type) == EIGMUX_FLOAT32    ? library##S##routine(__VA_ARGS__)                              \
     : (type) == EIGMUX_COMPLEX128 ? library##Z##routine(__VA_ARGS__)                              \
                                   : library##C##routine(__VA_ARGS__))

cudaDataType blas_type(eigmux_type type);
cudaDataType blas_real_type(eigmux_type type);

typedef enum adjoined { NEITHER, LEFT, RIGHT } adjoined;

/* c = a b if `sign` is 0, and otherwise c += sign a b, with the adjoint of one factor or neither.
 */
typedef struct product {
    eigmux_type type;
    adjoined adjoint;
    int sign;
    int rows, columns, depth, count;
    view a, b, c;
} product;

int blas_multiply(backend_lane *lane, const product *p, fault *f);

/* Multiplying the first columns of p->a from the left by B's factor L, or by its adjoint, or by the
 * inverse of either. */
typedef struct factor_use {
    int columns;
    bool adjoint, inverse;
    bool hermitian; /* the result is, and only its lower triangle is wanted; not for L or L⁻ᴴ */
} factor_use;

/* For one problem. */
int blas_apply_factor(backend_lane *lane, const pencils *p, factor_use use, fault *f);

#endif
