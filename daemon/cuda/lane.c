#include "daemon/cuda/lane.h"

#include "daemon/cuda/device.h"

#include <stdlib.h>

#define BLAS_BYTES ((size_t)8 << 20)

int cuda_lane_prioritize(backend_lane *lane, urgency level, fault *f)
{
    if (lane->stream == lane->by_urgency[level])
        return 0;
    cudaStream_t s = lane->stream = lane->by_urgency[level];
    const char *what = "setting a handle's stream";
    TRY(cublas_check(cublasSetStream(lane->blas, s), s, what, f));
    TRY(cublas_check(cublasSetWorkspace(lane->blas, lane->blas_room, BLAS_BYTES), s, what, f));
    return cusolver_check(cusolverDnSetStream(lane->solver, s), s, what, f);
}

int cuda_lane_order(backend_lane *lane, cudaStream_t earlier, cudaStream_t later, fault *f)
{
    cudaError_t error = cudaEventRecord(lane->milestone, earlier);
    if (error == cudaSuccess)
        error = cudaStreamWaitEvent(later, lane->milestone, 0);
    return cuda_lane_check(lane, error, "ordering streams", f);
}

/* CUDA's priorities rise downwards from 0. */
static int create_streams(backend_lane *l, fault *f)
{
    const char *what = "creating a stream";
    for (int level = 0; level < URGENCIES; level++)
        TRY(cuda_check(
            cudaStreamCreateWithPriority(&l->by_urgency[level], cudaStreamNonBlocking, -level),
            what, f));
    TRY(cuda_check(cudaStreamCreateWithPriority(&l->side, cudaStreamNonBlocking, 0), what, f));
    TRY(cuda_check(cudaEventCreateWithFlags(&l->milestone, cudaEventDisableTiming), what, f));
    return cuda_check(
        cudaEventCreateWithFlags(&l->alarm, cudaEventDisableTiming | cudaEventBlockingSync), what,
        f);
}

static int equip(backend_lane *l, fault *f)
{
    eigmux_device_info info;
    TRY(cuda_describe(l->device, &info, f));
    l->multiprocessors = (int)info.multiprocessors;
    l->runs_own_kernels = cuda_runs_own_kernels(l->device);
    TRY(create_streams(l, f));
    TRY(cuda_check(cudaMallocHost((void **)&l->mail, sizeof *l->mail), "pinning memory", f));
    TRY(cuda_alloc(l->device, BLAS_BYTES + LANE_OWN_BYTES, &l->blas_room, f));
    l->own_workspace = l->blas_room + BLAS_BYTES;
    TRY(cublas_check(cublasCreate(&l->blas), l->side, "creating a handle", f));
    TRY(cusolver_check(cusolverDnCreate(&l->solver), l->side, "creating a handle", f));
    return cuda_lane_prioritize(l, LONG_JOB, f);
}

int cuda_lane_open(int device, backend_lane **lane, fault *f)
{
    TRY(cuda_open(device, f));
    *lane = calloc(1, sizeof **lane);
    if (!*lane)
        return FAIL(f, EIGMUX_ENOMEM, "out of memory");
    (*lane)->device = device;
    const int code = equip(*lane, f);
    if (code != 0)
        cuda_lane_close(*lane);
    return code;
}

void cuda_lane_rest(backend_lane *lane)
{
    replay_free(&lane->replays);
}

void cuda_lane_close(backend_lane *lane)
{
    cuda_lane_rest(lane);
    if (lane->solver)
        cusolverDnDestroy(lane->solver);
    if (lane->blas)
        cublasDestroy(lane->blas);
    if (lane->blas_room)
        cuda_free(lane->device, lane->blas_room, BLAS_BYTES + LANE_OWN_BYTES);
    if (lane->milestone)
        cudaEventDestroy(lane->milestone);
    if (lane->alarm)
        cudaEventDestroy(lane->alarm);
    if (lane->side)
        cudaStreamDestroy(lane->side);
    for (int level = 0; level < URGENCIES && lane->by_urgency[level]; level++)
        cudaStreamDestroy(lane->by_urgency[level]);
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
    if (launched == cudaSuccess)
        return 0;
    TRY(cuda_check(cudaStreamSynchronize(lane->side), what, f));
    return cuda_lane_finish(lane, launched, what, f);
}

/* CUDA's own wait would go on yielding, and on a busy machine lose a time slice with each job. */
static cudaError_t await_stream(backend_lane *lane)
{
    cudaError_t state;
    vigil_begin(&lane->vigil);
    while ((state = cudaStreamQuery(lane->stream)) == cudaErrorNotReady) {
        cudaGetLastError(); /* or a later launch might report it */
        if (!vigil_continue(&lane->vigil)) {
            if (cudaEventRecord(lane->alarm, lane->stream) == cudaSuccess)
                cudaEventSynchronize(lane->alarm);
            return cudaStreamSynchronize(lane->stream);
        }
    }
    return state;
}

int cuda_lane_finish(backend_lane *lane, cudaError_t launched, const char *what, fault *f)
{
    TRY(cuda_check(await_stream(lane), what, f));
    return cuda_check(launched, what, f);
}

int cuda_lane_collect(backend_lane *lane, cudaError_t launched, const task *t, int count, fault *f)
{
    TRY(cuda_lane_finish(lane, launched, "solving", f));
    for (int member = 0; member < count; member++) {
        t->info[member] = lane->mail->verdicts[member].info;
        if (t->request->range == 'V')
            t->found[member] = lane->mail->verdicts[member].found;
    }
    return 0;
}
