// The four scalar types behind one set of operations, so that each kernel is written once.
#pragma once

#include "proto/eigmux_types.h"

#include <cuda_runtime.h>

#define INLINE __device__ __forceinline__

template <class R> struct alignas(2 * sizeof(R)) Complex {
    R re, im;
};

template <class T> struct Traits {
    using Real = T;
    static constexpr bool IS_COMPLEX = false;
};
template <class R> struct Traits<Complex<R>> {
    using Real = R;
    static constexpr bool IS_COMPLEX = true;
};
template <class T> using Real = typename Traits<T>::Real;
template <class T> constexpr bool IS_COMPLEX = Traits<T>::IS_COMPLEX;
template <class T> constexpr bool IS_SINGLE = sizeof(Real<T>) == sizeof(float);

template <class T> INLINE T make(Real<T> re, Real<T> im = 0)
{
    if constexpr (IS_COMPLEX<T>)
        return {re, im};
    else
        return re;
}

template <class T> INLINE Real<T> real(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return x.re;
    else
        return x;
}

template <class T> INLINE Real<T> imag(T x)
{
    if constexpr (IS_COMPLEX<T>)
        return x.im;
    else
        return 0;
}

template <class T> INLINE T conjugate(T x)
{
    return make<T>(real(x), -imag(x));
}

template <class T> INLINE bool is_finite(T x)
{
    return isfinite(real(x)) && isfinite(imag(x));
}

// The larger of the components' magnitudes.
template <class T> INLINE Real<T> magnitude(T x)
{
    return fmax(fabs(real(x)), fabs(imag(x)));
}

// Multiplies by a power of two, which need not itself be representable.
template <class T> INLINE T shifted(T x, int exponent)
{
    return make<T>(ldexp(real(x), exponent), ldexp(imag(x), exponent));
}

// Calls `function` with a value of the type.
template <class Function> cudaError_t with_type(eigmux_type type, Function function)
{
    return type == EIGMUX_FLOAT64      ? function(double{})
           : type == EIGMUX_FLOAT32    ? function(float{})
           : type == EIGMUX_COMPLEX128 ? function(Complex<double>{})
                                       : function(Complex<float>{});
}
