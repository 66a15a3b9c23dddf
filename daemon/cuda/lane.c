#include "daemon/cuda/lane.h"

#include "daemon/cuda/device.h"

#include <stdlib.h>
#include <string.h>

/* Every whole H100 or H200 has this many multiprocessors. A slice of one may not fit a cluster. */
enum { FULL_HOPPER = 114 };

static int create_handles(backend_lane *l, fault *f)
{
    TRY(cuda_check(cudaStreamCreateWithFlags(&l->stream, cudaStreamNonBlocking),
                   "creating a stream", f));
    TRY(cuda_check(cudaMallocHost((void **)&l->mail, sizeof *l->mail), "pinning memory", f));
    TRY(cublas_check(cublasCreate(&l->blas), l->stream, "creating a handle", f));
    TRY(cublas_check(cublasSetStream(l->blas, l->stream), l->stream, "setting a handle's stream",
                     f));
    TRY(cusolver_check(cusolverDnCreate(&l->solver), l->stream, "creating a handle", f));
    return cusolver_check(cusolverDnSetStream(l->solver, l->stream), l->stream,
                          "setting a handle's stream", f);
}

int cuda_lane_open(int device, backend_lane **lane, fault *f)
{
    eigmux_device_info info;
    TRY(cuda_open(device, f));
    TRY(cuda_describe(device, &info, f));
    *lane = calloc(1, sizeof **lane);
    if (!*lane)
        return FAIL(f, EIGMUX_ENOMEM, "out of memory");
    (*lane)->multiprocessors = (int)info.multiprocessors;
    (*lane)->runs_own_kernels = info.compute_major == 9 && info.multiprocessors >= FULL_HOPPER;
    const int code = create_handles(*lane, f);
    if (code != 0)
        cuda_lane_close(*lane);
    return code;
}

void cuda_lane_close(backend_lane *lane)
{
    if (lane->solver)
        cusolverDnDestroy(lane->solver);
    if (lane->blas)
        cublasDestroy(lane->blas);
    if (lane->stream)
        cudaStreamDestroy(lane->stream);
    cudaFreeHost(lane->mail);
    free(lane->scratch.host_memory);
    free(lane);
}

int cuda_lane_plan_scratch(backend_lane *lane, scratch needed, fault *f)
{
    lane->scratch.bytes = needed.bytes;
    if (needed.host_bytes <= lane->scratch.host_bytes)
        return 0;
    void *grown = realloc(lane->scratch.host_memory, needed.host_bytes);
    if (!grown)
        return FAIL(f, EIGMUX_ENOMEM, "the daemon is out of memory");
    lane->scratch.host_memory = grown;
    lane->scratch.host_bytes = needed.host_bytes;
    return 0;
}

int cuda_lane_check(backend_lane *lane, cudaError_t launched, const char *what, fault *f)
{
    return launched == cudaSuccess ? 0 : cuda_lane_finish(lane, launched, what, f);
}

int cuda_lane_finish(backend_lane *lane, cudaError_t launched, const char *what, fault *f)
{
    TRY(cuda_check(cudaStreamSynchronize(lane->stream), what, f));
    return cuda_check(launched, what, f);
}

int cuda_lane_collect(backend_lane *lane, cudaError_t launched, const task *t, int count, fault *f)
{
    TRY(cuda_lane_finish(lane, launched, "solving", f));
    memcpy(t->info, lane->mail->info, (size_t)count * sizeof *t->info);
    return 0;
}
