// CUDA's threads and intrinsics on the CPU, so that kernels can be debugged without a GPU. It shows
// nothing about their speed or about the hardware's own rules, and is no stand-in for a GPU run.
//
// A thread is a coroutine that runs as far as it can, and shared memory starts as NaN, so that a
// missing barrier or an unwritten value usually spoils the result.
#pragma once

#include "daemon/cuda/kernels/grid.cuh"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <functional>
#include <math.h>

#define __launch_bounds__(...)
#undef __grid_constant__
#define __grid_constant__

extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;

namespace emulator
{
void run(const Launch &how, const std::function<void()> &kernel);
// Of a block among those that are resident together; by default the caller's.
char *shared_memory(int block = -1);
// Each returns the sum of the threads' votes. `threads` is 0 for all that are left.
int block_barrier(int number, int threads, int vote);
void cluster_barrier();
// Returns every lane's value.
const uint64_t *exchange(uint64_t value);
void spin();
void note_progress();
} // namespace emulator

using std::max;
using std::min;

inline void __syncthreads()
{
    emulator::block_barrier(0, 0, 0);
}
inline int __syncthreads_count(int vote)
{
    return emulator::block_barrier(0, 0, vote != 0);
}
inline int __syncthreads_or(int vote)
{
    return __syncthreads_count(vote) > 0;
}
inline void __syncwarp()
{
    emulator::exchange(0);
}
template <class T> T __shfl_sync(unsigned, T x, int from)
{
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof x);
    memcpy(&x, &emulator::exchange(bits)[from], sizeof x);
    return x;
}
template <class T> T __shfl_xor_sync(unsigned mask, T x, int distance)
{
    return __shfl_sync(mask, x, int(threadIdx.x % 32) ^ distance);
}
inline bool __any_sync(unsigned, bool vote)
{
    const uint64_t *votes = emulator::exchange(vote);
    return std::count(votes, votes + 32, 1) > 0;
}
inline void atomicOr(int *to, int bits)
{
    *to |= bits;
}
inline int atomicCAS(int *to, int expected, int x)
{
    const int old = *to;
    *to = old == expected ? x : old;
    return old;
}
inline void atomicMin(int *to, int x)
{
    *to = min(*to, x);
}
inline long long __double_as_longlong(double x)
{
    long long bits;
    memcpy(&bits, &x, sizeof x);
    return bits;
}
inline void atomicMax(long long *to, long long x)
{
    *to = max(*to, x);
}
template <class T> T rsqrt(T x)
{
    return 1 / sqrt(x);
}
