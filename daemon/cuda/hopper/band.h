/* The stages of the two-stage route that take many launches, for one problem. */
#ifndef DAEMON_CUDA_HOPPER_BAND_H
#define DAEMON_CUDA_HOPPER_BAND_H

#include "daemon/cuda/hopper/chain.h"
#include "daemon/cuda/kernels/hopper/twostage.h"

/* About how much of a solve is done as each stage begins, in percent. */
enum { AT_BAND = 15, AT_CHASE = 45, AT_CONQUEST = 50, AT_BACK = 58, AT_BLOCKS = 80 };

chain_needs band_needs(const backend_lane *lane, const request *r);
/* Scales C, and takes it to a band in its lower triangle, with the reflectors in reduction.v. */
int band_reduce(const chain *c, fault *f);
/* Multiplies the vectors by the chase's reflectors. */
int band_undo_chase(const chain *c, fault *f);

#endif
