// The reflector H = I − τ v vᴴ for which Hᴴ x = β e₁ with a real β, as in LAPACK's ?larfg.
#pragma once

#include "daemon/cuda/kernels/hopper/quick.cuh"

template <class T> struct Reflector {
    T tau, scale; // v = scale x, but for its first entry
    Real<T> beta;

    // α is the first entry of x, and `tail` the sum of the squares of the others. A column whose
    // squares are near underflow is negligible, since the matrix is scaled.
    static INLINE Reflector from(T alpha, Real<T> tail)
    {
        constexpr double NEGLIGIBLE = IS_SINGLE<T> ? 0x1p-80 : 0x1p-600;
        const double re = real(alpha), im = imag(alpha), rest = fma(im, im, double(tail));
        const double square = fma(re, re, rest), per_norm = inverse_root(square);
        const double norm = square_root(square, per_norm), sign = copysign(1.0, re);
        const double gap = fabs(re) + norm; // the real part of α − β, but for its sign
        const double per_gap = IS_COMPLEX<T> ? reciprocal(fma(gap, gap, im * im)) : reciprocal(gap);
        if (rest <= NEGLIGIBLE)
            return {T{}, T{}, real(alpha)};
        return {make<T>(fma(fabs(re), per_norm, 1.0), sign * im * per_norm),
                make<T>(sign * (IS_COMPLEX<T> ? gap * per_gap : per_gap), -im * per_gap),
                Real<T>(-sign * norm)};
    }
};
