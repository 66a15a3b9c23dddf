/* The workspace and the stages that our routes share on either side of their own reductions. */
#ifndef DAEMON_CUDA_HOPPER_CHAIN_H
#define DAEMON_CUDA_HOPPER_CHAIN_H

#include "daemon/cuda/hopper/conquer.h"

typedef struct chain {
    backend_lane *lane;
    const task *task;
    pencils pencils;
    reduction reduction; /* its scratch is each stage's in turn */
    conquest conquest;
    size_t bytes;
} chain;

/* What a route's reduction needs besides. */
typedef struct chain_needs {
    int more_reflector_columns;
    size_t scratch_bytes;
} chain_needs;

chain chain_lay_out(const request *r, int count, chain_needs needs, char *base);
/* Plans the lane's scratch for `count` problems at once, and gives the workspace for them. */
int chain_measure(backend_lane *lane, const request *r, int count, chain_needs needs, size_t *bytes,
                  fault *f);
/* For the request that was last measured. */
chain chain_begin(backend_lane *lane, const task *t, int count, chain_needs needs, char *base);

/* From the loaded A and B to C, with the reflectors cleared. */
int chain_reduce_to_standard(const chain *c, fault *f);
/* Multiplies the vectors by the reflectors in reduction.v, and then by B's factor. */
int chain_transform_back(const chain *c, fault *f);
/* Tells the client how far a large problem has got, once the GPU has caught up with the host. */
int chain_report(const chain *c, const char *stage, double percent, fault *f);

#endif
