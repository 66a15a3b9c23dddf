/* The route of problems whose matrix fits in the GPU's registers, shared memory and cache. The host
 * queues every stage and waits once: a problem that has failed goes on as a matrix of zeros. */
#include "daemon/cuda/hopper/onchip.h"

#include "daemon/cuda/route.h"
#include "daemon/cuda/standard.h"

#include <sys/param.h>

/* A batch goes in parts of at most PART_BYTES, which fill the GPU, and that need no more than
 * cuSOLVER's 4 n² for each of its problems and SPARE_BYTES. */
#define PART_BYTES ((size_t)1 << 30)
#define SPARE_BYTES ((size_t)60 << 20)

/* Above these orders two stages are quicker, unless every vector must go back through both. The
 * route of a range does not depend on jobz, since a caller may count its eigenvalues first, and
 * must then find as many. */
static bool is_quicker_in_two_stages(const request *r)
{
    static const int orders[SOLVER_TYPES] = {[EIGMUX_FLOAT64] = 2560,
                                             [EIGMUX_FLOAT32] = 3072,
                                             [EIGMUX_COMPLEX128] = 1920,
                                             [EIGMUX_COMPLEX64] = 2816};
    return r->n > orders[r->type] && (r->jobz == 'N' || r->range != 'A');
}

static bool serves(const backend_lane *lane, const request *r)
{
    return lane->runs_own_kernels && r->n > LEAF_MAX_ORDER && !is_quicker_in_two_stages(r) &&
           tridiagonal_fits(r->type, (int)r->n, lane->multiprocessors);
}

chain_needs onchip_needs(const backend_lane *lane UNUSED, const request *r)
{
    return (chain_needs){.scratch_bytes = tridiagonal_scratch_bytes(r->type, (int)r->n)};
}

static bool is_small(const request *r)
{
    return request_members(r) == 1 && r->n <= STANDARD_SMALL_ORDER;
}

/* A small problem uses the lane's own workspace, so that its kernels can be replayed. */
static int measure(backend_lane *lane, const request *r, int *at_once, size_t *bytes, fault *f)
{
    const size_t members = (size_t)request_members(r),
                 one = chain_lay_out(r, 1, onchip_needs(lane, r), NULL).bytes;
    const size_t theirs = 4 * members * (size_t)(r->n * r->n) * scalars[r->type].size;
    const size_t most = MAX(MIN(MIN(PART_BYTES, theirs + SPARE_BYTES) / one, LANE_MEMBERS), 1);
    *at_once = (int)howmany(members, howmany(members, most));
    TRY(chain_measure(lane, r, *at_once, onchip_needs(lane, r), bytes, f));
    if (is_small(r) && *bytes <= LANE_OWN_BYTES)
        *bytes = 0;
    return 0;
}

/* Everything between the client's arrays, which it does not touch. Waiting to narrow a range by
 * value would cost a small problem more than it saves. */
static int queue_chain(void *context, fault *f)
{
    chain *c = context;
    const request *r = c->task->request;
    const bool narrows = r->range == 'V' && c->pencils.count == 1 && !is_small(r);

    TRY(chain_reduce_to_standard(c, f));
    TRY(cuda_lane_check(c->lane, tridiagonal_reduce(&c->pencils, &c->reduction, c->lane->stream),
                        "reducing to tridiagonal form", f));
    TRY(conquer_solve(c->lane, &c->conquest, &c->pencils, narrows ? r : NULL, f));
    return chain_transform_back(c, f);
}

static uint64_t key_of(const pencils *p, int64_t itype)
{
    return (uint64_t)p->vectors.first << 40 | (uint64_t)p->vectors.count << 24 |
           (uint64_t)p->n << 8 | (uint64_t)itype << 4 | p->type << 2 | (p->b != NULL);
}

static int solve(backend_lane *lane, const task *t, int count, fault *f)
{
    const request *r = t->request;
    const bool replayed = !t->workspace;
    chain c = chain_begin(lane, t, count, onchip_needs(lane, r),
                          replayed ? lane->own_workspace : t->workspace);
    const pencils *p = &c.pencils;

    TRY(standard_load(lane, p, t, f));
    TRY(replayed ? replay_run(&lane->replays, key_of(p, r->itype), lane->stream, queue_chain, &c, f)
                 : queue_chain(&c, f));
    return standard_store(lane, p, t, f);
}

const route onchip_route = {"onchip", serves, measure, solve};
