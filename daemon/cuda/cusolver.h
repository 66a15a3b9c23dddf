/* The route that hands a whole problem to cuSOLVER. */
#ifndef DAEMON_CUDA_CUSOLVER_H
#define DAEMON_CUDA_CUSOLVER_H

#include "daemon/cuda/lane.h"

/* Its workspace of 4 n² elements and a little must be counted in an int. */
enum { CUSOLVER_MAX_ORDER = 23000 };

int cusolver_measure(backend_lane *lane, const request *r, size_t *workspace, fault *f);
int cusolver_solve(backend_lane *lane, task *t, fault *f);

#endif
