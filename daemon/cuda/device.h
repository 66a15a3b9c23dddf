/* The GPUs and their memory: the parts of backend.h that need no lane. */
#ifndef DAEMON_CUDA_DEVICE_H
#define DAEMON_CUDA_DEVICE_H

#include "daemon/cuda/error.h"

int cuda_start(backend_capacity *capacity, fault *f);
bool cuda_runs_own_kernels(int device);
/* Makes it the calling thread's device, and refuses one that we cannot serve on. */
int cuda_open(int device, fault *f);
int cuda_describe(int device, eigmux_device_info *info, fault *f);
int cuda_alloc(int device, size_t bytes, char **memory, fault *f);
void cuda_free(int device, char *memory, size_t bytes);
int cuda_pin(int device, char *memory, size_t bytes, fault *f);
void cuda_unpin(int device, char *memory);

#endif
