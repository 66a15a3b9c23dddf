/* One pencil in a workspace on the first GPU, reduced to standard form. Failures fail the case. */
#ifndef TESTS_STAGES_RIG_H
#define TESTS_STAGES_RIG_H

#include "daemon/cuda/hopper/chain.h"
#include "tests/support/dense.h"

typedef struct rig {
    request request;
    task task;
    chain chain;
    fault fault;
    char *memory; /* A, B and the workspace */
    size_t bytes;
} rig;

/* What a reduction needs. NULL stands for one that needs nothing. */
typedef chain_needs (*needs_finder)(const backend_lane *lane, const request *r);

void rig_check(const rig *r, int code);

/* Skips the case on a GPU that our kernels do not serve. */
rig *rig_open(const pencil *p, needs_finder needs_of);
void rig_close(rig *r);

/* The caller frees each of these. */
void *rig_download(rig *r, const void *from, size_t bytes);
dense rig_matrix(rig *r); /* C, or whatever has taken its place */
dense rig_tridiagonal(rig *r);

void rig_set_identity(rig *r);
/* From a real A. */
void rig_set_tridiagonal(rig *r, const pencil *p);

#endif
