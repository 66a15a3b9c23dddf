/* These are the steps of cuSOLVER's own ?sygvd. They are taken one by one because the standard
 * matrix must be made safe for ?syevd in between: see kernels/dither.cu. */
#include "daemon/cuda/route.h"

#include "daemon/cuda/blas.h"
#include "daemon/cuda/standard.h"

/* Up to here cuSOLVER's workspace can be counted in an int, and it has been tested. */
enum { MAX_ORDER = 23000 };

#define SYEVD_ARGUMENTS(lane, p)                                                                   \
    (lane)->solver, NULL,                                                                          \
        (p)->vectors.count ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR,                \
        CUBLAS_FILL_MODE_LOWER, (p)->n, blas_type((p)->type), (p)->a, (p)->ld,                     \
        blas_real_type((p)->type), (p)->w, blas_type((p)->type)

static bool serves(const backend_lane *lane UNUSED, const request *r UNUSED)
{
    return true;
}

/* cuSOLVER computes all vectors or none. Its eigenvalues differ a little between the two, and a
 * range by value must hold as many either way. */
static pencils lay_out(const request *r, char *base, size_t *used)
{
    pencils p = standard_lay_out(r, 1, 0, base, used);
    p.vectors = (window){0, r->jobz == 'V' || r->range == 'V' ? p.n : 0};
    return p;
}

static int measure(backend_lane *lane, const request *r, int *at_once, size_t *bytes, fault *f)
{
    TRY(request_check_order(r, MAX_ORDER, f));
    *at_once = 1;
    *bytes = 0;
    const pencils p = lay_out(r, NULL, bytes);
    scratch needed = {0};
    TRY(cusolver_check(
        cusolverDnXsyevd_bufferSize(SYEVD_ARGUMENTS(lane, &p), &needed.bytes, &needed.host_bytes),
        lane->stream, "sizing the eigensolver's workspace", f));
    TRY(standard_measure(lane, &p, &needed, f));
    *bytes += needed.bytes;
    return cuda_lane_plan_scratch(lane, needed, f);
}

static int solve_standard(backend_lane *lane, const pencils *p, scratch room, fault *f)
{
    TRY(cuda_lane_check(lane, pencils_dither(p, lane->stream), "scaling", f));
    return cusolver_check(cusolverDnXsyevd(SYEVD_ARGUMENTS(lane, p), room.memory, room.bytes,
                                           room.host_memory, room.host_bytes,
                                           &p->findings->unconverged),
                          lane->stream, "solving", f);
}

static int solve(backend_lane *lane, const task *t, int count UNUSED, fault *f)
{
    size_t used = 0;
    const pencils p = lay_out(t->request, t->workspace, &used);
    scratch room = lane->scratch;
    room.memory = t->workspace + used;
    bool sound;

    TRY(standard_load(lane, &p, t, f));
    TRY(standard_factor(lane, &p, t, room, f));
    TRY(standard_reduce(lane, &p, t->request->itype, blas_apply_factor, f));
    TRY(standard_check(lane, &p, &sound, f));
    if (sound) {
        TRY(solve_standard(lane, &p, room, f));
        TRY(standard_recover(lane, &p, t->request->itype, blas_apply_factor, f));
    }
    return standard_store(lane, &p, t, f);
}

const route cusolver_route = {"cusolver", serves, measure, solve};
