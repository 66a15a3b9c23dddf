// What every route shares about a problem: the client's arrays, the scaling, and the result.
#pragma once

#include "daemon/cuda/kernels/kernels.h"
#include "daemon/cuda/kernels/scalar.cuh"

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

    Client(const view *arrays, char uplo)
        : a{arrays[SLOT_A]}, b{arrays[SLOT_B]}, vectors{arrays[SLOT_VECTORS]},
          factor{arrays[SLOT_FACTOR]}, w{arrays[SLOT_W]}, lower(uplo == 'L')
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

INLINE int result_of(const findings &found, int minor, int n)
{
    return found.nonfinite    ? EIGMUX_ENONFINITE
           : minor            ? n + minor
           : found.overflowed ? EIGMUX_ENONFINITE
                              : found.unconverged;
}

template <class T> INLINE T *column_of(const pencils &p, void *matrices, int member, int j)
{
    return static_cast<T *>(matrices) + (size_t(member) * p.n + j) * p.ld;
}
