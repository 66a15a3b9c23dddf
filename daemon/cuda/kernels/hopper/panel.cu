// Householder's QR of a panel of 32 columns, held in registers. A warp has up to 32 rows of it, and
// a lane one column of those. A step takes the products of its column with all 32, which give the
// norm, the update of the later columns, and the Gram matrix of the earlier ones. So it needs one
// exchange between the blocks.
#include "daemon/cuda/kernels/hopper/banding.cuh"
#include "daemon/cuda/kernels/hopper/reflector.cuh"
#include "daemon/cuda/kernels/hopper/sums.cuh"
#include "daemon/cuda/kernels/launch.cuh"
#include "daemon/cuda/kernels/problem.cuh"

namespace
{

constexpr int WARPS = BAND_WARPS, THREADS = BAND_THREADS, LETTERS_AT_ONCE = ROUND_LETTERS / WARPS;
// That fit on one multiprocessor.
template <class T> constexpr int BLOCKS_EACH = sizeof(T) < 16 ? 2 : 1;

// A warp has ROWS rows.
template <class T, int ROWS> class Panel
{
  public:
    static constexpr int HEIGHT = WARPS * ROWS;
    struct alignas(16) Shared {
        T columns[WARPS][ROWS], products[WARPS][WARP], sums[WARPS][WARP], diagonal_row[WARP];
        T gram[BAND][BAND]; // with each τ on the diagonal
        T entries[BAND][HEIGHT + 1];
    };

    INLINE Panel(const pencils &problem, const reduction &reduced, const Banding<T> &scratch,
                 int first_column)
        : p(problem), r(reduced), b(scratch), column(first_column), warp(threadIdx.x / WARP),
          top(blockIdx.x * HEIGHT + warp * ROWS), rows(p.n - column - BAND),
          shared(*shared_memory<Shared>())
    {
    }

    INLINE void factor()
    {
        load();
        for (int k = 0; k < BAND; k++)
            step(k);
        store();
    }

  private:
    const pencils &p;
    const reduction &r;
    const Banding<T> &b;
    const int column, warp, top, rows;
    Shared &shared;
    T a[ROWS];
    T scale = {}; // turns this lane's column into its reflector, once it has had its step

    INLINE T &at(void *square, int i, int j) const
    {
        return column_of<T>(p, square, 0, column + j)[column + BAND + i];
    }

    // Of this lane's column.
    INLINE T &entry(int i) const
    {
        return shared.entries[lane()][warp * ROWS + i];
    }

    INLINE void load()
    {
        const int i = lane() % ROWS;
#pragma unroll
        for (int first = 0; first < BAND; first += WARP / ROWS) {
            const int j = first + lane() / ROWS;
            shared.entries[j][warp * ROWS + i] = top + i < rows ? at(p.a, top + i, j) : T{};
        }
        __syncwarp();
#pragma unroll
        for (int k = 0; k < ROWS; k++)
            a[k] = entry(k);
    }

    // Shares the part of column k below the diagonal, and returns its product with this lane's.
    INLINE T multiply(int k, T *x)
    {
        __syncwarp();
        if (lane() == k)
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                x[i] = a[i];
        __syncwarp();
        return sum_of_products<T, ROWS>(
            [&](int i, T sum) { return multiply_add(conjugate(x[i]), a[i], sum); });
    }

    // The row leaves the registers as zeros, and so takes no part in later products.
    INLINE T take_row(int k)
    {
        T row = {};
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            if (top + i == k)
                row = a[i], a[i] = T{};
        return row;
    }

    static INLINE T across_warps(const T (&parts)[WARPS][WARP])
    {
        return sum_of<WARPS>(&parts[0][lane()], WARP);
    }

    // Each warp gathers some of the letters. All blocks add in the same order.
    INLINE void gather(const Mailbox<T> *boxes, uint32_t serial)
    {
        T sum = {};
        for (int first = warp; first <= int(gridDim.x); first += WARPS * LETTERS_AT_ONCE) {
            const Letter<T> *from[LETTERS_AT_ONCE];
            uint32_t serials[LETTERS_AT_ONCE];
            T got[LETTERS_AT_ONCE];
#pragma unroll
            for (int i = 0; i < LETTERS_AT_ONCE; i++) {
                const int box = first + i * WARPS;
                from[i] = box <= int(gridDim.x) ? &boxes[box][lane()] : nullptr;
                serials[i] = serial;
            }
            Letter<T>::await(from, serials, got);
            if (first == 0)
                shared.diagonal_row[lane()] = got[0], got[0] = T{};
#pragma unroll
            for (int i = 0; i < LETTERS_AT_ONCE; i++)
                sum = sum + got[i];
        }
        shared.sums[warp][lane()] = sum;
    }

    // Two sets of boxes take turns. Each has the row of the diagonal, and then every block's
    // products.
    INLINE void step(int k)
    {
        const uint32_t serial = column + k + 1;
        Mailbox<T> *boxes = b.mailboxes + k % 2 * (gridDim.x + 1);
        T *x = shared.columns[warp];
        const bool has_row = unsigned(k - top) < ROWS;
        if (has_row)
            boxes[0][lane()].post(serial, take_row(k));
        shared.products[warp][lane()] = multiply(k, x);
        __syncthreads();
        if (warp == WARPS - 1)
            boxes[blockIdx.x + 1][lane()].post(serial, across_warps(shared.products));
        gather(boxes, serial);
        __syncthreads();

        const T product = across_warps(shared.sums), row = shared.diagonal_row[lane()];
        const auto h = Reflector<T>::from(shared.diagonal_row[k], shuffle(real(product), k));
        const T with_v = multiply_add(conjugate(h.scale), product, row);
        const T weight = lane() > k ? conjugate(h.tau) * with_v : T{}, step = -h.scale * weight;
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            a[i] = multiply_add(x[i], step, a[i]);

        if (lane() == k)
            scale = h.scale;
        if (warp == WARPS - 2)
            shared.gram[k][lane()] = lane() == k ? h.tau : conjugate(with_v * scale);
        if (has_row)
            entry(k - top) = lane() < k ? row * scale : make<T>(lane() == k);
        if (has_row && lane() >= k && k < rows)
            at(p.a, k, lane()) = lane() == k ? make<T>(h.beta) : row - weight;
    }

    // Each thread now takes a row. Column k of U is τ (v − U Vᴴ v), over the columns before it.
    INLINE void store()
    {
        if (top >= BAND)
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                entry(i) = a[i] * scale;
        __syncthreads();
        if (top == 0 && r.v)
            static_cast<T *>(r.tau)[column + lane()] = shared.gram[lane()][lane()];
        const int i = blockIdx.x * HEIGHT + threadIdx.x, tier = (column + BAND + i) / BAND;
        if (threadIdx.x >= HEIGHT || i >= rows)
            return;
        T u[BAND];
#pragma unroll
        for (int k = 0; k < BAND; k++) {
            const T v = shared.entries[k][threadIdx.x];
            T rest = v;
#pragma unroll
            for (int j = 0; j < k; j++)
                rest = multiply_add(-u[j], shared.gram[k][j], rest);
            u[k] = rest * shared.gram[k][k];
            b.tiers[tier].u.at[lane()][k] = converted<Wide<T>>(u[k]);
            b.v[tier].at[k][lane()] = converted<Wide<T>>(v);
            if (r.v)
                at(r.v, i, k) = v;
        }
    }
};

template <class T, int ROWS>
__global__ __launch_bounds__(THREADS,
                             BLOCKS_EACH<T>) void factor(const __grid_constant__ pencils p,
                                                         const __grid_constant__ reduction r,
                                                         const __grid_constant__ Banding<T> b,
                                                         int column)
{
    Panel<T, ROWS>(p, r, b, column).factor();
}

// The panel is spread as thinly as one round of letters allows.
template <class T, int ROWS>
cudaError_t start(const pencils &p, const reduction &r, const Banding<T> &b, int column,
                  cudaStream_t stream)
{
    const int blocks = ceiling(p.n - column - BAND, WARPS * ROWS);
    if constexpr (ROWS < WARP)
        if (blocks >= ROUND_LETTERS)
            return start<T, 2 * ROWS>(p, r, b, column, stream);
    constexpr size_t BYTES = sizeof(typename Panel<T, ROWS>::Shared);
    return launch(factor<T, ROWS>, {dim3(blocks), THREADS, stream, BYTES, Launch::COOPERATIVE}, p,
                  r, b, column);
}

template <class T> __global__ void scale(const pencils p)
{
    const Scaling<T> scaled(scaling_of(*p.findings));
    T *column = column_of<T>(p, p.a, 0, blockIdx.x);
    for (int i = threadIdx.x; i < p.n; i += THREADS)
        column[i] = scaled(column[i]);
}

} // namespace

size_t panel_scratch_bytes(eigmux_type type, int n, int multiprocessors)
{
    return with_type(type, [=](auto zero) {
        return Banding<decltype(zero)>(n, multiprocessors, nullptr).bytes;
    });
}

cudaError_t panel_begin(const pencils *p, const reduction *r, int multiprocessors,
                        cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        using T = decltype(zero);
        const Banding<T> b(p->n, multiprocessors, r->scratch);
        TRY_CUDA(cudaMemsetAsync(r->scratch, 0, b.cleared_bytes, stream));
        return launch(scale<T>, {dim3(p->n), THREADS, stream}, *p);
    });
}

bool panel_fits(eigmux_type type, int n, int multiprocessors)
{
    return with_type(type, [=](auto zero) {
        return ceiling(n - BAND, THREADS) <= multiprocessors * BLOCKS_EACH<decltype(zero)>;
    });
}

cudaError_t panel_factor(const pencils *p, const reduction *r, int column, int multiprocessors,
                         cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        using T = decltype(zero);
        return start<T, 8>(*p, *r, Banding<T>(p->n, multiprocessors, r->scratch), column, stream);
    });
}
