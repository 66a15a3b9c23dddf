/* These are the steps of cuSOLVER's own ?sygvd. They are taken one by one because the standard
 * matrix must be made safe for ?syevd in between: see kernels/dither.cu. */
#include "daemon/cuda/route.h"

#include "daemon/cuda/blas.h"
#include "daemon/cuda/standard.h"

#define SYEVD_ARGUMENTS(lane, p)                                                                   \
    (lane)->solver, NULL,                                                                          \
        (p)->jobz == 'V' ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR,                  \
        CUBLAS_FILL_MODE_LOWER, (p)->n, blas_type((p)->type), (p)->a, (p)->ld,                     \
        blas_real_type((p)->type), (p)->w, blas_type((p)->type)

static bool serves(const backend_lane *lane UNUSED, const request *r UNUSED)
{
    return true;
}

static int measure(backend_lane *lane, const request *r, int *at_once, size_t *bytes, fault *f)
{
    *at_once = 1;
    *bytes = 0;
    const pencils p = standard_lay_out(r, 1, 0, NULL, bytes);
    scratch needed = {0};
    TRY(cusolver_check(
        cusolverDnXsyevd_bufferSize(SYEVD_ARGUMENTS(lane, &p), &needed.bytes, &needed.host_bytes),
        lane->stream, "sizing the eigensolver's workspace", f));
    TRY(standard_measure(lane, &p, &needed, f));
    *bytes += needed.bytes;
    return cuda_lane_plan_scratch(lane, needed, f);
}

/* A large problem that has already failed should be refused now, and not after its solve. */
static int check_so_far(backend_lane *lane, const pencils *p, bool *sound, fault *f)
{
    mail *m = lane->mail;
    TRY(cuda_lane_finish(lane,
                         cudaMemcpyAsync(&m->first, p->findings, sizeof m->first,
                                         cudaMemcpyDeviceToHost, lane->stream),
                         "reducing to standard form", f));
    *sound = !m->first.findings.nonfinite && !m->first.findings.overflowed && !m->first.minor;
    return 0;
}

static int solve_standard(backend_lane *lane, const pencils *p, scratch room, fault *f)
{
    TRY(cuda_lane_check(lane, pencils_dither(p, lane->stream), "scaling", f));
    return cusolver_check(cusolverDnXsyevd(SYEVD_ARGUMENTS(lane, p), room.memory, room.bytes,
                                           room.host_memory, room.host_bytes,
                                           &p->findings->unconverged),
                          lane->stream, "solving", f);
}

static int solve(backend_lane *lane, const task *t, int count, fault *f)
{
    size_t used = 0;
    const pencils p = standard_lay_out(t->request, count, 0, t->workspace, &used);
    scratch room = lane->scratch;
    room.memory = t->workspace + used;
    bool sound;

    TRY(standard_load(lane, &p, t, f));
    TRY(standard_factor(lane, &p, t, room, f));
    TRY(standard_reduce(lane, &p, t->request->itype, blas_apply_factor, f));
    TRY(check_so_far(lane, &p, &sound, f));
    if (sound) {
        TRY(solve_standard(lane, &p, room, f));
        TRY(standard_recover(lane, &p, t->request->itype, blas_apply_factor, f));
    }
    return standard_store(lane, &p, t, f);
}

const route cusolver_route = {"cusolver", serves, measure, solve};
