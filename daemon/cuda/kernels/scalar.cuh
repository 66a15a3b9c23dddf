// The four scalar types behind one set of operations, so that each kernel is written once.
#pragma once

#include "proto/eigmux_types.h"

#include <cuda_runtime.h>

#define INLINE __device__ __forceinline__

template <class R> struct alignas(2 * sizeof(R)) Complex {
    R re, im;
};

// Eight or sixteen bytes that move in one instruction.
template <int COUNT> struct alignas(8 * COUNT) Words {
    uint64_t word[COUNT];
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

template <class R> INLINE Complex<R> operator+(Complex<R> a, Complex<R> b)
{
    return {a.re + b.re, a.im + b.im};
}

template <class R> INLINE Complex<R> operator-(Complex<R> a)
{
    return {-a.re, -a.im};
}

template <class R> INLINE Complex<R> operator-(Complex<R> a, Complex<R> b)
{
    return a + -b;
}

template <class R> INLINE Complex<R> operator*(Complex<R> a, R b)
{
    return {a.re * b, a.im * b};
}

template <class R> INLINE Complex<R> operator*(Complex<R> a, Complex<R> b)
{
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// a b + c
template <class T> INLINE T multiply_add(T a, T b, T c)
{
    if constexpr (IS_COMPLEX<T>)
        return {fma(-a.im, b.im, fma(a.re, b.re, c.re)), fma(a.im, b.re, fma(a.re, b.im, c.im))};
    else
        return fma(a, b, c);
}

// The real part of aᴴ b, plus c.
template <class T> INLINE Real<T> dot_add(T a, T b, Real<T> c)
{
    if constexpr (IS_COMPLEX<T>)
        return fma(a.im, b.im, fma(a.re, b.re, c));
    else
        return fma(a, b, c);
}

// Calls `function` with a value of the type.
template <class Function> auto with_type(eigmux_type type, Function function)
{
    return type == EIGMUX_FLOAT64      ? function(double{})
           : type == EIGMUX_FLOAT32    ? function(float{})
           : type == EIGMUX_COMPLEX128 ? function(Complex<double>{})
                                       : function(Complex<float>{});
}

#define TRY_CUDA(call)                                                                             \
    do {                                                                                           \
        const cudaError_t tried_ = (call);                                                         \
        if (tried_ != cudaSuccess)                                                                 \
            return tried_;                                                                         \
    } while (0)

template <class I> __host__ __device__ constexpr I ceiling(I dividend, int divisor)
{
    return (dividend + divisor - 1) / divisor;
}
