#ifndef TESTS_BENCH_CUDA_ADD_KERNEL_H
#define TESTS_BENCH_CUDA_ADD_KERNEL_H

#include <cuda_runtime_api.h>

#include "proto/eigmux_types.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Queues c = a + b on the default stream. */
cudaError_t launch_usual_add(eigmux_type type, size_t n, const void *a, const void *b, void *c);

#ifdef __cplusplus
}
#endif

#endif
