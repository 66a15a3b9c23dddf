// Shuffles and sums over the lanes of a warp, all of which must take part.
#pragma once

#include "daemon/cuda/kernels/scalar.cuh"

constexpr int WARP = 32;
constexpr unsigned ALL_LANES = ~0U;

INLINE int lane()
{
    return threadIdx.x % WARP;
}

template <class T> INLINE T shuffle(T x, int from)
{
    if constexpr (IS_COMPLEX<T>)
        return {shuffle(x.re, from), shuffle(x.im, from)};
    else
        return __shfl_sync(ALL_LANES, x, from);
}

template <class T> INLINE T shuffle_xor(T x, int distance)
{
    if constexpr (IS_COMPLEX<T>)
        return {shuffle_xor(x.re, distance), shuffle_xor(x.im, distance)};
    else
        return __shfl_xor_sync(ALL_LANES, x, distance);
}

// Over each group of LANES adjacent lanes, all of which get the same bits.
template <int LANES = WARP, class T> INLINE T lane_sum(T x)
{
#pragma unroll
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        x = x + shuffle_xor(x, distance);
    return x;
}

// Sums COUNT values, a power of two, in about COUNT shuffles: each round halves the values that a
// lane is responsible for. Lane l gets the sum of value l / (32 / COUNT).
template <class T, int COUNT, int DISTANCE = WARP / 2> INLINE T lane_sums(const T (&x)[COUNT])
{
    if constexpr (COUNT == 1) {
        return lane_sum<2 * DISTANCE>(x[0]);
    } else {
        const bool upper = lane() & DISTANCE;
        T kept[COUNT / 2];
#pragma unroll
        for (int c = 0; c < COUNT / 2; c++) {
            const T low = x[c], high = x[c + COUNT / 2];
            kept[c] = (upper ? high : low) + shuffle_xor(upper ? low : high, DISTANCE);
        }
        return lane_sums<T, COUNT / 2, DISTANCE / 2>(kept);
    }
}
