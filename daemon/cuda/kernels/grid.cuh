// The shape of a launch.
#pragma once

#include <cuda_runtime.h>

// The most shared memory that a block may have: without asking, and on compute capability 9.0.
constexpr int PLAIN_SHARED_BYTES = 48 << 10, HOPPER_SHARED_BYTES = 227 << 10;

struct Launch {
    dim3 grid;
    int threads;
    cudaStream_t stream;
    size_t shared_bytes = 0;
    // Blocks that wait for each other must be resident together: as a cluster of each row of the
    // grid, or all of them.
    enum { APART, CLUSTER, COOPERATIVE } residence = APART;
};
