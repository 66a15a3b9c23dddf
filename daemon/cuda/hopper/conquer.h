/* The tridiagonal eigenproblem, by divide and conquer, in double precision for every type. */
#ifndef DAEMON_CUDA_HOPPER_CONQUER_H
#define DAEMON_CUDA_HOPPER_CONQUER_H

#include "daemon/cuda/kernels/hopper/hopper.h"
#include "daemon/cuda/lane.h"

/* The caller provides the division's arrays, `room`, and `borrowed_bytes` at p->a. */
typedef struct conquest {
    division division;
    int strip; /* how many of the last level's vectors are formed at a time; 0 for none at all */
    size_t state_bytes, room_bytes, borrowed_bytes;
    char *room;
} conquest;

conquest conquer_plan(const request *r, int count);
/* Fills p->w, and p->a with the vectors of p->vectors. If `by_value` is not NULL, it first waits
 * for the eigenvalues of a lone problem, and narrows p->vectors to those in that request's range.
 */
int conquer_solve(backend_lane *lane, const conquest *q, pencils *p, const request *by_value,
                  fault *f);

#endif
