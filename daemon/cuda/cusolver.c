/* These are the steps of cuSOLVER's own ?sygvd. They are taken one by one because the standard
 * matrix must be made safe for ?syevd in between: see kernels/dither.cu. */
#include "daemon/cuda/cusolver.h"

#include "daemon/cuda/blas.h"
#include "daemon/cuda/standard.h"

#define SYEVD_ARGUMENTS(lane, p)                                                                   \
    (lane)->solver, NULL,                                                                          \
        (p)->jobz == 'V' ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR,                  \
        CUBLAS_FILL_MODE_LOWER, (p)->n, blas_type((p)->type), (p)->a, (p)->ld,                     \
        blas_real_type((p)->type), (p)->w, blas_type((p)->type)

int cusolver_measure(backend_lane *lane, const request *r, size_t *bytes, fault *f)
{
    *bytes = 0;
    const pencils p = standard_lay_out(r, 1, NULL, bytes);
    scratch needed = {0};
    TRY(cusolver_check(
        cusolverDnXsyevd_bufferSize(SYEVD_ARGUMENTS(lane, &p), &needed.bytes, &needed.host_bytes),
        lane->stream, "sizing the eigensolver's workspace", f));
    TRY(standard_measure(lane, &p, &needed, f));
    *bytes += needed.bytes;
    return cuda_lane_plan_scratch(lane, needed, f);
}

/* A large problem that has already failed should be refused now, and not after its solve. */
static int survey(backend_lane *lane, const pencils *p, bool *sound, fault *f)
{
    mail *m = lane->mail;
    TRY(cuda_lane_check(lane, pencils_survey(p, lane->stream), "surveying", f));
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

static int solve_one(backend_lane *lane, const task *t, fault *f)
{
    size_t used = 0;
    const pencils p = standard_lay_out(t->request, 1, t->workspace, &used);
    scratch room = lane->scratch;
    room.memory = t->workspace + used;
    bool sound;

    TRY(standard_load(lane, &p, t, f));
    TRY(standard_factor(lane, &p, room, f));
    TRY(standard_reduce(lane, &p, t->request->itype, f));
    TRY(survey(lane, &p, &sound, f));
    if (sound) {
        TRY(solve_standard(lane, &p, room, f));
        TRY(standard_recover(lane, &p, t->request->itype, f));
    }
    return standard_store(lane, &p, t, f);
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
