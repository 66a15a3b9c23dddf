/* The textbook vector add: one thread for each element. */
#include "tests/bench/cuda/add_kernel.h"

constexpr unsigned BLOCK = 256;

template <typename T> static __global__ void add(size_t n, const T *a, const T *b, T *c)
{
    size_t i = size_t{blockIdx.x} * BLOCK + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

template <typename T> static cudaError_t launch(size_t n, const void *a, const void *b, void *c)
{
    auto blocks = static_cast<unsigned>((n + BLOCK - 1) / BLOCK);
    add<<<blocks, BLOCK>>>(n, static_cast<const T *>(a), static_cast<const T *>(b),
                           static_cast<T *>(c));
    return cudaGetLastError();
}

cudaError_t launch_usual_add(eigmux_type type, size_t n, const void *a, const void *b, void *c)
{
    switch (type) {
    case EIGMUX_FLOAT64:
        return launch<double>(n, a, b, c);
    case EIGMUX_FLOAT32:
        return launch<float>(n, a, b, c);
    default:
        return launch<uint32_t>(n, a, b, c);
    }
}
