/* Warm cuSOLVER: the handle, the stream, the device arrays and the workspace exist before the call,
 * which queues everything on the one stream and waits once. */
#include "tests/bench/cuda/gpu.h"
#include "tests/bench/failure.h"
#include "tests/support/scalar.h"

typedef struct solver {
    cudaStream_t stream;
    cusolverDnHandle_t handle;
    cusolverEigMode_t jobz;
    void *staged[ARRAYS]; /* device copies of a side's host arrays */
    void **arrays;        /* those that cuSOLVER is given: `staged`, or the side's own */
    void *work;
    int lwork, found;
    void *device_info, *pinned_info;
} solver;

#define PROBLEM(v, n)                                                                              \
    (v)->handle, CUSOLVER_EIG_TYPE_1, (v)->jobz, CUBLAS_FILL_MODE_LOWER, n, (v)->arrays[ARRAY_A],  \
        n, (v)->arrays[ARRAY_B], n, (v)->arrays[ARRAY_OUT]

#define STANDARD_PROBLEM(v, n)                                                                     \
    (v)->handle, (v)->jobz, CUBLAS_FILL_MODE_LOWER, n, (v)->arrays[ARRAY_A], n,                    \
        (v)->arrays[ARRAY_OUT]
#define PARTIAL_PROBLEM(v, n, wanted)                                                              \
    (v)->handle, CUSOLVER_EIG_TYPE_1, (v)->jobz, CUSOLVER_EIG_RANGE_I, CUBLAS_FILL_MODE_LOWER, n,  \
        (v)->arrays[ARRAY_A], n, (v)->arrays[ARRAY_B], n, 0, 0, 1, wanted, &(v)->found,            \
        (v)->arrays[ARRAY_OUT]

static cusolverStatus_t query_workspace(solver *v, const workload *work)
{
    const int n = (int)work->n;
    if (work->is_standard)
        return cusolverDnDsyevd_bufferSize(STANDARD_PROBLEM(v, n), &v->lwork);
    if (work->wanted < n)
        return cusolverDnDsygvdx_bufferSize(PARTIAL_PROBLEM(v, n, work->wanted), &v->lwork);
    switch (work->type) {
    case EIGMUX_FLOAT32:
        return cusolverDnSsygvd_bufferSize(PROBLEM(v, n), &v->lwork);
    case EIGMUX_COMPLEX64:
        return cusolverDnChegvd_bufferSize(PROBLEM(v, n), &v->lwork);
    case EIGMUX_COMPLEX128:
        return cusolverDnZhegvd_bufferSize(PROBLEM(v, n), &v->lwork);
    default:
        return cusolverDnDsygvd_bufferSize(PROBLEM(v, n), &v->lwork);
    }
}

static cusolverStatus_t queue_solve(solver *v, const workload *work)
{
    const int n = (int)work->n;
    if (work->is_standard)
        return cusolverDnDsyevd(STANDARD_PROBLEM(v, n), v->work, v->lwork, v->device_info);
    if (work->wanted < n)
        return cusolverDnDsygvdx(PARTIAL_PROBLEM(v, n, work->wanted), v->work, v->lwork,
                                 v->device_info);
    switch (work->type) {
    case EIGMUX_FLOAT32:
        return cusolverDnSsygvd(PROBLEM(v, n), v->work, v->lwork, v->device_info);
    case EIGMUX_COMPLEX64:
        return cusolverDnChegvd(PROBLEM(v, n), v->work, v->lwork, v->device_info);
    case EIGMUX_COMPLEX128:
        return cusolverDnZhegvd(PROBLEM(v, n), v->work, v->lwork, v->device_info);
    default:
        return cusolverDnDsygvd(PROBLEM(v, n), v->work, v->lwork, v->device_info);
    }
}

static bool open_solver(side *s, void **device_arrays)
{
    solver *v = s->state;
    v->arrays = device_arrays;
    v->jobz = s->work->jobz == 'V' ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
    return CUDA_OK(cudaStreamCreateWithFlags(&v->stream, cudaStreamNonBlocking)) &&
           CUSOLVER_OK(cusolverDnCreate(&v->handle)) &&
           CUSOLVER_OK(cusolverDnSetStream(v->handle, v->stream)) &&
           CUSOLVER_OK(query_workspace(v, s->work)) &&
           CUDA_OK(cudaMalloc(&v->work, v->lwork * SCALARS[s->work->type].bytes)) &&
           CUDA_OK(cudaMalloc(&v->device_info, sizeof(int))) &&
           CUDA_OK(cudaMallocHost(&v->pinned_info, sizeof(int)));
}

static bool open_in_place(side *s)
{
    return open_solver(s, s->arrays);
}

static bool open_with_copies(side *s)
{
    solver *v = s->state;
    for (int k = 0; k < ARRAYS; k++)
        if (!CUDA_OK(cudaMalloc(&v->staged[k], s->work->arrays[k].bytes)))
            return false;
    return open_solver(s, v->staged);
}

static void close_solver(side *s)
{
    solver *v = s->state;
    if (v->handle)
        CUSOLVER_OK(cusolverDnDestroy(v->handle));
    if (v->stream)
        CUDA_OK(cudaStreamDestroy(v->stream));
    if (v->pinned_info)
        CUDA_OK(cudaFreeHost(v->pinned_info));
    CUDA_OK(cudaFree(v->device_info));
    CUDA_OK(cudaFree(v->work));
    for (int k = 0; k < ARRAYS; k++)
        CUDA_OK(cudaFree(v->staged[k]));
}

static bool copy_in(side *s, int array)
{
    solver *v = s->state;
    return CUDA_OK(cudaMemcpyAsync(v->staged[array], s->arrays[array], s->work->arrays[array].bytes,
                                   cudaMemcpyHostToDevice, v->stream));
}

static bool copy_out(side *s, int array)
{
    solver *v = s->state;
    return CUDA_OK(cudaMemcpyAsync(s->arrays[array], v->staged[array],
                                   workload_result_bytes(s->work, array), cudaMemcpyDeviceToHost,
                                   v->stream));
}

static bool solve(side *s)
{
    solver *v = s->state;
    return CUSOLVER_OK(queue_solve(v, s->work)) &&
           CUDA_OK(cudaMemcpyAsync(v->pinned_info, v->device_info, sizeof(int),
                                   cudaMemcpyDeviceToHost, v->stream));
}

static bool await(side *s)
{
    solver *v = s->state;
    const int *info = v->pinned_info;
    return CUDA_OK(cudaStreamSynchronize(v->stream)) &&
           (*info == 0 || fail("cuSOLVER's info is %d", *info));
}

static bool run_in_place(side *s)
{
    return solve(s) && await(s);
}

static bool run_with_copies(side *s)
{
    const bool has_no_b = s->work->is_standard;
    return copy_in(s, ARRAY_A) && (has_no_b || copy_in(s, ARRAY_B)) && solve(s) &&
           copy_out(s, ARRAY_A) && (has_no_b || copy_out(s, ARRAY_B)) && copy_out(s, ARRAY_OUT) &&
           await(s);
}

const method CUSOLVER_IN_PLACE = {.state_bytes = sizeof(solver),
                                  .open = open_in_place,
                                  .run = run_in_place,
                                  .close = close_solver};

const method CUSOLVER_WITH_COPIES = {.state_bytes = sizeof(solver),
                                     .open = open_with_copies,
                                     .run = run_with_copies,
                                     .close = close_solver};
