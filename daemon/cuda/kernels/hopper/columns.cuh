// Whole columns in a warp's registers, and the triangular matrices and reflectors that act on them.
// Lane l holds rows l, l + 32, ... of each. A step needs one shuffle and no barrier.
#pragma once

#include "daemon/cuda/kernels/hopper/sums.cuh"

template <class T, int R, int C> struct Columns {
    T x[C][R];

    // Calls visit(entry, row, column), with the columns numbered from `first`.
    template <class Visit> INLINE void each(int first, Visit visit)
    {
#pragma unroll
        for (int c = 0; c < C; c++)
#pragma unroll
            for (int r = 0; r < R; r++)
                visit(x[c][r], r * WARP + lane(), first + c);
    }

    // Multiplies by a triangle of order n or by its inverse, one column of it at a time.
    // matrix.panel(k) gives PANEL columns from k on, LD apart, and is asked for each panel once, in
    // the order of the sweep. matrix.pivot(i) is the inverse of a diagonal entry. Rows from n on
    // end undefined.
    template <bool BELOW, bool INVERSE, class Matrix> INLINE void sweep(Matrix &matrix, int n)
    {
        constexpr bool ASCENDING = BELOW == INVERSE;
#pragma unroll
        for (int turn = 0; turn < R; turn++) {
            const int group = ASCENDING ? turn : R - 1 - turn;
            const int steps = min(n - group * WARP, WARP);
            const T pivot = INVERSE && lane() < steps ? matrix.pivot(group * WARP + lane()) : T{};
            const int panels = ceiling(steps, Matrix::PANEL);
#pragma unroll 1
            for (int p = 0; p < panels; p++) {
                const int first = (ASCENDING ? p : panels - 1 - p) * Matrix::PANEL;
                const int width = min(steps - first, Matrix::PANEL);
                const T *panel = matrix.panel(group * WARP + first) + lane();
#pragma unroll(sizeof(x) <= 64 ? 4 : 1)
                for (int step = 0; step < width; step++) {
                    const int k = ASCENDING ? step : width - 1 - step;
                    eliminate<BELOW, INVERSE>(panel + k * Matrix::LD, group, first + k, pivot);
                }
            }
#pragma unroll
            for (int c = 0; INVERSE && c < C; c++)
                x[c][group] = lane() < steps ? x[c][group] * pivot : x[c][group];
        }
    }

    // Multiplies by H₀ H₁ ⋯ Hₙ₋₂, where column k of `v` holds vₖ in rows k + 1 to n − 1. Rows from
    // n on must be zero.
    INLINE void reflect(const T *v, int ld, const T *tau, int n)
    {
        for (int k = n - 2; k >= 0; k--) {
            T u[R];
#pragma unroll
            for (int r = 0; r < R; r++) {
                const int i = r * WARP + lane();
                u[r] = i > k && i < n ? v[k * ld + i] : T{};
            }
            T dots[C] = {};
#pragma unroll
            for (int c = 0; c < C; c++)
#pragma unroll
                for (int r = 0; r < R; r++)
                    dots[c] = multiply_add(conjugate(u[r]), x[c][r], dots[c]);
            const T weights = -tau[k] * lane_sums(dots);
#pragma unroll
            for (int c = 0; c < C; c++) {
                const T weight = shuffle(weights, c * (WARP / C));
#pragma unroll
                for (int r = 0; r < R; r++)
                    x[c][r] = multiply_add(u[r], weight, x[c][r]);
            }
        }
    }

  private:
    template <bool BELOW, bool INVERSE>
    INLINE void eliminate(const T *column, int group, int k, T pivot)
    {
        T f[R];
#pragma unroll
        for (int r = 0; r < R; r++)
            if (BELOW ? r >= group : r <= group)
                f[r] = column[r * WARP];
        const bool reached = BELOW ? lane() > k : lane() < k;
#pragma unroll
        for (int c = 0; c < C; c++) {
            T &own = x[c][group];
            const T t = shuffle(INVERSE ? -own * pivot : own, k);
            if (reached)
                own = multiply_add(f[group], t, own);
            if (!INVERSE && lane() == k)
                own = f[group] * t;
#pragma unroll
            for (int r = 0; r < R; r++)
                if (BELOW ? r > group : r < group)
                    x[c][r] = multiply_add(f[r], t, x[c][r]);
        }
    }
};
