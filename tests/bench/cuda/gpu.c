#include "tests/bench/cuda/gpu.h"

#include <stdio.h>

#include "tests/bench/failure.h"

bool cuda_ok(cudaError_t status, const char *call)
{
    if (status == cudaSuccess)
        return true;
    /* Otherwise a later row's launch would report this error as its own. */
    (void)cudaGetLastError();
    return fail("%s: %s", call, cudaGetErrorString(status));
}

bool cusolver_ok(cusolverStatus_t status, const char *call)
{
    return status == CUSOLVER_STATUS_SUCCESS || fail("%s: cuSOLVER status %d", call, status);
}

bool cublas_ok(cublasStatus_t status, const char *call)
{
    return status == CUBLAS_STATUS_SUCCESS || fail("%s: cuBLAS status %d", call, status);
}

cusolverEigMode_t gpu_jobz(const task *t)
{
    return t->jobz == 'V' ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

bool gpu_describe(char *text, size_t bytes)
{
    struct cudaDeviceProp card;
    int driver, runtime, major, minor, patch;
    if (!CUDA_OK(cudaGetDeviceProperties(&card, 0)) || !CUDA_OK(cudaDriverGetVersion(&driver)) ||
        !CUDA_OK(cudaRuntimeGetVersion(&runtime)) ||
        !CUSOLVER_OK(cusolverGetProperty(MAJOR_VERSION, &major)) ||
        !CUSOLVER_OK(cusolverGetProperty(MINOR_VERSION, &minor)) ||
        !CUSOLVER_OK(cusolverGetProperty(PATCH_LEVEL, &patch)))
        return false;
    snprintf(text, bytes, "%s, CUDA %d.%d (driver %d.%d), cuSOLVER %d.%d.%d", card.name,
             runtime / 1000, runtime % 1000 / 10, driver / 1000, driver % 1000 / 10, major, minor,
             patch);
    return true;
}

static void *allocate_pinned(size_t bytes)
{
    void *array = NULL;
    return CUDA_OK(cudaMallocHost(&array, bytes)) ? array : NULL;
}

static void release_pinned(void *array)
{
    CUDA_OK(cudaFreeHost(array));
}

const memory MEMORY_PINNED = {.allocate = allocate_pinned, .release = release_pinned};

static void *allocate_device(size_t bytes)
{
    void *array = NULL;
    return CUDA_OK(cudaMalloc(&array, bytes)) ? array : NULL;
}

static void release_device(void *array)
{
    CUDA_OK(cudaFree(array));
}

/* From pageable memory, cudaMemcpy may return while the last piece is still on its way. */
static bool upload(void *array, const void *host, size_t bytes)
{
    return CUDA_OK(cudaMemcpy(array, host, bytes, cudaMemcpyHostToDevice)) &&
           CUDA_OK(cudaDeviceSynchronize());
}

static bool download(void *array, void *host, size_t bytes)
{
    return CUDA_OK(cudaMemcpy(host, array, bytes, cudaMemcpyDeviceToHost));
}

const memory MEMORY_DEVICE = {allocate_device, release_device, upload, download};
