// Householder's QR of a panel of 32 columns, held in registers. A warp has 32 rows of it, and a
// lane one column of those. A step takes the products of its column with all 32, which give the
// norm, the update of the later columns, and the Gram matrix of the earlier ones. So it needs one
// exchange between the blocks.
#include "daemon/cuda/kernels/hopper/letter.cuh"
#include "daemon/cuda/kernels/hopper/reflector.cuh"
#include "daemon/cuda/kernels/hopper/sums.cuh"
#include "daemon/cuda/kernels/hopper/twostage.h"
#include "daemon/cuda/kernels/launch.cuh"
#include "daemon/cuda/kernels/problem.cuh"

namespace
{

static_assert(BAND == WARP);
constexpr int WARPS = 8, THREADS = WARPS * WARP, LETTERS_AT_ONCE = 4;
// That fit on one multiprocessor.
template <class T> constexpr int BLOCKS_EACH = sizeof(T) < 16 ? 2 : 1;

// Two sets take turns. Each has the row of the diagonal, and then every block's products.
template <class T> using Mailbox = Letter<T>[WARP];

template <class T> class Panel
{
  public:
    struct alignas(16) Shared {
        T columns[WARPS][WARP], products[WARPS][WARP], sums[WARPS][WARP], diagonal_row[WARP];
        T gram[BAND][BAND]; // with each τ on the diagonal
        T tiles[WARPS][WARP][WARP + 1];
    };

    INLINE Panel(const pencils &problem, const reduction &reduced, const panel &outputs)
        : p(problem), r(reduced), out(outputs), warp(threadIdx.x / WARP),
          top(blockIdx.x * THREADS + warp * WARP), rows(p.n - out.column - BAND),
          shared(*shared_memory<Shared>())
    {
    }

    INLINE void factor()
    {
        load();
        for (int k = 0; k < BAND; k++)
            step(k);
        __syncthreads();
        store();
    }

  private:
    const pencils &p;
    const reduction &r;
    const panel &out;
    const int warp, top, rows;
    Shared &shared;
    T a[WARP];
    T scale = {}; // turns this lane's column into its reflector, once it has had its step

    INLINE T &at(void *square, int i, int j) const
    {
        return column_of<T>(p, square, 0, out.column + j)[out.column + BAND + i];
    }

    INLINE void load()
    {
#pragma unroll
        for (int j = 0; j < BAND; j++)
            shared.tiles[warp][j][lane()] = top + lane() < rows ? at(p.a, top + lane(), j) : T{};
        __syncwarp();
#pragma unroll
        for (int i = 0; i < WARP; i++)
            a[i] = shared.tiles[warp][lane()][i];
    }

    // Shares the part of column k below the diagonal, and returns its product with this lane's.
    INLINE T multiply(int k, T *x)
    {
        __syncwarp();
        if (lane() == k)
#pragma unroll
            for (int i = 0; i < WARP; i++)
                x[i] = a[i];
        __syncwarp();
        return sum_of_products<T>(
            [&](int i, T sum) { return multiply_add(conjugate(x[i]), a[i], sum); });
    }

    // The row leaves the registers as zeros, and so takes no part in later products.
    INLINE T take_row(int k)
    {
        T row = {};
#pragma unroll
        for (int i = 0; i < WARP; i++)
            if (i == k)
                row = a[i], a[i] = T{};
        return row;
    }

    static INLINE T across_warps(const T (&parts)[WARPS][WARP])
    {
        T sums[2] = {};
#pragma unroll
        for (int w = 0; w < WARPS; w++)
            sums[w % 2] = sums[w % 2] + parts[w][lane()];
        return sums[0] + sums[1];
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

    INLINE void step(int k)
    {
        const uint32_t serial = out.column + k + 1;
        Mailbox<T> *boxes = static_cast<Mailbox<T> *>(out.mailboxes) + k % 2 * (gridDim.x + 1);
        T *x = shared.columns[warp];
        if (top == 0)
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
        for (int i = 0; i < WARP; i++)
            a[i] = multiply_add(x[i], step, a[i]);

        if (lane() == k)
            scale = h.scale;
        if (warp == 1)
            shared.gram[k][lane()] = lane() == k ? h.tau : conjugate(with_v * scale);
        if (top == 0) // `tiles` keeps the rows that have left the registers
            shared.tiles[0][lane()][k] = lane() < k ? row * scale : make<T>(lane() == k);
        if (top == 0 && lane() >= k && k < rows)
            at(p.a, k, lane()) = lane() == k ? make<T>(h.beta) : row - weight;
    }

    // Each lane now takes a row. Column k of U is τ (v − U Vᴴ v), over the columns before it.
    INLINE void store()
    {
        if (top > 0)
#pragma unroll
            for (int i = 0; i < WARP; i++)
                shared.tiles[warp][lane()][i] = a[i] * scale;
        __syncwarp();
        if (top == 0 && r.v)
            static_cast<T *>(r.tau)[out.column + lane()] = shared.gram[lane()][lane()];
        const int i = top + lane();
        if (i >= rows)
            return;
        T u[BAND];
#pragma unroll
        for (int k = 0; k < BAND; k++) {
            const T v = shared.tiles[warp][k][lane()];
            T rest = v;
#pragma unroll
            for (int j = 0; j < k; j++)
                rest = multiply_add(-u[j], shared.gram[k][j], rest);
            u[k] = rest * shared.gram[k][k];
            const size_t entry = size_t(k) * p.ld + i;
            static_cast<T *>(out.u)[entry] = u[k];
            static_cast<T *>(out.v)[entry] = static_cast<T *>(out.v_again)[entry] = v;
            static_cast<T *>(out.half_v)[entry] = v * Real<T>(0.5);
            if (r.v)
                at(r.v, i, k) = v;
        }
    }
};

template <class T>
__global__ __launch_bounds__(THREADS,
                             BLOCKS_EACH<T>) void factor(const __grid_constant__ pencils p,
                                                         const __grid_constant__ reduction r,
                                                         const __grid_constant__ panel out)
{
    Panel<T>(p, r, out).factor();
}

template <class T> __global__ void scale(const pencils p)
{
    const Scaling<T> scaled(scaling_of(*p.findings));
    T *column = column_of<T>(p, p.a, 0, blockIdx.x);
    for (int i = threadIdx.x; i < p.n; i += THREADS)
        column[i] = scaled(column[i]);
}

} // namespace

cudaError_t panel_scale(const pencils *p, cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        return launch(scale<decltype(zero)>, {dim3(p->n), THREADS, stream}, *p);
    });
}

bool panel_fits(eigmux_type type, int n, int multiprocessors)
{
    return with_type(type, [=](auto zero) {
        return ceiling(n - BAND, THREADS) <= multiprocessors * BLOCKS_EACH<decltype(zero)>;
    });
}

size_t panel_mailbox_bytes(eigmux_type type, int n)
{
    return with_type(type, [=](auto zero) {
        return 2 * (ceiling(n, THREADS) + 1) * sizeof(Mailbox<decltype(zero)>);
    });
}

cudaError_t panel_factor(const pencils *p, const reduction *r, const panel *out,
                         cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        using T = decltype(zero);
        const dim3 grid(ceiling(p->n - out->column - BAND, THREADS));
        return launch(
            factor<T>,
            {grid, THREADS, stream, sizeof(typename Panel<T>::Shared), Launch::COOPERATIVE}, *p, *r,
            *out);
    });
}
