/* Warm cuSOLVER: the handle, the stream, the device arrays and the workspace exist before the call,
 * which queues everything on the one stream and waits once. */
#include "tests/bench/cuda/staging.h"
#include "tests/support/scalar.h"

typedef struct solver {
    staging staging;
    cusolverDnHandle_t handle;
    void *work;
    int lwork, found;
} solver;

#define OF_TYPE(routine, ...)                                                                      \
    (type == EIGMUX_FLOAT64     ? cusolverDnDsy##routine(__VA_ARGS__)                              \
     : type == EIGMUX_FLOAT32   ? cusolverDnSsy##routine(__VA_ARGS__)                              \
     : type == EIGMUX_COMPLEX64 ? cusolverDnChe##routine(__VA_ARGS__)                              \
                                : cusolverDnZhe##routine(__VA_ARGS__))

#define QUERY_OR_SOLVE(routine, ...)                                                               \
    (is_query                                                                                      \
         ? OF_TYPE(routine##_bufferSize, v->handle, __VA_ARGS__, w, &v->lwork)                     \
         : OF_TYPE(routine, v->handle, __VA_ARGS__, w, v->work, v->lwork, v->staging.device_info))

static cusolverStatus_t call(solver *v, const workload *work, bool is_query)
{
    const task *t = &work->task;
    const eigmux_type type = work->type;
    const int n = (int)work->n, ld = (int)work->ld, il = t->first + 1, iu = t->first + t->wanted;
    const cusolverEigType_t itype = t->itype == 1   ? CUSOLVER_EIG_TYPE_1
                                    : t->itype == 2 ? CUSOLVER_EIG_TYPE_2
                                                    : CUSOLVER_EIG_TYPE_3;
    const cusolverEigMode_t jobz = gpu_jobz(t);
    const cusolverEigRange_t range = t->range == 'I' ? CUSOLVER_EIG_RANGE_I : CUSOLVER_EIG_RANGE_V;
    const cublasFillMode_t uplo = t->uplo == 'U' ? CUBLAS_FILL_MODE_UPPER : CUBLAS_FILL_MODE_LOWER;
    void *a = v->staging.arrays[ARRAY_A], *b = v->staging.arrays[ARRAY_B];
    void *w = v->staging.arrays[ARRAY_OUT];
    if (t->range == 'A')
        return t->is_standard ? QUERY_OR_SOLVE(evd, jobz, uplo, n, a, ld)
                              : QUERY_OR_SOLVE(gvd, itype, jobz, uplo, n, a, ld, b, ld);
    /* NOLINTBEGIN(bugprone-narrowing-conversions): the bounds have the routine's precision. */
    if (t->is_standard)
        return QUERY_OR_SOLVE(evdx, jobz, range, uplo, n, a, ld, t->vl, t->vu, il, iu, &v->found);
    return QUERY_OR_SOLVE(gvdx, itype, jobz, range, uplo, n, a, ld, b, ld, t->vl, t->vu, il, iu,
                          &v->found);
    /* NOLINTEND(bugprone-narrowing-conversions) */
}

static bool open_solver(side *s)
{
    solver *v = s->state;
    return staging_open(&v->staging, s, 1) && CUSOLVER_OK(cusolverDnCreate(&v->handle)) &&
           CUSOLVER_OK(cusolverDnSetStream(v->handle, v->staging.stream)) &&
           CUSOLVER_OK(call(v, s->work, true)) &&
           CUDA_OK(cudaMalloc(&v->work, v->lwork * SCALARS[s->work->type].bytes));
}

static void close_solver(side *s)
{
    solver *v = s->state;
    if (v->handle)
        CUSOLVER_OK(cusolverDnDestroy(v->handle));
    CUDA_OK(cudaFree(v->work));
    staging_close(&v->staging);
}

static bool run(side *s)
{
    solver *v = s->state;
    return staging_begin(&v->staging) && CUSOLVER_OK(call(v, s->work, false)) &&
           staging_finish(&v->staging) && workload_has_found(s->work, v->found);
}

const method WARM_CUSOLVER = {
    .state_bytes = sizeof(solver), .open = open_solver, .run = run, .close = close_solver};
