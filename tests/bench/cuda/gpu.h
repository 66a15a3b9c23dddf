/* What the CUDA peers share. They run in this process's own context, on the first GPU. */
#ifndef TESTS_BENCH_CUDA_GPU_H
#define TESTS_BENCH_CUDA_GPU_H

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

#include "tests/bench/contenders.h"

/* Whether a call succeeded; if not, fails with its text and its status. */
#define CUDA_OK(call) cuda_ok(call, #call)
#define CUSOLVER_OK(call) cusolver_ok(call, #call)
#define CUBLAS_OK(call) cublas_ok(call, #call)

bool cuda_ok(cudaError_t status, const char *call);
bool cusolver_ok(cusolverStatus_t status, const char *call);
bool cublas_ok(cublasStatus_t status, const char *call);

cusolverEigMode_t gpu_jobz(const task *t);

#endif
