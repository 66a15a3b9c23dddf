// The shape of a launch.
#pragma once

#include <cuda_runtime.h>

struct Launch {
    dim3 grid;
    int threads;
    cudaStream_t stream;
    size_t shared_bytes = 0;
    // Blocks that wait for each other must be resident together: as a cluster of each row of the
    // grid, or all of them.
    enum { APART, CLUSTER, COOPERATIVE } residence = APART;
};
