/* Turns the results of CUDA's libraries into faults. */
#ifndef DAEMON_CUDA_ERROR_H
#define DAEMON_CUDA_ERROR_H

#include "daemon/backend.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusolverDn.h>

/* `what` names the failed step. An error that lasts for the process gives BACKEND_EBROKEN. */
int cuda_check(cudaError_t error, const char *what, fault *f);
/* After a failure nothing is left running on the stream. */
int cublas_check(cublasStatus_t status, cudaStream_t stream, const char *what, fault *f);
int cusolver_check(cusolverStatus_t status, cudaStream_t stream, const char *what, fault *f);

#endif
