#include "daemon/cuda/cusolver.h"

typedef struct workspace {
    pencil pencil;
    void *work;
    size_t bytes;
} workspace;

static workspace lay_out(const request *r, int lwork, char *base)
{
    const scalar *type = &scalars[r->type];
    const size_t matrix = (size_t)(r->n * r->n) * type->size;
    workspace ws = {.pencil = {.type = r->type, .n = (int)r->n, .uplo = r->uplo, .jobz = r->jobz}};
    ws.pencil.a = layout_carve(base, &ws.bytes, matrix);
    if (r->arrays[SLOT_B].place != PLACE_ABSENT)
        ws.pencil.b = layout_carve(base, &ws.bytes, matrix);
    ws.pencil.w = layout_carve(base, &ws.bytes, (size_t)r->n * type->real_size);
    ws.pencil.outcome = layout_carve(base, &ws.bytes, sizeof(verdict));
    ws.work = layout_carve(base, &ws.bytes, (size_t)lwork * type->size);
    return ws;
}

/* Calls the routine for the request's type, with `suffix` on its name and the rest after `w`. */
#define CALL_AS(gvd, evd, ...)                                                                     \
    (r->arrays[SLOT_B].place != PLACE_ABSENT                                                       \
         ? cusolverDn##gvd(lane->solver, (cusolverEigType_t)r->itype, JOBZ, UPLO, p.n, p.a, p.n,   \
                           p.b, p.n, p.w, __VA_ARGS__)                                             \
         : cusolverDn##evd(lane->solver, JOBZ, UPLO, p.n, p.a, p.n, p.w, __VA_ARGS__))
#define CALL(suffix, ...)                                                                          \
    (r->type == EIGMUX_FLOAT64      ? CALL_AS(Dsygvd##suffix, Dsyevd##suffix, __VA_ARGS__)         \
     : r->type == EIGMUX_FLOAT32    ? CALL_AS(Ssygvd##suffix, Ssyevd##suffix, __VA_ARGS__)         \
     : r->type == EIGMUX_COMPLEX128 ? CALL_AS(Zhegvd##suffix, Zheevd##suffix, __VA_ARGS__)         \
                                    : CALL_AS(Chegvd##suffix, Cheevd##suffix, __VA_ARGS__))
#define JOBZ (r->jobz == 'V' ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR)
#define UPLO (r->uplo == 'L' ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER)

int cusolver_measure(backend_lane *lane, const request *r, size_t *bytes, fault *f)
{
    const pencil p = {.n = (int)r->n};
    TRY(cusolver_check(CALL(_bufferSize, &lane->lwork), lane->stream, "sizing the workspace", f));
    *bytes = lay_out(r, lane->lwork, NULL).bytes;
    return 0;
}

static int solve_one(backend_lane *lane, const task *t, fault *f)
{
    const request *r = t->request;
    const workspace ws = lay_out(r, lane->lwork, t->workspace);
    const pencil p = ws.pencil;

    *lane->verdict = (verdict){0};
    TRY(cuda_lane_finish(lane, pencil_load(&p, t->arrays, lane->verdict, lane->stream),
                         "loading the matrices", f));
    if (!lane->verdict->nonfinite) {
        TRY(cusolver_check(CALL(, ws.work, lane->lwork, &p.outcome->info), lane->stream, "solving",
                           f));
        TRY(cuda_lane_finish(lane, pencil_store(&p, t->arrays, lane->verdict, lane->stream),
                             "solving", f));
    }
    *t->info = task_verdict(t, lane->verdict->info, !lane->verdict->nonfinite);
    return 0;
}

int cusolver_solve(backend_lane *lane, task *t, fault *f)
{
    t->route = "cusolver";
    for (int64_t member = 0; member < request_members(t->request); member++) {
        const task one = task_member(t, member);
        TRY(solve_one(lane, &one, f));
    }
    return 0;
}
