#include "daemon/cuda/hopper/chain.h"

#include "daemon/cuda/hopper/blocked.h"
#include "daemon/cuda/standard.h"

#include <sys/param.h>

/* Smaller problems are over before a client could hear of their progress. */
enum { REPORTED_ORDER = 8193 };

/* Divide and conquer borrows `a` after the reduction has used up C, and before the vectors come. */
chain chain_lay_out(const request *r, int count, chain_needs needs, char *base)
{
    chain c = {.conquest = conquer_plan(r, count)};
    conquest *q = &c.conquest;
    const pencils *p = &c.pencils;
    reduction *reduced = &c.reduction;
    c.pencils = standard_lay_out(r, count, q->borrowed_bytes, base, &c.bytes);
    const size_t rows = (size_t)count * (size_t)p->ld, element = scalars[r->type].size;

    reduced->tau = layout_carve(base, &c.bytes, rows * element);
    if (r->jobz == 'V')
        reduced->v = layout_carve(base, &c.bytes,
                                  rows * (size_t)(p->n + needs.more_reflector_columns) * element);
    q->division.d = reduced->d = layout_carve(base, &c.bytes, rows * sizeof(double));
    q->division.e = reduced->e = layout_carve(base, &c.bytes, rows * sizeof(double));
    q->division.state = layout_carve(base, &c.bytes, q->state_bytes);

    const size_t later = r->jobz == 'V' ? MAX(q->room_bytes, blocked_reflect_bytes(p)) : 0;
    q->room = reduced->scratch = layout_carve(base, &c.bytes, MAX(needs.scratch_bytes, later));
    return c;
}

static chain_needs with_factoring(const backend_lane *lane, chain_needs needs)
{
    needs.scratch_bytes = MAX(needs.scratch_bytes, lane->scratch.bytes);
    return needs;
}

int chain_measure(backend_lane *lane, const request *r, int count, chain_needs needs, size_t *bytes,
                  fault *f)
{
    const chain c = chain_lay_out(r, count, needs, NULL);
    scratch needed = {0};
    TRY(standard_measure(lane, &c.pencils, &needed, f));
    TRY(cuda_lane_plan_scratch(lane, needed, f));
    *bytes = chain_lay_out(r, count, with_factoring(lane, needs), NULL).bytes;
    return 0;
}

chain chain_begin(backend_lane *lane, const task *t, int count, chain_needs needs, char *base)
{
    chain c = chain_lay_out(t->request, count, with_factoring(lane, needs), base);
    c.lane = lane;
    c.task = t;
    return c;
}

int chain_reduce_to_standard(const chain *c, fault *f)
{
    backend_lane *lane = c->lane;
    const pencils *p = &c->pencils;
    scratch room = lane->scratch;
    room.memory = c->reduction.scratch;
    TRY(standard_factor(lane, p, c->task, room, f));
    if (p->b)
        TRY(cuda_lane_check(lane, pencils_mirror(p, p->b, lane->stream), "mirroring", f));
    TRY(standard_reduce(lane, p, c->task->request->itype, blocked_apply_factor, f));
    if (!c->reduction.v)
        return 0;
    const size_t bytes = (size_t)((char *)c->reduction.d - (char *)c->reduction.tau);
    return cuda_lane_check(lane, cudaMemsetAsync(c->reduction.tau, 0, bytes, lane->stream),
                           "clearing the reflectors", f);
}

int chain_transform_back(const chain *c, fault *f)
{
    const pencils *p = &c->pencils;
    if (p->vectors.count > 0)
        TRY(blocked_reflect(c->lane, p, &c->reduction, c->reduction.scratch, f));
    return standard_recover(c->lane, p, c->task->request->itype, blocked_apply_factor, f);
}

int chain_report(const chain *c, const char *stage, double percent, fault *f)
{
    if (c->pencils.n < REPORTED_ORDER)
        return 0;
    TRY(cuda_lane_finish(c->lane, cudaSuccess, "solving", f));
    task_report(c->task, stage, (int)percent);
    return 0;
}
