// From a band to tridiagonal form by chasing bulges (Lang, SIAM J. Sci. Comput. 14, 1993), as a
// pipeline in which the matrix stays put and all sweeps are under way at once.
//
// In sweep s, station q has the 32 rows from s + 1 + 32 q. One of its two warps holds their tile on
// the diagonal, and the other the tile to the left of that, with the bulge. The left warp takes the
// reflector of the station before, and makes its own station's from the column that results.
//
// Each sweep moves the tiles down the diagonal by one. A tile is indexed by row and column modulo
// 32, so the new last row and column just replace the old first ones. They come by letter from the
// neighbours, as the reflectors do.
#include "daemon/cuda/kernels/hopper/chase.cuh"
#include "daemon/cuda/kernels/hopper/letter.cuh"
#include "daemon/cuda/kernels/hopper/reflector.cuh"
#include "daemon/cuda/kernels/hopper/sums.cuh"
#include "daemon/cuda/kernels/launch.cuh"

#include <algorithm>

namespace
{

// A sweep takes two letters' time, and longer where warps crowd a multiprocessor. But a quarter of
// the GPU is left to other jobs where possible.
constexpr int MAX_STATIONS = 16, SHARE_PERCENT = 75;

// What a station posts in a sweep. Two take turns: whoever posts for sweep s + 2 has waited for
// something that the readers of sweep s made after reading.
template <class T> struct Outbox {
    Letter<T> reflector[WARP], first_row[WARP], beta; // from the left tile
    alignas(128) Letter<T> first_column[WARP];        // from the one on the diagonal
};

template <class T> struct alignas(16) Vectors {
    T v[WARP], y[WARP], u[WARP];
};

template <class T> struct Tile {
    T entries[WARP][WARP + 1];

    INLINE T &operator()(int i, int j)
    {
        return entries[j][i];
    }
};

template <class T> class Warp
{
  public:
    INLINE Warp(const pencils &problem, const reduction &outputs, int station, Tile<T> &own,
                Vectors<T> &spare)
        : p(problem), r(outputs), q(station), tile(own), vectors(spare)
    {
    }

    template <bool ON_DIAGONAL> INLINE void run()
    {
        if (!is_at_work(q, 0))
            return;
        load(ON_DIAGONAL ? 0 : BAND);
        for (s = 0; is_at_work(q, s); s++) {
            first = (s + 1) % WARP, last = s % WARP;
            __syncwarp();
            ON_DIAGONAL ? sweep_diagonal() : sweep_left();
        }
    }

  private:
    const pencils &p;
    const reduction &r;
    const int q;
    Tile<T> &tile;
    Vectors<T> &vectors;
    int s, first, last; // the sweep, and the lanes of the tile's first and last rows

    INLINE bool is_at_work(int station, int sweep) const
    {
        return sweep >= 0 && sweep + 1 + station * BAND < p.n;
    }
    INLINE Outbox<T> &outbox(int station, int sweep) const
    {
        return reinterpret_cast<Outbox<T> *>(r.scratch)[2 * station + (sweep & 1)];
    }
    INLINE void post(Letter<T> &letter, T value) const
    {
        letter.post(s + 1, value);
    }

    INLINE void load(int leftwards)
    {
        const int i = 1 + q * BAND + (lane() + WARP - 1) % WARP;
        for (int k = 0; k < WARP; k++) {
            const int j = 1 + q * BAND - leftwards + k, row = max(i, j), column = min(i, j);
            const bool is_in_band = column >= 0 && row < p.n && row - column <= BAND;
            const T x = is_in_band ? column_of<T>(p, p.a, 0, column)[row] : T{};
            tile(lane(), (k + 1) % WARP) = i == j ? make<T>(real(x)) : i < j ? conjugate(x) : x;
        }
        if (q == 0 && leftwards == 0 && lane() == 0)
            r.d[0] = real(*static_cast<T *>(p.a));
    }

    // Waits for this sweep's reflector from a station, if there is one, and for this lane's entry
    // of the new edge. Shares v, and returns τ.
    INLINE T receive(int station, const Letter<T> *edge_letter, T &edge)
    {
        T got[2];
        Letter<T>::await(
            {station >= 0 ? &outbox(station, s).reflector[lane()] : nullptr, edge_letter},
            {uint32_t(s + 1), uint32_t(s)}, got);
        edge = got[1];
        vectors.v[lane()] = lane() == first ? make<T>(1) : got[0];
        return shuffle(got[0], first);
    }

    // This lane's row times v.
    INLINE T multiply() const
    {
        return sum_of_products<T>(
            [&](int j, T sum) { return multiply_add(tile(lane(), j), vectors.v[j], sum); });
    }

    // Sets entry(k) to changed(k, entry(k)) for each k. Reading several before writing lets their
    // reads overlap.
    template <class Entry, class Changed> static INLINE void rewrite(Entry entry, Changed changed)
    {
        constexpr int TOGETHER = 64 / sizeof(T);
#pragma unroll
        for (int from = 0; from < WARP; from += TOGETHER) {
            T values[TOGETHER];
#pragma unroll
            for (int k = 0; k < TOGETHER; k++)
                values[k] = changed(from + k, entry(from + k));
#pragma unroll
            for (int k = 0; k < TOGETHER; k++)
                entry(from + k) = values[k];
        }
    }

    // D becomes Hᴴ D H = D − y vᴴ − v yᴴ.
    INLINE void sweep_diagonal()
    {
        const Outbox<T> &next = outbox(q + 1, s - 1);
        const Letter<T> *letter =
            lane() == last ? &next.first_column[last] : &next.first_row[lane()];
        T edge;
        const T tau = receive(q, is_at_work(q + 1, s - 1) ? letter : nullptr, edge);
        if (s > 0)
            tile(lane(), last) = conjugate(edge), tile(last, lane()) = edge;
        __syncwarp();
        const T v = vectors.v[lane()], product = multiply();
        const T y =
            tau * product - v * (dot_add(tau, tau, 0) / 2 * lane_sum(dot_add(v, product, 0)));
        const T x = multiply_add(-v, conjugate(shuffle(y, first)), tile(lane(), first) - y);
        post(outbox(q, s).first_column[lane()], lane() == first ? make<T>(real(x)) : x);

        if (q == 0 && lane() == first)
            r.d[s + 1] = real(x);
        vectors.y[lane()] = y;
        __syncwarp();
        rewrite([&](int j) -> T & { return tile(lane(), j); },
                [&](int j, T old) {
                    return multiply_add(-y, conjugate(vectors.v[j]),
                                        multiply_add(-v, conjugate(vectors.y[j]), old));
                });
    }

    // B becomes B H = B − y vᴴ, and then the new reflector, u, clears its first column. Of station
    // 0's tile only the last column is left, and it is that one which the sweep is to clear.
    INLINE void sweep_left()
    {
        const Letter<T> *letter = lane() != last ? &outbox(q, s - 1).first_column[lane()]
                                  : is_at_work(q + 1, s - 1) ? &outbox(q + 1, s - 1).beta
                                                             : nullptr;
        T edge;
        const T tau = receive(q - 1, s > 0 ? letter : nullptr, edge);
        if (s > 0 && lane() != last)
            tile(last, lane()) = T{};
        if (s > 0)
            tile(lane(), last) = edge;
        __syncwarp();
        const T y = tau * multiply(), x = q > 0 ? tile(lane(), first) - y : tile(lane(), last);
        const auto h =
            Reflector<T>::from(shuffle(x, first), lane_sum(lane() == first ? 0 : dot_add(x, x, 0)));
        const T u = lane() == first ? make<T>(1) : x * h.scale,
                packed = lane() == first ? h.tau : u;
        post(outbox(q, s).reflector[lane()], packed);
        if (lane() == 0)
            post(outbox(q, s).beta, make<T>(h.beta));

        if (const int k = q * BAND + (lane() + WARP - first) % WARP; r.v && s + 1 + k < p.n)
            reflectors_of<T>(p, r, s)[k] = packed;
        if (q == 0 && lane() == 0)
            r.e[s] = h.beta;
        if (q > 0)
            update_left(y, u, h.tau);
    }

    // Each lane now takes a column.
    INLINE void update_left(T y, T u, T tau)
    {
        vectors.y[lane()] = y, vectors.u[lane()] = u;
        __syncwarp();
        const T v = conjugate(vectors.v[lane()]);
        const auto times_h = [&](int i, T old) { return multiply_add(-vectors.y[i], v, old); };
        const T weight = -conjugate(tau) * sum_of_products<T>([&](int i, T sum) {
            return multiply_add(conjugate(vectors.u[i]), times_h(i, tile(i, lane())), sum);
        });
        post(outbox(q, s).first_row[lane()], times_h(first, tile(first, lane())) + weight);
        rewrite([&](int i) -> T & { return tile(i, lane()); },
                [&](int i, T old) { return multiply_add(vectors.u[i], weight, times_h(i, old)); });
    }
};

// The scratch has the outboxes, and after them the tiles if shared memory is too small.
template <class T> __host__ __device__ size_t outbox_bytes(int n)
{
    return 2 * (ceiling(n, BAND) + 1) * sizeof(Outbox<T>);
}

// Where shared memory bounds the warps, each gets more registers.
template <class T, bool SHARES_TILES>
constexpr int MOST_WARPS = std::min<int>(2 * MAX_STATIONS,
                                         HOPPER_SHARED_BYTES /
                                             (sizeof(Vectors<T>) + SHARES_TILES * sizeof(Tile<T>)));

template <class T, bool SHARES_TILES>
__global__ __launch_bounds__((MOST_WARPS<T, SHARES_TILES> * WARP),
                             1) void chase(const __grid_constant__ pencils p,
                                           const __grid_constant__ reduction r)
{
    const int warp = threadIdx.x / WARP, warps = blockDim.x / WARP,
              number = blockIdx.x * warps + warp;
    Vectors<T> *vectors = shared_memory<Vectors<T>>();
    Tile<T> &tile = SHARES_TILES
                        ? reinterpret_cast<Tile<T> *>(vectors + warps)[warp]
                        : reinterpret_cast<Tile<T> *>(r.scratch + outbox_bytes<T>(p.n))[number];
    Warp<T> own(p, r, number / 2, tile, vectors[warp]);
    warp % 2 ? own.template run<true>() : own.template run<false>();
}

} // namespace

bool chase_fits(int n, int multiprocessors)
{
    return ceiling(n, BAND) <= MAX_STATIONS * multiprocessors;
}

size_t chase_scratch_bytes(eigmux_type type, int n)
{
    return with_type(type, [=](auto zero) {
        using T = decltype(zero);
        return outbox_bytes<T>(n) + 2 * ceiling(n, BAND) * sizeof(Tile<T>);
    });
}

cudaError_t chase_run(const pencils *p, const reduction *r, int multiprocessors,
                      cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        using T = decltype(zero);
        const int stations = ceiling(p->n - 1, BAND);
        const int warps =
            2 * std::min(ceiling(stations, multiprocessors * SHARE_PERCENT / 100), MAX_STATIONS);
        const size_t least = warps * sizeof(Vectors<T>), all = least + warps * sizeof(Tile<T>);
        const bool shares = warps <= MOST_WARPS<T, true>;
        TRY_CUDA(cudaMemsetAsync(r->scratch, 0, outbox_bytes<T>(p->n), stream));
        return launch(shares ? chase<T, true> : chase<T, false>,
                      {dim3(ceiling(2 * stations, warps)), warps * WARP, stream,
                       shares ? all : least, Launch::COOPERATIVE},
                      *p, *r);
    });
}
