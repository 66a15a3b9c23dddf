/* CUDA loads a kernel at its first launch, and may stall every lane meanwhile. The daemon's sample
 * jobs are small, so this runs those that only large problems, batches and cuSOLVER's route use. */
#ifndef DAEMON_CUDA_PRELOAD_H
#define DAEMON_CUDA_PRELOAD_H

#include "daemon/cuda/route.h"

/* A solve of zeros, which passes through all of a route's kernels as any other does. */
int preload_solve(backend_lane *lane, const route *way, eigmux_type type, int n, int count,
                  fault *f);

#endif
