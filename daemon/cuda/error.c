#include "daemon/cuda/error.h"

/* By number, since older toolkits lack some of the names. */
static bool is_sticky(cudaError_t error)
{
    static const int sticky[] = {214, 226, 700, 702, 710, 714, 715,
                                 716, 717, 718, 719, 721, 810, 911};
    for (size_t i = 0; i < COUNT_OF(sticky); i++)
        if ((int)error == sticky[i])
            return true;
    return false;
}

int cuda_check(cudaError_t error, const char *what, fault *f)
{
    if (error == cudaSuccess)
        return 0;
    cudaGetLastError(); /* or the next launch would report it again */
    const int code = is_sticky(error)                     ? BACKEND_EBROKEN
                     : error == cudaErrorMemoryAllocation ? EIGMUX_ENOMEM
                                                          : EIGMUX_EDEVICE;
    return FAIL(f, code, "%s failed: %s (CUDA error %d)", what, cudaGetErrorString(error),
                (int)error);
}

/* The libraries report a sticky error as one of their own. */
static int library_failed(const char *library, int status, bool out_of_memory, cudaStream_t stream,
                          const char *what, fault *f)
{
    TRY(cuda_check(cudaStreamSynchronize(stream), what, f));
    TRY(cuda_check(cudaGetLastError(), what, f));
    return FAIL(f, out_of_memory ? EIGMUX_ENOMEM : EIGMUX_EDEVICE, "%s failed with %s status %d%s",
                what, library, status, out_of_memory ? ": the GPU is out of memory" : "");
}

int cublas_check(cublasStatus_t status, cudaStream_t stream, const char *what, fault *f)
{
    if (status == CUBLAS_STATUS_SUCCESS)
        return 0;
    return library_failed("cuBLAS", (int)status, status == CUBLAS_STATUS_ALLOC_FAILED, stream, what,
                          f);
}

int cusolver_check(cusolverStatus_t status, cudaStream_t stream, const char *what, fault *f)
{
    if (status == CUSOLVER_STATUS_SUCCESS)
        return 0;
    return library_failed("cuSOLVER", (int)status, status == CUSOLVER_STATUS_ALLOC_FAILED, stream,
                          what, f);
}
