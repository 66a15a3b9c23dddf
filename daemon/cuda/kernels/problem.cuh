// What every route shares about a problem: the client's arrays, the scaling, and the result.
#pragma once

#include "daemon/cuda/kernels/kernels.h"
#include "daemon/cuda/kernels/warp.cuh"

// A client's complex entries need only a real's alignment, but move faster with their own.
template <class T> struct ClientArray {
    view array;

    INLINE Real<T> *at(int member, int i, int j) const
    {
        return reinterpret_cast<Real<T> *>(array.data +
                                           (member * array.stride + j * array.ld + i) * sizeof(T));
    }
    INLINE bool is_aligned() const
    {
        return !IS_COMPLEX<T> || reinterpret_cast<uintptr_t>(array.data) % sizeof(T) == 0;
    }
    // The diagonal's imaginary parts are ignored.
    INLINE T read(int member, int i, int j) const
    {
        const Real<T> *from = at(member, i, j);
        const T x = is_aligned() ? *reinterpret_cast<const T *>(from) : make<T>(from[0], from[1]);
        return i == j ? make<T>(real(x)) : x;
    }
    INLINE void write(int member, int i, int j, T x) const
    {
        Real<T> *to = at(member, i, j);
        if (is_aligned()) {
            *reinterpret_cast<T *>(to) = x;
        } else {
            to[0] = real(x);
            to[1] = imag(x);
        }
    }
};

template <class T> struct Client {
    ClientArray<T> a, b, vectors, factor;
    ClientArray<Real<T>> w;
    bool lower;
    selection wanted;

    Client(const request &r, const view *arrays)
        : a{arrays[SLOT_A]}, b{arrays[SLOT_B]}, vectors{arrays[SLOT_VECTORS]},
          factor{arrays[SLOT_FACTOR]}, w{arrays[SLOT_W]}, lower(r.uplo == 'L'),
          wanted(selection_of(&r))
    {
    }
    INLINE bool names(int i, int j) const
    {
        return lower ? i >= j : i <= j;
    }
};

// The standard matrix is scaled by a power of two until its largest component is near 2^30. In
// single precision too, squares then neither overflow nor, where they matter, underflow.
constexpr int SCALED_EXPONENT = 30;

INLINE int scaling_of(const findings &found)
{
    return found.largest > 0 ? SCALED_EXPONENT - ilogb(found.largest) : 0;
}

// An eigenvalue of the scaled and shifted matrix, as the client's.
template <class R> INLINE R unscaled(R eigenvalue, const findings &found)
{
    return ldexp(eigenvalue - R(found.shift), -scaling_of(found));
}

// How many numbers below n pass a test. The whole block takes part.
template <class Test> INLINE int count_in_block(int n, Test passes)
{
    int count = 0;
    for (int i = threadIdx.x; i - int(threadIdx.x) < n; i += blockDim.x)
        count += __syncthreads_count(i < n && passes(i));
    return count;
}

// value(i) gives each of the n eigenvalues, in any order. The whole block takes part.
template <class Value> INLINE window select(const selection &wanted, int n, Value value)
{
    if (!wanted.by_value)
        return wanted.numbers;
    const int first = count_in_block(n, [&](int i) { return value(i) <= wanted.above; });
    return {first, count_in_block(n, [&](int i) { return value(i) <= wanted.up_to; }) - first};
}

INLINE bool contains(window w, int number)
{
    return unsigned(number - w.first) < unsigned(w.count);
}

// Multiplies by a power of two, which need not itself be representable.
template <class T> struct Scaling {
    Real<T> first, second;

    INLINE explicit Scaling(int exponent)
        : first(ldexp(Real<T>(1), exponent / 2)), second(ldexp(Real<T>(1), exponent - exponent / 2))
    {
    }
    INLINE T operator()(T x) const
    {
        return x * first * second;
    }
};

// Gathers `largest`, `coupled` and `overflowed` from the entries that a warp's threads see.
struct Surveyor {
    double largest = 0;
    bool finite = true, coupled = false;

    template <class T> INLINE void see(T x, bool on_diagonal)
    {
        finite &= is_finite(x);
        coupled |= !on_diagonal && magnitude(x) > 0;
        largest = fmax(largest, double(magnitude(x)));
    }
    INLINE void report(findings &found)
    {
        for (int distance = WARP / 2; distance > 0; distance /= 2)
            largest = fmax(largest, shuffle_xor(largest, distance));
        if (!finite)
            atomicOr(&found.overflowed, 1);
        if (__any_sync(ALL_LANES, coupled) && lane() == 0)
            atomicOr(&found.coupled, 1);
        if (lane() == 0 && largest > 0) // doubles that are not negative sort as integers
            atomicMax(reinterpret_cast<long long *>(&found.largest), __double_as_longlong(largest));
    }
};

// In [-1, 1). It depends on nothing else, so that results repeat.
INLINE float noise_at(int i, int j)
{
    uint64_t x = uint64_t(i) << 32 | uint32_t(j);
    for (int round = 0; round < 3; round++)
        x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
    return float(int32_t(x >> 32)) * 0x1p-31F;
}

INLINE int result_of(const findings &found, int minor, int n)
{
    return found.nonfinite    ? EIGMUX_ENONFINITE
           : minor            ? n + minor
           : found.overflowed ? EIGMUX_ENONFINITE
                              : found.unconverged;
}

template <class T> INLINE T *column_of(const pencils &p, void *squares, int member, int j)
{
    return static_cast<T *>(squares) + (size_t(member) * p.n + j) * p.ld;
}
