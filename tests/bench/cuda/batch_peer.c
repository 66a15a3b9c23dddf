/* The libraries' batched calls, chained into dsygvd. Handles, pointer arrays and workspace exist
 * before the call, which queues everything on one stream and waits once. */
#include <cublas_v2.h>
#include <stdlib.h>

#include "tests/bench/cuda/gpu.h"
#include "tests/bench/failure.h"
#include "tests/support/scalar.h"

/* The release that brought XsyevBatched. */
#if CUSOLVER_VERSION >= 11701

#define CUBLAS_OK(call) cublas_ok(call, #call)

/* The stages that report an `info` for each member. */
enum { FACTORING, SOLVING, STAGES };

typedef struct chain {
    int n, count;
    cudaStream_t stream;
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    cusolverDnParams_t params;
    void *a_pointers, *b_pointers;
    void *work, *host_work;
    size_t work_bytes, host_work_bytes;
    void *device_info, *pinned_info;
} chain;

#define STANDARD_PROBLEMS(c, s)                                                                    \
    (c)->solver, (c)->params, CUSOLVER_EIG_MODE_VECTOR, CUBLAS_FILL_MODE_LOWER, (c)->n,            \
        CUDA_R_64F, (s)->arrays[ARRAY_A], (c)->n, CUDA_R_64F, (s)->arrays[ARRAY_OUT], CUDA_R_64F

static bool cublas_ok(cublasStatus_t status, const char *call)
{
    return status == CUBLAS_STATUS_SUCCESS || fail("%s: cuBLAS status %d", call, status);
}

static size_t info_bytes(const chain *c)
{
    return sizeof(int) * STAGES * c->count;
}

static int *info_of(const chain *c, void *info, int stage)
{
    return (int *)info + (size_t)stage * c->count;
}

static bool create_handles(chain *c)
{
    return CUDA_OK(cudaStreamCreateWithFlags(&c->stream, cudaStreamNonBlocking)) &&
           CUBLAS_OK(cublasCreate(&c->blas)) && CUBLAS_OK(cublasSetStream(c->blas, c->stream)) &&
           CUSOLVER_OK(cusolverDnCreate(&c->solver)) &&
           CUSOLVER_OK(cusolverDnSetStream(c->solver, c->stream)) &&
           CUSOLVER_OK(cusolverDnCreateParams(&c->params));
}

static bool point_at_members(const chain *c, double *matrices, void **pointers)
{
    size_t bytes = c->count * sizeof(double *);
    double **members = zeroed(bytes, 1);
    for (size_t k = 0; k < (size_t)c->count; k++)
        members[k] = matrices + k * c->n * c->n;
    bool is_done =
        CUDA_OK(cudaMalloc(pointers, bytes)) && MEMORY_DEVICE.upload(*pointers, members, bytes);
    free(members);
    return is_done;
}

static bool create_workspace(chain *c, const side *s)
{
    if (!CUSOLVER_OK(cusolverDnXsyevBatched_bufferSize(STANDARD_PROBLEMS(c, s), &c->work_bytes,
                                                       &c->host_work_bytes, c->count)))
        return false;
    c->host_work = zeroed(c->host_work_bytes, 1);
    return CUDA_OK(cudaMalloc(&c->work, c->work_bytes)) &&
           CUDA_OK(cudaMalloc(&c->device_info, info_bytes(c))) &&
           CUDA_OK(cudaMallocHost(&c->pinned_info, info_bytes(c)));
}

static bool open_chain(side *s)
{
    chain *c = s->state;
    c->n = (int)s->work->n;
    c->count = s->work->count;
    return create_handles(c) && point_at_members(c, s->arrays[ARRAY_A], &c->a_pointers) &&
           point_at_members(c, s->arrays[ARRAY_B], &c->b_pointers) && create_workspace(c, s);
}

static void close_chain(side *s)
{
    chain *c = s->state;
    if (c->params)
        CUSOLVER_OK(cusolverDnDestroyParams(c->params));
    if (c->solver)
        CUSOLVER_OK(cusolverDnDestroy(c->solver));
    if (c->blas)
        CUBLAS_OK(cublasDestroy(c->blas));
    if (c->stream)
        CUDA_OK(cudaStreamDestroy(c->stream));
    if (c->pinned_info)
        CUDA_OK(cudaFreeHost(c->pinned_info));
    void *arrays[] = {c->device_info, c->work, c->b_pointers, c->a_pointers};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        CUDA_OK(cudaFree(arrays[k]));
    free(c->host_work);
}

static bool factor_b(const chain *c)
{
    return CUSOLVER_OK(cusolverDnDpotrfBatched(c->solver, CUBLAS_FILL_MODE_LOWER, c->n,
                                               c->b_pointers, c->n,
                                               info_of(c, c->device_info, FACTORING), c->count));
}

static bool divide_by_factor(const chain *c, cublasSideMode_t from, cublasOperation_t op)
{
    const double one = 1;
    return CUBLAS_OK(cublasDtrsmBatched(c->blas, from, CUBLAS_FILL_MODE_LOWER, op,
                                        CUBLAS_DIAG_NON_UNIT, c->n, c->n, &one, c->b_pointers, c->n,
                                        c->a_pointers, c->n, c->count));
}

static bool solve_standard(const chain *c, const side *s)
{
    return CUSOLVER_OK(cusolverDnXsyevBatched(STANDARD_PROBLEMS(c, s), c->work, c->work_bytes,
                                              c->host_work, c->host_work_bytes,
                                              info_of(c, c->device_info, SOLVING), c->count));
}

static bool await(const chain *c)
{
    if (!CUDA_OK(cudaMemcpyAsync(c->pinned_info, c->device_info, info_bytes(c),
                                 cudaMemcpyDeviceToHost, c->stream)) ||
        !CUDA_OK(cudaStreamSynchronize(c->stream)))
        return false;
    const int *info = c->pinned_info;
    for (int k = 0; k < STAGES * c->count; k++)
        if (info[k] != 0)
            return fail("cuSOLVER's info for member %d is %d", k % c->count, info[k]);
    return true;
}

static bool run_chain(side *s)
{
    const chain *c = s->state;
    return factor_b(c) && divide_by_factor(c, CUBLAS_SIDE_LEFT, CUBLAS_OP_N) &&
           divide_by_factor(c, CUBLAS_SIDE_RIGHT, CUBLAS_OP_T) && solve_standard(c, s) &&
           divide_by_factor(c, CUBLAS_SIDE_LEFT, CUBLAS_OP_T) && await(c);
}

const method CUSOLVER_BATCHED = {
    .state_bytes = sizeof(chain), .open = open_chain, .run = run_chain, .close = close_chain};

#endif
