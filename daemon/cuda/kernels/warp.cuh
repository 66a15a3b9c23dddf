// Shuffles among the lanes of a warp, all of which must take part.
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
