// Divide and conquer in one block's shared memory, from pairs of rows up, with all of a level's
// merges side by side. Eight lanes take each eigenpair, and so a warp takes four columns of the
// vectors.
#pragma once

#include "daemon/cuda/kernels/hopper/merge.cuh"

constexpr int LEAF_LANES = 8, LEAF_COLUMNS = WARP / LEAF_LANES;

__host__ __device__ constexpr int leaf_threads(int order)
{
    return ceiling(order, LEAF_COLUMNS) * WARP;
}

// For orders up to 32 R.
template <int R> class Leaf
{
  public:
    static constexpr int LD = R * WARP + 1;

    // The block has leaf_threads(room) threads.
    __host__ __device__ static constexpr size_t bytes(int room)
    {
        return room * (MergeState::ROW_BYTES + 2 * LD * sizeof(double));
    }
    INLINE Leaf(void *memory, int room)
        : vectors(static_cast<double *>(memory)), update(vectors + room * LD),
          state(update + room * LD, room)
    {
    }

    double *const vectors, *const update;
    const MergeState state;

    // `before` and `after` couple the matrix to its neighbours, from which it is torn. Returns
    // whether this thread saw every root converge. The results are ready on return.
    INLINE bool solve(const double *d, const double *e, int n, double before, double after,
                      bool with_vectors) const
    {
        if (const int i = threadIdx.x; i < n) {
            const int top = i & -2, bottom = min(top + 1, n - 1);
            const double above = top > 0 ? e[top - 1] : before,
                         below = bottom < n - 1 ? e[bottom] : after;
            if (top == bottom)
                set_pair(i, d[i] - fabs(above) - fabs(below), 1, 1);
            else
                solve_two(i, d[top] - fabs(above), e[top], d[bottom] - fabs(below));
        }
        __syncthreads();
        bool converged = true;
        for (int width = 4; width / 2 < n; width *= 2) {
            prepare(e, n, width);
            converged &= conquer(e, n, width, with_vectors);
            if (with_vectors)
                multiply(n, width);
        }
        __syncthreads();
        return converged;
    }

  private:
    INLINE void set_pair(int i, double eigenvalue, double first, double last) const
    {
        state[MergeState::EIGENVALUE][i] = eigenvalue;
        state[MergeState::FIRST_ROW][i] = vectors[i % 2 * LD + (i & -2)] = first;
        state[MergeState::LAST_ROW][i] = vectors[i % 2 * LD + (i | 1)] = last;
    }

    // Jacobi's rotation of [a b; b c]. An even row takes the lower eigenvalue.
    INLINE void solve_two(int i, double a, double b, double c) const
    {
        const double gap = (c - a) / 2, square = fma(gap, gap, b * b);
        const double radius = square_root(square, inverse_root(square));
        const double tangent =
            fabs(b) > Merge::NEGLIGIBLE ? b * reciprocal(gap + copysign(radius, gap)) : 0;
        const double cosine = inverse_root(fma(tangent, tangent, 1.0)), sine = tangent * cosine;
        if (signbit(gap) == (i % 2 == 1))
            set_pair(i, fma(-tangent, b, a), cosine, -sine);
        else
            set_pair(i, fma(tangent, b, c), sine, cosine);
    }

    // A row past the end gets the last merge.
    INLINE Merge merge_of(int row, const double *e, int n, int width, int &begin) const
    {
        begin = min(row, n - 1) & -width;
        return Merge(state.from(begin), e, n, begin, width);
    }

    INLINE void prepare(const double *e, int n, int width) const
    {
        const int i = threadIdx.x;
        int begin;
        const Merge merge = merge_of(i, e, n, width, begin);
        const double tolerance = i < n ? merge.tolerance(merge.s) : 0;
        if (i < n)
            merge.sort(merge.s, i - begin, tolerance);
        __syncthreads();
        if (i < n)
            merge.deflate(i - begin, tolerance);
        __syncthreads();
    }

    INLINE bool conquer(const double *e, int n, int width, bool with_vectors) const
    {
        const int row = threadIdx.x / LEAF_LANES;
        int begin;
        const Merge merge = merge_of(row, e, n, width, begin);
        const bool converged = merge.find_root<LEAF_LANES>(row - begin);
        __syncthreads();
        merge.recompute_z<LEAF_LANES>(row - begin);
        __syncthreads();
        merge.form_vector<LEAF_LANES>(row - begin, update + begin, LD,
                                      {0, with_vectors ? width : 0});
        __syncthreads();
        return converged;
    }

    // Both matrices keep only their blocks on the diagonal, pushed to the left.
    INLINE void multiply(int n, int width) const
    {
        const int left = threadIdx.x / WARP * LEAF_COLUMNS, columns = min(width, n);
        double sums[R][LEAF_COLUMNS] = {};
#pragma unroll
        for (int r = 0; r < R; r++) {
            const int i = r * WARP + lane(), top = i & -(width / 2);
            const int terms = i < n && left < columns ? min(width / 2, n - top) : 0;
#pragma unroll 4
            for (int k = 0; k < terms; k++)
#pragma unroll
                for (int c = 0; c < LEAF_COLUMNS; c++)
                    sums[r][c] = fma(vectors[k * LD + i],
                                     update[min(left + c, columns - 1) * LD + top + k], sums[r][c]);
        }
        __syncthreads();
#pragma unroll
        for (int r = 0; r < R; r++)
#pragma unroll
            for (int c = 0; c < LEAF_COLUMNS; c++)
                if (left + c < columns)
                    vectors[(left + c) * LD + r * WARP + lane()] = sums[r][c];
    }
};
