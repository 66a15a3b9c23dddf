/* Triangular matrices and reflectors of any order, applied to p->a from the left: a sweep for each
 * block on the diagonal, and matrix products for the rest. */
#ifndef DAEMON_CUDA_HOPPER_BLOCKED_H
#define DAEMON_CUDA_HOPPER_BLOCKED_H

#include "daemon/cuda/blas.h"
#include "daemon/cuda/kernels/hopper/hopper.h"

/* A factor_applier, for a factor that has been mirrored. */
int blocked_apply_factor(backend_lane *lane, const pencils *p, factor_use use, fault *f);

size_t blocked_reflect_bytes(const pencils *p);
/* Multiplies the vectors by the reduction's Q. */
int blocked_reflect(backend_lane *lane, const pencils *p, const reduction *r, char *room, fault *f);

#endif
