/* The libraries' batched calls, chained into ?sygvd for itype 1 and the lower triangles. Handles,
 * pointer arrays and workspace exist before the call, which queues everything on one stream and
 * waits once. */
#include <stdlib.h>

#include "tests/bench/cuda/staging.h"
#include "tests/support/scalar.h"

/* The release that brought XsyevBatched. */
#if CUSOLVER_VERSION >= 11701

/* The stages that report an `info` for each member. */
enum { FACTORING, SOLVING, STAGES };

typedef struct chain {
    staging staging;
    eigmux_type type;
    cusolverEigMode_t jobz;
    int n, count;
    cublasHandle_t blas;
    cusolverDnHandle_t solver;
    cusolverDnParams_t params;
    void *a_pointers, *b_pointers;
    void *work, *host_work;
    size_t work_bytes, host_work_bytes;
} chain;

static const cudaDataType DATA_TYPES[] = {[EIGMUX_FLOAT64] = CUDA_R_64F,
                                          [EIGMUX_FLOAT32] = CUDA_R_32F,
                                          [EIGMUX_COMPLEX128] = CUDA_C_64F,
                                          [EIGMUX_COMPLEX64] = CUDA_C_32F};

#define STANDARD_PROBLEMS(c)                                                                       \
    (c)->solver, (c)->params, (c)->jobz, CUBLAS_FILL_MODE_LOWER, (c)->n, DATA_TYPES[(c)->type],    \
        (c)->staging.arrays[ARRAY_A], (c)->n, DATA_TYPES[SCALARS[(c)->type].real],                 \
        (c)->staging.arrays[ARRAY_OUT], DATA_TYPES[(c)->type]

#define OF_TYPE(library, routine, ...)                                                             \
    (c->type == EIGMUX_FLOAT64     ? library##D##routine(__VA_ARGS__)                              \
     : c->type == EIGMUX_FLOAT32   ? library##S##routine(__VA_ARGS__)                              \
     : c->type == EIGMUX_COMPLEX64 ? library##C##routine(__VA_ARGS__)                              \
                                   : library##Z##routine(__VA_ARGS__))

static int *info_of(const chain *c, int stage)
{
    return (int *)c->staging.device_info + (size_t)stage * c->count;
}

static bool create_handles(chain *c)
{
    return CUBLAS_OK(cublasCreate(&c->blas)) &&
           CUBLAS_OK(cublasSetStream(c->blas, c->staging.stream)) &&
           CUSOLVER_OK(cusolverDnCreate(&c->solver)) &&
           CUSOLVER_OK(cusolverDnSetStream(c->solver, c->staging.stream)) &&
           CUSOLVER_OK(cusolverDnCreateParams(&c->params));
}

static bool point_at_members(const chain *c, int array, void **pointers)
{
    size_t bytes = c->count * sizeof(char *);
    char **members = zeroed(bytes, 1);
    for (size_t k = 0; k < (size_t)c->count; k++)
        members[k] = (char *)c->staging.arrays[array] + k * c->n * c->n * SCALARS[c->type].bytes;
    bool is_done =
        CUDA_OK(cudaMalloc(pointers, bytes)) && MEMORY_DEVICE.upload(*pointers, members, bytes);
    free(members);
    return is_done;
}

static bool create_workspace(chain *c)
{
    if (!CUSOLVER_OK(cusolverDnXsyevBatched_bufferSize(STANDARD_PROBLEMS(c), &c->work_bytes,
                                                       &c->host_work_bytes, c->count)))
        return false;
    c->host_work = zeroed(c->host_work_bytes, 1);
    return CUDA_OK(cudaMalloc(&c->work, c->work_bytes));
}

static bool open_chain(side *s)
{
    chain *c = s->state;
    c->type = s->work->type;
    c->jobz = gpu_jobz(&s->work->task);
    c->n = (int)s->work->n;
    c->count = s->work->count;
    return staging_open(&c->staging, s, STAGES * c->count) && create_handles(c) &&
           point_at_members(c, ARRAY_A, &c->a_pointers) &&
           point_at_members(c, ARRAY_B, &c->b_pointers) && create_workspace(c);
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
    void *arrays[] = {c->work, c->b_pointers, c->a_pointers};
    for (size_t k = 0; k < sizeof arrays / sizeof *arrays; k++)
        CUDA_OK(cudaFree(arrays[k]));
    free(c->host_work);
    staging_close(&c->staging);
}

static bool factor_b(const chain *c)
{
    return CUSOLVER_OK(OF_TYPE(cusolverDn, potrfBatched, c->solver, CUBLAS_FILL_MODE_LOWER, c->n,
                               c->b_pointers, c->n, info_of(c, FACTORING), c->count));
}

static bool divide_by_factor(const chain *c, cublasSideMode_t from, cublasOperation_t op)
{
    static const cuComplex single_one = {1, 0};
    static const cuDoubleComplex double_one = {1, 0};
    const void *one =
        SCALARS[c->type].real == EIGMUX_FLOAT32 ? (const void *)&single_one : &double_one;
    return CUBLAS_OK(OF_TYPE(cublas, trsmBatched, c->blas, from, CUBLAS_FILL_MODE_LOWER, op,
                             CUBLAS_DIAG_NON_UNIT, c->n, c->n, one, c->b_pointers, c->n,
                             c->a_pointers, c->n, c->count));
}

static bool solve_standard(const chain *c)
{
    return CUSOLVER_OK(cusolverDnXsyevBatched(STANDARD_PROBLEMS(c), c->work, c->work_bytes,
                                              c->host_work, c->host_work_bytes, info_of(c, SOLVING),
                                              c->count));
}

static bool run_chain(side *s)
{
    const chain *c = s->state;
    const cublasOperation_t adjoint = SCALARS[c->type].is_complex ? CUBLAS_OP_C : CUBLAS_OP_T;
    return staging_begin(&c->staging) && factor_b(c) &&
           divide_by_factor(c, CUBLAS_SIDE_LEFT, CUBLAS_OP_N) &&
           divide_by_factor(c, CUBLAS_SIDE_RIGHT, adjoint) && solve_standard(c) &&
           (s->work->task.jobz == 'N' || divide_by_factor(c, CUBLAS_SIDE_LEFT, adjoint)) &&
           staging_finish(&c->staging);
}

const method CUSOLVER_BATCHED = {
    .state_bytes = sizeof(chain), .open = open_chain, .run = run_chain, .close = close_chain};

#endif
