/* The kernels' launchers. Clients' arrays are read and written where they are, in pinned host
 * memory too: a kernel can move just a triangle, and can span separately pinned pieces. */
#ifndef DAEMON_CUDA_KERNELS_H
#define DAEMON_CUDA_KERNELS_H

#include "proto/request.h"

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct verdict {
    int info;
    int nonfinite;
} verdict;

/* One problem, packed in a workspace. */
typedef struct pencil {
    eigmux_type type;
    int n;
    char uplo, jobz;
    void *a, *b, *w; /* `b` is NULL for the standard problem */
    verdict *outcome;
} pencil;

/* Copies in the named triangles, with zeros elsewhere and a real diagonal, and clears p->outcome.
 * Sets report->nonfinite if they hold NaN or Inf. */
cudaError_t pencil_load(const pencil *p, const view arrays[SLOTS], verdict *report,
                        cudaStream_t stream);
/* Completes p->outcome, and copies it to `report`. If it is clean, copies out the results in
 * exactly ascending order. */
cudaError_t pencil_store(const pencil *p, const view arrays[SLOTS], verdict *report,
                         cudaStream_t stream);

typedef struct vectors {
    const char *a, *b;
    char *c;
    size_t n;
    bool on_host; /* some of them are */
} vectors;

cudaError_t vectors_add(const vectors *v, eigmux_type type, cudaStream_t stream);
/* Copies n bytes from a to c. */
cudaError_t vectors_copy(const vectors *v, cudaStream_t stream);

#ifdef __cplusplus
}
#endif

#endif
