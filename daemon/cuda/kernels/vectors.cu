// c = a + b, and c = a. Where the arrays are equally aligned, all but their ends move 16 bytes at
// a time, from a boundary of 128 bytes in c, so that the link carries whole packets.
#include "daemon/cuda/kernels/kernels.h"
#include "daemon/cuda/kernels/launch.cuh"

#include <algorithm>

namespace
{

constexpr int THREADS = 256;
// These keep the link full. More would only take multiprocessors from other jobs.
constexpr size_t HOST_BLOCKS = 256;
constexpr size_t DEVICE_BLOCKS = 1 << 30;

template <class T, int WIDTH> struct alignas(sizeof(T) * WIDTH) Pack {
    T part[WIDTH];
};

template <class T, int WIDTH, bool ADD>
__device__ void combine(const T *a, const T *b, T *c, size_t first, size_t count)
{
    using P = Pack<T, WIDTH>;
    const size_t step = size_t{gridDim.x} * THREADS;
    for (size_t i = size_t{blockIdx.x} * THREADS + threadIdx.x; i < count / WIDTH; i += step) {
        P sum = reinterpret_cast<const P *>(a + first)[i];
        if constexpr (ADD) {
            const P other = reinterpret_cast<const P *>(b + first)[i];
            for (int k = 0; k < WIDTH; k++)
                sum.part[k] += other.part[k];
        }
        reinterpret_cast<P *>(c + first)[i] = sum;
    }
}

template <class T, bool ADD>
__global__ void elementwise(const T *a, const T *b, T *c, size_t head, size_t body, size_t n)
{
    combine<T, 16 / sizeof(T), ADD>(a, b, c, head, body);
    combine<T, 1, ADD>(a, b, c, 0, head);
    combine<T, 1, ADD>(a, b, c, head + body, n - head - body);
}

uintptr_t address(const void *pointer)
{
    return reinterpret_cast<uintptr_t>(pointer);
}

template <class T, bool ADD> cudaError_t start(const vectors &v, size_t n, cudaStream_t stream)
{
    constexpr size_t WIDTH = 16 / sizeof(T);
    const uintptr_t c = address(v.c), skew = (address(v.a) ^ c) | (ADD ? address(v.b) ^ c : 0);
    const size_t head = skew % 16 ? n : std::min(n, -c % 128 / sizeof(T));
    const size_t body = (n - head) / WIDTH * WIDTH;
    const size_t blocks =
        std::min(n / WIDTH / THREADS + 1, v.on_host ? HOST_BLOCKS : DEVICE_BLOCKS);
    return launch(elementwise<T, ADD>, {dim3(blocks), THREADS, stream},
                  reinterpret_cast<const T *>(v.a), reinterpret_cast<const T *>(v.b),
                  reinterpret_cast<T *>(v.c), head, body, n);
}

} // namespace

cudaError_t vectors_add(const vectors *v, eigmux_type type, cudaStream_t stream)
{
    return type == EIGMUX_FLOAT64   ? start<double, true>(*v, v->n, stream)
           : type == EIGMUX_FLOAT32 ? start<float, true>(*v, v->n, stream)
                                    : start<uint32_t, true>(*v, v->n, stream);
}

cudaError_t vectors_copy(const vectors *v, cudaStream_t stream)
{
    return (address(v->a) | address(v->c) | v->n) % 4
               ? start<uint8_t, false>(*v, v->n, stream)
               : start<uint32_t, false>(*v, v->n / 4, stream);
}
