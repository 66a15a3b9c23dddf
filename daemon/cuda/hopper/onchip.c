/* The route of problems whose matrix fits in the GPU's registers and shared memory. The host queues
 * every stage and waits once: a problem that has failed goes on as a matrix of zeros. */
#include "daemon/cuda/blas.h"
#include "daemon/cuda/hopper/blocked.h"
#include "daemon/cuda/route.h"
#include "daemon/cuda/standard.h"

#include <sys/param.h>

/* A batch goes in parts of at most PART_BYTES, which fill the GPU, and that need no more than
 * cuSOLVER's 4 n² for each of its problems and SPARE_BYTES. */
#define PART_BYTES ((size_t)1 << 30)
#define SPARE_BYTES ((size_t)60 << 20)

typedef struct workspace {
    pencils pencils;
    reduction reduction;
    division division;
    /* The tridiagonal vectors of the last level, those of the level before, and each update. */
    double *vectors[2], *update;
    /* What `vectors` holds for the stages before them, and after. */
    char *room;
    size_t bytes;
} workspace;

/* An even leaf keeps every block aligned for cuBLAS's faster kernels. */
static division divide(int n)
{
    division dc = {0};
    while (howmany(n, 1 << dc.levels) > LEAF_MAX_ORDER)
        dc.levels++;
    dc.leaf = roundup(howmany(n, 1 << dc.levels), 2);
    return dc;
}

static workspace lay_out(const request *r, int count, size_t scratch_bytes, char *base)
{
    const size_t members = (size_t)count, element = scalars[r->type].size;
    workspace ws = {.division = divide((int)r->n)};
    const size_t order = (size_t)ws.division.leaf << ws.division.levels;
    const size_t square =
        r->jobz == 'V' ? layout_aligned(members * order * order * sizeof(double)) : 0;

    /* The updates are made after the reduction has used up C, and before the vectors replace it. */
    ws.update = square ? (double *)base : NULL;
    const pencils *p = &ws.pencils;
    ws.pencils = standard_lay_out(r, count, square, base, &ws.bytes);
    const size_t rows = members * (size_t)p->ld;
    ws.reduction.v = layout_carve(base, &ws.bytes, rows * (size_t)p->n * element);
    ws.reduction.tau = layout_carve(base, &ws.bytes, rows * element);
    ws.division.d = ws.reduction.d = layout_carve(base, &ws.bytes, rows * sizeof(double));
    ws.division.e = ws.reduction.e = layout_carve(base, &ws.bytes, rows * sizeof(double));
    ws.division.state = layout_carve(base, &ws.bytes, members * order * division_state_bytes());

    const size_t earlier = MAX(scratch_bytes, tridiagonal_slot_bytes(p->type, p->n));
    const size_t later = square ? MAX(square + square / 2, blocked_reflect_bytes(p)) : 0;
    ws.reduction.slots = ws.room = layout_carve(base, &ws.bytes, MAX(earlier, later));
    if (square && base) {
        ws.vectors[0] = (double *)ws.room;
        ws.vectors[1] = (double *)(ws.room + square);
    }
    return ws;
}

static bool serves(const backend_lane *lane, const request *r)
{
    return lane->runs_own_kernels && tridiagonal_fits(r->type, (int)r->n, lane->multiprocessors);
}

/* A small problem uses the lane's own workspace, so that its kernels can be replayed. */
static bool is_replayed(const request *r, size_t bytes)
{
    return request_members(r) == 1 && r->n <= STANDARD_SMALL_ORDER && bytes <= LANE_OWN_BYTES;
}

static int measure(backend_lane *lane, const request *r, int *at_once, size_t *bytes, fault *f)
{
    const size_t members = (size_t)request_members(r), one = lay_out(r, 1, 0, NULL).bytes;
    const size_t theirs = 4 * members * (size_t)(r->n * r->n) * scalars[r->type].size;
    const size_t most = MAX(MIN(MIN(PART_BYTES, theirs + SPARE_BYTES) / one, LANE_MEMBERS), 1);
    *at_once = (int)howmany(members, howmany(members, most));

    const workspace ws = lay_out(r, *at_once, 0, NULL);
    scratch needed = {0};
    TRY(standard_measure(lane, &ws.pencils, &needed, f));
    const size_t all = lay_out(r, *at_once, needed.bytes, NULL).bytes;
    *bytes = is_replayed(r, all) ? 0 : all;
    return cuda_lane_plan_scratch(lane, needed, f);
}

static int factor_b(backend_lane *lane, const workspace *ws, const task *t, fault *f)
{
    const pencils *p = &ws->pencils;
    scratch room = lane->scratch;
    room.memory = ws->room;
    TRY(standard_factor(lane, p, t, room, f));
    return p->b ? cuda_lane_check(lane, pencils_mirror(p, p->b, lane->stream), "mirroring", f) : 0;
}

static int tridiagonalize(backend_lane *lane, const workspace *ws, fault *f)
{
    const pencils *p = &ws->pencils;
    const shape v = {scalars[p->type].size, p->ld, p->n, p->count, 'A'};
    cudaError_t error = cudaSuccess;
    if (p->jobz == 'V')
        error = cudaMemsetAsync(ws->reduction.v, 0, shape_bytes(&v), lane->stream);
    if (error == cudaSuccess)
        error = tridiagonal_reduce(p, &ws->reduction, lane->stream);
    return cuda_lane_check(lane, error, "reducing to tridiagonal form", f);
}

static double *vectors_of(const workspace *ws, int level)
{
    return ws->vectors[(ws->division.levels - level) % 2];
}

/* Each half of each block is one product, and the halves of all problems are evenly spaced. */
static int update_vectors(backend_lane *lane, const workspace *ws, int level, fault *f)
{
    const division *dc = &ws->division;
    const int half = dc->leaf << (level - 1), rows = ws->pencils.count * (dc->leaf << dc->levels);
    const product halves = {.type = EIGMUX_FLOAT64,
                            .rows = half,
                            .columns = 2 * half,
                            .depth = half,
                            .count = rows / half,
                            .a = {(char *)vectors_of(ws, level - 1), rows, half},
                            .b = {(char *)ws->update, rows, half},
                            .c = {(char *)vectors_of(ws, level), rows, half}};
    return blas_multiply(lane, &halves, f);
}

static int solve_tridiagonal(backend_lane *lane, const workspace *ws, fault *f)
{
    const pencils *p = &ws->pencils;
    const division *dc = &ws->division;
    const char *what = "dividing and conquering";
    TRY(cuda_lane_check(lane, division_solve_leaves(p, dc, vectors_of(ws, 0), lane->stream), what,
                        f));
    for (int level = 1; level <= dc->levels; level++) {
        TRY(cuda_lane_check(lane, division_merge(p, dc, level, ws->update, lane->stream), what, f));
        if (ws->update)
            TRY(update_vectors(lane, ws, level, f));
    }
    return cuda_lane_check(lane, division_deliver(p, dc, ws->vectors[0], lane->stream), what, f);
}

typedef struct chain {
    backend_lane *lane;
    const task *task;
    workspace workspace;
} chain;

/* Everything between the client's arrays, which it does not touch. */
static int queue_chain(void *context, fault *f)
{
    const chain *c = context;
    backend_lane *lane = c->lane;
    const workspace *ws = &c->workspace;
    const pencils *p = &ws->pencils;
    const int64_t itype = c->task->request->itype;

    TRY(factor_b(lane, ws, c->task, f));
    TRY(standard_reduce(lane, p, itype, blocked_apply_factor, f));
    TRY(tridiagonalize(lane, ws, f));
    TRY(solve_tridiagonal(lane, ws, f));
    if (p->jobz == 'V')
        TRY(blocked_reflect(lane, p, &ws->reduction, ws->room, f));
    return standard_recover(lane, p, itype, blocked_apply_factor, f);
}

static uint64_t key_of(const pencils *p, int64_t itype)
{
    return (uint64_t)p->n << 8 | (uint64_t)itype << 4 | p->type << 2 | (p->b ? 2U : 0U) |
           (p->jobz == 'V');
}

static int solve(backend_lane *lane, const task *t, int count, fault *f)
{
    const request *r = t->request;
    const bool replayed = is_replayed(r, lay_out(r, count, lane->scratch.bytes, NULL).bytes);
    chain c = {
        lane, t,
        lay_out(r, count, lane->scratch.bytes, replayed ? lane->own_workspace : t->workspace)};
    const pencils *p = &c.workspace.pencils;

    TRY(standard_load(lane, p, t, f));
    TRY(replayed ? replay_run(&lane->replays, key_of(p, r->itype), lane->stream, queue_chain, &c, f)
                 : queue_chain(&c, f));
    return standard_store(lane, p, t, f);
}

const route onchip_route = {"onchip", serves, measure, solve};
