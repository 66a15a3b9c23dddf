// Reciprocals and roots to about a unit in the last place, for arguments well inside the range. The
// library's forms also handle the ends of the range, which makes them several times as slow.
#pragma once

#include "daemon/cuda/kernels/hopper/hardware.cuh"

INLINE double reciprocal(double x)
{
    const double r = rough_reciprocal(x), e = fma(-x, r, 1.0);
    return fma(r, fma(e, e, e), r);
}

INLINE double inverse_root(double x)
{
    const double r = rough_inverse_root(x), e = fma(-x * r, r, 1.0);
    return fma(r * e, fma(e, 0.375, 0.5), r);
}

// From x's inverse root.
INLINE double square_root(double x, double inverse)
{
    const double root = x * inverse;
    return fma(fma(-root, root, x), 0.5 * inverse, root);
}
