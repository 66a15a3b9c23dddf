/* A lane's stream and handles. */
#ifndef DAEMON_CUDA_LANE_H
#define DAEMON_CUDA_LANE_H

#include "daemon/cuda/error.h"
#include "daemon/cuda/kernels/kernels.h"

struct backend_lane {
    cudaStream_t stream;
    cusolverDnHandle_t solver;
    verdict *verdict; /* in pinned memory */
    int lwork;        /* cuSOLVER's, for the request that was last measured */
};

int cuda_lane_open(int device, backend_lane **lane, fault *f);
void cuda_lane_close(backend_lane *lane);
/* Waits for the stream, also after a launch that failed. */
int cuda_lane_finish(backend_lane *lane, cudaError_t launched, const char *what, fault *f);

#endif
