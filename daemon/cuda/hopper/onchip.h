#ifndef DAEMON_CUDA_HOPPER_ONCHIP_H
#define DAEMON_CUDA_HOPPER_ONCHIP_H

#include "daemon/cuda/hopper/chain.h"

chain_needs onchip_needs(const backend_lane *lane, const request *r);

#endif
