/* The route of small problems: one launch, with a block for each. */
#include "daemon/cuda/kernels/hopper/hopper.h"
#include "daemon/cuda/route.h"

#include <string.h>

static bool serves(const backend_lane *lane, const request *r)
{
    return lane->runs_own_kernels && r->n <= FUSED_MAX_ORDER;
}

static int measure(backend_lane *lane UNUSED, const request *r UNUSED, int *at_once, size_t *bytes,
                   fault *f UNUSED)
{
    *at_once = LANE_MEMBERS;
    *bytes = 0;
    return 0;
}

static int solve(backend_lane *lane, const task *t, int count, fault *f)
{
    memset(lane->mail->verdicts, 0, (size_t)count * sizeof(verdict));
    return cuda_lane_collect(
        lane, fused_solve(t->request, t->arrays, count, lane->mail->verdicts, lane->stream), t,
        count, f);
}

const route fused_route = {"fused", serves, measure, solve};
