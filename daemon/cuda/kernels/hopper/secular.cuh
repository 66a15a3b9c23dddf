// One root of the secular equation 1/ρ + Σ weightₚ / (poleₚ − λ) = 0, by a group of lanes.
//
// The root is kept as an offset from the nearer of its two poles, so that its distance to every
// pole is known to high relative accuracy (R.-C. Li, LAPACK Working Note 89). Each iteration keeps
// that pole's term exact, fits one pole and a constant to the value and two derivatives of the
// rest, and solves the quadratic. That converges cubically, inside a bracket.
#pragma once

#include "daemon/cuda/kernels/hopper/quick.cuh"
#include "daemon/cuda/kernels/hopper/sums.cuh"

#include <cfloat>

// Poles ascend, but for those of weight 0, which are far away. The weights sum to at most 1.
struct Secular {
    const double *poles, *weights;
    int size;
    double rho;
};

struct Root {
    double origin, offset;
    bool converged;
};

// Σ t, Σ t/δ, Σ t/δ² and Σ |t|, where δ = pole − λ and t = weight/δ.
struct Terms {
    double value = 0, slope = 0, bend = 0, size = 0;

    INLINE void add(double weight, double delta)
    {
        const double r = reciprocal(delta), t = weight * r;
        value += t;
        size += fabs(t);
        slope = fma(t, r, slope);
        bend = fma(t * r, r, bend);
    }
};

template <int LANES>
INLINE Terms outer_terms(const Secular &s, int lower, int upper, double origin, double offset)
{
    Terms t;
#pragma unroll 4
    for (int p = lane() % LANES; p < s.size; p += LANES)
        t.add(p == lower || p == upper ? 0 : s.weights[p], (s.poles[p] - origin) - offset);
    return {lane_sum<LANES>(t.value), lane_sum<LANES>(t.slope), lane_sum<LANES>(t.bend),
            lane_sum<LANES>(t.size)};
}

// Solves c + c′ η / (1 − κ η) = weight / (y + η) for y + η.
INLINE double model_root(const Terms &c, double weight, double y)
{
    const double kappa = c.slope > 0 ? c.bend * reciprocal(c.slope) : 0;
    const double a = fma(-kappa, c.value, c.slope);
    const double b = fma(weight, kappa, fma(-a, y, c.value)), g = weight * fma(kappa, y, 1.0);
    const double square = fma(b, b, 4 * a * g), root = square * inverse_root(square);
    return (b > 0 ? 2 * g : root - b) * reciprocal(b > 0 ? b + root : 2 * a);
}

// The root above pole `lower`. `upper` is the next pole, or −1. All of a warp's groups call this
// together; one that has no root to find passes a `size` of 0.
template <int LANES> INLINE Root secular_root(const Secular &s, int lower, int upper)
{
    // A step this short leaves an error of its cube. Late iterations alternate with bisection.
    constexpr double SHORT_STEP = 0x1p-19;
    constexpr int TRUSTED_ITERATIONS = 12, MAX_ITERATIONS = 200;

    bool done = s.size == 0;
    const bool bounded = !done && upper >= 0;
    double origin = done ? 0 : s.poles[lower], near = done ? 0 : s.weights[lower];
    double far = bounded ? s.weights[upper] : 0;
    const double gap = bounded ? s.poles[upper] - origin : 2.001 * s.rho;
    const double constant = reciprocal(s.rho);

    // The offset is side y, and the equation is mirrored so that it rises with y.
    double side = 1, y = gap / 2, low = 0, high = y;
    for (int iteration = 0; iteration < MAX_ITERATIONS && __any_sync(ALL_LANES, !done);
         iteration++) {
        Terms c = outer_terms<LANES>(s, lower, upper, origin, side * y);
        if (done)
            continue;
        const double per_y = reciprocal(y);
        if (iteration == 0 && bounded && fma(far - near, per_y, constant + c.value) < 0) {
            const double was_near = near;
            origin = s.poles[upper], near = far, far = was_near, side = -1;
        }
        c = {side * (constant + c.value), c.slope, side * c.bend, constant + c.size};
        c.add(far, gap - y);
        const double residual = fma(-near, per_y, c.value);
        (residual > 0 ? high : low) = y;

        const double next = model_root(c, near, y);
        const bool is_short = fabs(next - y) <= SHORT_STEP * y;
        done = is_short || fabs(residual) <= 2 * DBL_EPSILON * fma(near, per_y, c.size) ||
               high - low <= 2 * DBL_EPSILON * high;
        if (is_short || (!done && next > low && next < high &&
                         (iteration < TRUSTED_ITERATIONS || iteration % 2 == 0)))
            y = next;
        else if (!done)
            y = sqrt((low > 0 ? low : near / c.value) * high);
    }
    return {origin, side * y, done};
}
