// Sums over the lanes of a warp, all of which must take part. Lanes that get one sum get the same
// bits.
#pragma once

#include "daemon/cuda/kernels/hopper/hardware.cuh"
#include "daemon/cuda/kernels/warp.cuh"

#include <type_traits>

// In double precision, two products with a matrix of ones take the place of five rounds of
// shuffles.
template <int COUNT> INLINE double tensor_sums(const double (&x)[COUNT])
{
    double part = 0;
#pragma unroll
    for (int c = 0; c < COUNT; c++) {
        const double2 quads = tensor_product(1, x[c]);
        part = lane() / (WARP / COUNT) == c ? quads.x + quads.y : part;
    }
    return tensor_product(part, 1).x;
}

template <class T, int COUNT, int DISTANCE> INLINE T shuffled_sums(const T (&x)[COUNT])
{
    if constexpr (DISTANCE == 0) {
        return x[0];
    } else if constexpr (COUNT == 1) {
        return shuffled_sums<T, 1, DISTANCE / 2>({x[0] + shuffle_xor(x[0], DISTANCE)});
    } else {
        // Each round halves the values that a lane is responsible for.
        const bool upper = lane() & DISTANCE;
        T kept[COUNT / 2];
#pragma unroll
        for (int c = 0; c < COUNT / 2; c++) {
            const T low = x[c], high = x[c + COUNT / 2];
            kept[c] = (upper ? high : low) + shuffle_xor(upper ? low : high, DISTANCE);
        }
        return shuffled_sums<T, COUNT / 2, DISTANCE / 2>(kept);
    }
}

// Sums COUNT values, a power of two. Lane l gets the sum of value l / (32 / COUNT).
template <class T, int COUNT> INLINE T lane_sums(const T (&x)[COUNT])
{
    if constexpr (std::is_same_v<T, double> && COUNT <= 8)
        return tensor_sums(x);
    else
        return shuffled_sums<T, COUNT, WARP / 2>(x);
}

// Over each group of LANES adjacent lanes.
template <int LANES = WARP, class T> INLINE T lane_sum(T x)
{
    if constexpr (LANES == WARP)
        return lane_sums<T, 1>({x});
    else
        return shuffled_sums<T, 1, LANES / 2>({x});
}

// Within one lane, of COUNT values in two chains.
template <int COUNT, class T> INLINE T sum_of(const T *values, int stride = 1)
{
    T sums[2] = {values[0], COUNT > 1 ? values[stride] : T{}};
#pragma unroll
    for (int k = 2; k < COUNT; k++)
        sums[k & 1] = sums[k & 1] + values[k * stride];
    return COUNT > 1 ? sums[0] + sums[1] : sums[0];
}

// Within one lane, of COUNT terms in four chains. add(k, sum) adds term k to a sum.
template <class T, int COUNT = WARP, class Add> INLINE T sum_of_products(Add add)
{
    T sums[4] = {};
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        sums[k % 4] = add(k, sums[k % 4]);
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}
