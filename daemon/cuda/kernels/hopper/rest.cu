// Brings the rest of the matrix up to date after a panel, on the tensor cores. See banding.cuh.
//
// Only the next panel's columns are updated at once. The others wait for the pass that makes the
// next Y, so a panel costs one pass over one triangle. There a warp holds a few columns,
// transposed, and moves down them. Its products with U are terms of those columns' rows of Y. The
// block then swaps its entries through shared memory, for the terms of the other triangle. All
// terms are stored, and added in a fixed order.
#include "daemon/cuda/kernels/hopper/banding.cuh"
#include "daemon/cuda/kernels/hopper/conveyor.cuh"
#include "daemon/cuda/kernels/hopper/sums.cuh"
#include "daemon/cuda/kernels/launch.cuh"
#include "daemon/cuda/kernels/problem.cuh"

namespace
{

constexpr int STAGES = 2, TILES = BAND / TILE;

// A block's part of one strip.
template <class T> class Run
{
    using F = Fragment<T>;
    static constexpr int SQUARES = Strips<T>::SQUARES;

  public:
    struct Shared {
        Tier<T> stages[STAGES];
        Square<T> u[SQUARES], entries[2][SQUARES]; // two tiers take turns
    };

    INLINE Run(const pencils &problem, const Banding<T> &scratch, const Strips<T> &all, int number)
        : p(problem), b(scratch), strips(all), strip(number), tiers(b.tiers + strips.first_tier),
          square(threadIdx.x / WARP * F::ROWS / BAND), left(threadIdx.x / WARP * F::ROWS % BAND),
          own_tier(strip * SQUARES + square), shared(*shared_memory<Shared>())
    {
    }

    INLINE void pass(int first, int end)
    {
        for (int k = 0; first < end && k < SQUARES; k++)
            fetch_whole<BAND_THREADS>(shared.u[k], tiers[strip * SQUARES + k].u);
        Conveyor<Tier<T>, STAGES, BAND_THREADS> conveyor(shared.stages, tiers + first, end - first);
        load_factors();
#pragma unroll 1
        for (int tier = first; tier < end; tier++) {
            Pair<T> old[TILES][F::LINES] = {};
            each_pair(tier, [&](Pair<T> &pair, int tile, int line) { old[tile][line] = pair; });
            const Tier<T> &factors = conveyor.next();
            if (tier > first)
                multiply_rows(tier - 1);
            update(tier, factors, old);
            multiply_columns(tier, factors.u);
        }
        __syncthreads();
        if (first < end)
            multiply_rows(end - 1);
        store_columns();
        __syncthreads();
    }

  private:
    const pencils &p;
    const Banding<T> &b;
    const Strips<T> &strips;
    const int strip;
    const Tier<T> *const tiers;
    const int square, left, own_tier; // where the warp's columns are
    Shared &shared;
    F minus_v[TILES], minus_w[TILES]; // conjugates, in the rows that have its columns' numbers
    F x[TILES], y[TILES] = {};

    INLINE void load_factors()
    {
        const Tier<T> &own = tiers[own_tier];
#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            const auto from = [&](const Square<T> &s) {
                return F::of(
                    [&](int j, int k) { return -conjugate(s.at[tile * TILE + k][left + j]); });
            };
            minus_v[tile] = from(own.v), minus_w[tile] = from(own.w);
        }
    }

    template <class Visit> INLINE void each_pair(int tier, Visit visit) const
    {
#pragma unroll
        for (int line = 0; line < F::LINES; line++) {
            const int j = (strips.first_tier + own_tier) * BAND + left + line * TILE + own_line();
            T *from = column_of<T>(p, p.a, 0, j) + (strips.first_tier + tier) * BAND + own_pair();
            if (j < p.n)
#pragma unroll
                for (int tile = 0; tile < TILES; tile++)
                    visit(*reinterpret_cast<Pair<T> *>(from + tile * TILE), tile, line);
        }
    }

    // The old entries come last, so that they are rounded once.
    INLINE void update(int tier, const Tier<T> &factors, const Pair<T> (&old)[TILES][F::LINES])
    {
#pragma unroll
        for (int tile = 0; tile < TILES; tile++)
            x[tile] = {};
#pragma unroll
        for (int turn = 0; turn < 2 * TILES; turn++) {
            const int inner = turn % TILES;
            const Square<T> &right = turn < TILES ? factors.v : factors.w;
#pragma unroll
            for (int tile = 0; tile < TILES; tile++)
                x[tile].add_product(turn < TILES ? minus_w[inner] : minus_v[inner],
                                    Factor<T>::of([&](int k, int i) {
                                        return right.at[inner * TILE + k][tile * TILE + i];
                                    }));
        }
        each_pair(tier, [&](Pair<T> &pair, int tile, int line) {
            F &own = x[tile];
            own.set(line, 0, own.get(line, 0) + converted<Wide<T>>(old[tile][line].first));
            own.set(line, 1, own.get(line, 1) + converted<Wide<T>>(old[tile][line].second));
            pair = own.get_pair(line);
        });
    }

    // Each triangle gets half of the diagonal.
    INLINE void multiply_columns(int tier, const Square<T> &u)
    {
        Square<T> &entries = shared.entries[tier % 2][square];
#pragma unroll
        for (int tile = 0; tile < TILES; tile++) {
            const int below = (tier - own_tier) * BAND + tile * TILE - left;
            if (tier <= own_tier)
                x[tile].each([&](Wide<T> &entry, int j, int i) {
                    if (below + i <= j)
                        entry = make<Wide<T>>(below + i == j ? real(entry) / 2 : 0);
                });
            x[tile].each([&](Wide<T> &entry, int j, int i) {
                entries.at[left + j][tile * TILE + i] = entry;
                entry = conjugate(entry);
            });
#pragma unroll
            for (int part = 0; part < TILES; part++)
                y[part].add_product(x[tile], Factor<T>::of([&](int i, int c) {
                                        return u.at[tile * TILE + i][part * TILE + c];
                                    }));
        }
    }

    INLINE void multiply_rows(int tier) const
    {
        BlockSum<T> sum;
#pragma unroll
        for (int k = 0; k < SQUARES; k++)
            sum.add([&](int i, int j) { return shared.entries[tier % 2][k].at[j][i]; },
                    [&](int j, int c) { return shared.u[k].at[j][c]; });
        Term<T> &term = b.row_terms[strips.piece(strip, tier)];
        sum.each([&](Wide<T> entry, int i, int c) { term.at[c][i] = converted<T>(entry); });
    }

    INLINE void store_columns()
    {
        Term<T> &term = b.column_terms[strips.column_term(blockIdx.x, strip, square)];
#pragma unroll
        for (int part = 0; part < TILES; part++)
            y[part].each([&](Wide<T> entry, int j, int c) {
                term.at[part * TILE + c][left + j] = converted<T>(entry);
            });
    }
};

template <class T>
__global__ __launch_bounds__(BAND_THREADS,
                             1) void update_and_multiply(const __grid_constant__ pencils p,
                                                         const __grid_constant__ Banding<T> b,
                                                         const __grid_constant__ Strips<T> strips)
{
    const int first = blockIdx.x * strips.run, end = first + strips.run;
    int strip = 0;
    while (strips.start(strip + 1) <= first)
        strip++;
#pragma unroll 1
    for (; strip < strips.count && strips.start(strip) < end; strip++) {
        const int at_top = strips.piece(strip, 0);
        Run<T>(p, b, strips, strip)
            .pass(max(first, strips.start(strip)) - at_top, min(end - at_top, strips.tiers));
    }
}

// A block makes a tier of Y, and its term of Uᴴ Y.
template <class T>
__global__ void gather_y(const pencils, const Banding<T> b, const Strips<T> strips)
{
    constexpr int EACH = BAND / BAND_WARPS;
    const int tier = blockIdx.x, strip = tier / strips.SQUARES, first = threadIdx.x / WARP * EACH;
    Wide<T> sums[EACH] = {};
    const auto add = [&](const Term<T> &term) {
#pragma unroll
        for (int c = 0; c < EACH; c++)
            sums[c] = sums[c] + converted<Wide<T>>(term.at[first + c][lane()]);
    };
#pragma unroll 8
    for (int before = 0; before <= strip; before++)
        add(b.row_terms[strips.piece(before, tier)]);
    const int last_block = (strips.start(strip + 1) - 1) / strips.run;
#pragma unroll 8
    for (int block = strips.start(strip) / strips.run; block <= last_block; block++)
        add(b.column_terms[strips.column_term(block, strip, tier % strips.SQUARES)]);

    Square<T> &y = *shared_memory<Square<T>>();
#pragma unroll
    for (int c = 0; c < EACH; c++)
        y.at[first + c][lane()] = b.y[tier].at[first + c][lane()] = sums[c];
    __syncthreads();
    const Square<T> &u = b.tiers[strips.first_tier + tier].u;
    BlockSum<T> inner;
    inner.add([&](int k, int i) { return conjugate(u.at[i][k]); },
              [&](int i, int c) { return y.at[c][i]; });
    inner.each([&](Wide<T> entry, int k, int c) { b.inner_terms[tier].at[c][k] = entry; });
}

// A block makes a column of Uᴴ Y.
template <class T>
__global__ void gather_inner(const pencils, const Banding<T> b, const Strips<T> strips)
{
    const int warp = threadIdx.x / WARP;
    Wide<T> sum = {}, *parts = shared_memory<Wide<T>>();
#pragma unroll 16
    for (int tier = warp; tier < strips.tiers; tier += BAND_WARPS)
        sum = sum + b.inner_terms[tier].at[blockIdx.x][lane()];
    parts[threadIdx.x] = sum;
    __syncthreads();
    if (warp == 0)
        b.inner->at[blockIdx.x][lane()] = sum_of<BAND_WARPS>(parts + lane(), WARP);
}

// A block makes a tier of W, and the first tier too, and updates its rows of the next panel.
template <class T>
__global__ void update_next_panel(const pencils p, const Banding<T> b, const Strips<T> strips)
{
    const int tier = blockIdx.x;
    const Square<T> *v = b.v + strips.first_tier;
    Square<T> &w = shared_memory<Square<T>>()[0], &first_w = shared_memory<Square<T>>()[1];
    const auto make_w = [&](int of, Square<T> &to) {
        BlockSum<T> sum;
        sum.add([&](int i, int k) { return v[of].at[k][i]; },
                [&](int k, int c) { return b.inner->at[c][k]; });
        sum.each(
            [&](Wide<T> entry, int i, int c) { to.at[c][i] = b.y[of].at[c][i] - entry * 0.5; });
    };
    make_w(tier, w);
    make_w(0, first_w);
    __syncthreads();

    BlockSum<T> sum;
    sum.add([&](int i, int k) { return v[tier].at[k][i]; },
            [&](int k, int j) { return conjugate(first_w.at[k][j]); });
    sum.add([&](int i, int k) { return w.at[k][i]; },
            [&](int k, int j) { return conjugate(v[0].at[k][j]); });
    const int top = strips.first_tier * BAND;
    Tier<T> &next = b.tiers[strips.first_tier + tier];
    sum.each([&](Wide<T> entry, int i, int j) {
        next.v.at[j][i] = v[tier].at[j][i], next.w.at[j][i] = w.at[j][i];
        T &a = column_of<T>(p, p.a, 0, min(top + j, p.n - 1))[top + tier * BAND + i];
        if (top + j < p.n)
            a = converted<T>(converted<Wide<T>>(a) - entry);
    });
}

} // namespace

cudaError_t rest_update(const pencils *p, const reduction *r, int column, int multiprocessors,
                        cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        using T = decltype(zero);
        const Banding<T> b(p->n, multiprocessors, r->scratch);
        const Strips<T> strips(p->n, column + BAND, multiprocessors);
        // All four take the same arguments, whether they need them or not.
        const auto start = [&](auto kernel, int blocks, size_t bytes) {
            return launch(kernel, {dim3(blocks), BAND_THREADS, stream, bytes}, *p, b, strips);
        };
        TRY_CUDA(start(update_and_multiply<T>, strips.blocks, sizeof(typename Run<T>::Shared)));
        TRY_CUDA(start(gather_y<T>, strips.tiers, sizeof(Square<T>)));
        TRY_CUDA(start(gather_inner<T>, BAND, BAND_THREADS * sizeof(Wide<T>)));
        return start(update_next_panel<T>, strips.tiers, 2 * sizeof(Square<T>));
    });
}
