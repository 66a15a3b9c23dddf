// Where the chase keeps its reflectors. Those of sweep s act on rows s + 1 and on, 32 rows each,
// and lie end to end. Each has its τ in place of its leading 1.
#pragma once

#include "daemon/cuda/kernels/hopper/twostage.h"
#include "daemon/cuda/kernels/problem.cuh"

static_assert(BAND == WARP);

// Late sweeps are short, and fit above the first columns of Q₁'s reflectors.
template <class T> INLINE T *reflectors_of(const pencils &p, const reduction &r, int sweep)
{
    return column_of<T>(p, r.v, 0, p.n - 1 - sweep + CHASE_MARGIN);
}
