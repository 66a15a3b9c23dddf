#include "daemon/cuda/standard.h"

#include <sys/param.h>

static size_t findings_bytes(int count)
{
    return (size_t)count * (sizeof(findings) + sizeof(int));
}

/* Columns start on a boundary of 128 bytes or more, and warps need not check their rows. */
pencils standard_lay_out(const request *r, int count, size_t least_for_a, char *base, size_t *used)
{
    const scalar *type = &scalars[r->type];
    pencils p = {.type = r->type,
                 .n = (int)r->n,
                 .ld = (int)roundup(r->n, 32),
                 .count = count,
                 .vectors = r->jobz == 'V' ? selection_of(r).numbers : (window){0}};
    const size_t rows = (size_t)count * (size_t)p.ld;
    p.a = layout_carve(base, used, MAX(rows * (size_t)p.n * type->size, least_for_a));
    if (r->arrays[SLOT_B].place != PLACE_ABSENT)
        p.b = layout_carve(base, used, rows * (size_t)p.n * type->size);
    p.w = layout_carve(base, used, rows * type->real_size);
    p.findings = layout_carve(base, used, findings_bytes(count));
    p.minors = base ? (int *)(p.findings + count) : NULL;
    return p;
}

int standard_measure(backend_lane *lane, const pencils *p, scratch *needed, fault *f)
{
    scratch own = {0};
    TRY(cusolver_check(cusolverDnXpotrf_bufferSize(lane->solver, NULL, CUBLAS_FILL_MODE_LOWER, p->n,
                                                   blas_type(p->type), NULL, p->ld,
                                                   blas_type(p->type), &own.bytes, &own.host_bytes),
                       lane->stream, "sizing the factorization", f));
    needed->bytes = MAX(MAX(needed->bytes, own.bytes), (size_t)p->count * sizeof(void *));
    needed->host_bytes = MAX(needed->host_bytes, own.host_bytes);
    return 0;
}

/* Whether A crosses the link while B is factored, which is worth two events for a large one. */
static bool is_staggered(const pencils *p, const task *t)
{
    return p->b && t->request->arrays[SLOT_A].place != PLACE_BUFFER && p->n > STANDARD_SMALL_ORDER;
}

int standard_load(backend_lane *lane, const pencils *p, const task *t, fault *f)
{
    TRY(cuda_lane_check(lane,
                        cudaMemsetAsync(p->findings, 0, findings_bytes(p->count), lane->stream),
                        "clearing the workspace", f));
    if (!is_staggered(p, t))
        return cuda_lane_check(lane,
                               pencils_load(p, t->request, t->arrays, BOTH_MATRICES, lane->stream),
                               "loading", f);
    TRY(cuda_lane_check(lane, pencils_load(p, t->request, t->arrays, MATRIX_B, lane->stream),
                        "loading", f));
    TRY(cuda_lane_order(lane, lane->stream, lane->side, f));
    return cuda_lane_check(lane, pencils_load(p, t->request, t->arrays, MATRIX_A, lane->side),
                           "loading", f);
}

/* A batch's scratch is the list of its matrices' addresses. */
int standard_factor(backend_lane *lane, const pencils *p, const task *t, scratch room, fault *f)
{
    if (!p->b)
        return 0;
    if (p->count > 1)
        TRY(cuda_lane_check(lane, pencils_point(p, room.memory, lane->stream), "factoring B", f));
    const cusolverStatus_t status =
        p->count > 1
            ? BY_TYPE(p->type, cusolverDn, potrfBatched, lane->solver, CUBLAS_FILL_MODE_LOWER, p->n,
                      room.memory, p->ld, p->minors, p->count)
            : cusolverDnXpotrf(lane->solver, NULL, CUBLAS_FILL_MODE_LOWER, p->n, blas_type(p->type),
                               p->b, p->ld, blas_type(p->type), room.memory, room.bytes,
                               room.host_memory, room.host_bytes, p->minors);
    if (is_staggered(p, t))
        TRY(cuda_lane_order(lane, lane->side, lane->stream, f));
    return cusolver_check(status, lane->stream, "factoring B", f);
}

/* A is Hermitian, so M A Mᴴ is M (M A)ᴴ. */
int standard_reduce(backend_lane *lane, const pencils *p, int64_t itype, factor_applier apply,
                    fault *f)
{
    if (p->b) {
        factor_use use = {.columns = p->n, .adjoint = itype != 1, .inverse = itype == 1};
        TRY(apply(lane, p, use, f));
        TRY(cuda_lane_check(lane, pencils_flip(p, lane->stream), "transposing", f));
        use.hermitian = true;
        TRY(apply(lane, p, use, f));
    }
    return cuda_lane_check(lane, pencils_survey(p, lane->stream), "surveying", f);
}

int standard_check(backend_lane *lane, const pencils *p, bool *sound, fault *f)
{
    mail *m = lane->mail;
    TRY(cuda_lane_finish(lane,
                         cudaMemcpyAsync(&m->first, p->findings, sizeof m->first,
                                         cudaMemcpyDeviceToHost, lane->stream),
                         "reducing to standard form", f));
    *sound = !m->first.findings.nonfinite && !m->first.findings.overflowed && !m->first.minor;
    return 0;
}

int standard_recover(backend_lane *lane, const pencils *p, int64_t itype, factor_applier apply,
                     fault *f)
{
    const factor_use use = {
        .columns = p->vectors.count, .adjoint = itype != 3, .inverse = itype != 3};
    return p->b && use.columns > 0 ? apply(lane, p, use, f) : 0;
}

int standard_store(backend_lane *lane, const pencils *p, const task *t, fault *f)
{
    return cuda_lane_collect(
        lane, pencils_store(p, t->request, t->arrays, lane->mail->verdicts, lane->stream), t,
        p->count, f);
}
