// Triangular solves and products of up to 256 rows, by plain substitution. Each warp holds a few
// columns of X, and the block streams the triangle through shared memory, a panel at a time.
#include "daemon/cuda/kernels/hopper/columns.cuh"
#include "daemon/cuda/kernels/hopper/hardware.cuh"
#include "daemon/cuda/kernels/hopper/hopper.h"
#include "daemon/cuda/kernels/launch.cuh"

namespace
{

constexpr int STAGES = 3, PANEL_BYTES = 32 << 10, MAX_WARPS = 8;

template <class T> INLINE T *member_of(const view &array, int member)
{
    return reinterpret_cast<T *>(array.data) + member * array.stride;
}

template <class T, int R, bool BELOW, bool ASCENDING> struct Stream {
    static constexpr int ROWS = R * WARP, FETCHED = 16 / sizeof(T);
    static constexpr int FITTING = PANEL_BYTES / (ROWS * sizeof(T));
    static constexpr int PANEL = FITTING < WARP ? FITTING : WARP, LD = ROWS;
    struct Shared {
        T panels[STAGES][PANEL][ROWS];
        T pivots[ROWS];
    };

    Shared &shared;
    const T *f;
    int ld, n, turn;

    INLINE Stream(const sweep &s, int member)
        : shared(*shared_memory<Shared>()), f(member_of<T>(s.f, member)), ld(int(s.f.ld)),
          n(s.rows), turn(0)
    {
        for (int ahead = 0; ahead < STAGES - 1; ahead++)
            request(ahead);
        for (int i = threadIdx.x; s.inverse && i < n; i += blockDim.x)
            shared.pivots[i] = s.pivots.data ? member_of<T>(s.pivots, member)[i]
                                             : make<T>(1 / real(f[i * ld + i]));
        __syncthreads();
    }

    // Fetches the part of a panel that lies in the triangle, with a warp for each column.
    INLINE void request(int at_turn)
    {
        const int panels = ceiling(n, PANEL);
        const int first = (ASCENDING ? at_turn : panels - 1 - at_turn) * PANEL;
        const int columns = at_turn < panels ? min(n - first, PANEL) : 0;
        const int top = BELOW ? first : 0, bottom = BELOW ? n : first + columns;
        for (int c = threadIdx.x / WARP; c < columns; c += blockDim.x / WARP) {
            T *to = shared.panels[at_turn % STAGES][c] + lane() * FETCHED;
            const T *from = f + (first + c) * ld + lane() * FETCHED;
#pragma unroll
            for (int i = 0; i < ROWS; i += WARP * FETCHED)
                if (unsigned(i + lane() * FETCHED - top) < unsigned(bottom - top))
                    fetch(to + i, from + i);
        }
        close_fetches();
    }

    INLINE T pivot(int i) const
    {
        return shared.pivots[i];
    }

    INLINE const T *panel(int)
    {
        await_fetches<STAGES - 2>();
        __syncthreads(); // also, every warp has left the panel that is fetched over next
        request(turn + STAGES - 1);
        return shared.panels[turn++ % STAGES][0];
    }
};

template <class T, int R, int C, bool BELOW, bool INVERSE>
__global__ __launch_bounds__(MAX_WARPS *WARP) void sweep_columns(const sweep s)
{
    T *x = member_of<T>(s.x, blockIdx.y);
    const int first = (blockIdx.x * blockDim.x + threadIdx.x) / WARP * C;
    Columns<T, R, C> columns;
    columns.each(first, [&](T &entry, int i, int j) {
        entry = i < s.rows && j < s.columns ? x[j * s.x.ld + i] : T{};
    });
    Stream<T, R, BELOW, BELOW == INVERSE> triangle(s, blockIdx.y);
    columns.template sweep<BELOW, INVERSE>(triangle, s.rows);
    columns.each(first, [&](T entry, int i, int j) {
        if (i < s.rows && j < s.columns)
            x[j * s.x.ld + i] = entry;
    });
}

template <class T, int R, int C, bool BELOW, bool INVERSE>
cudaError_t start(const sweep &s, int warps, cudaStream_t stream)
{
    return launch(sweep_columns<T, R, C, BELOW, INVERSE>,
                  {dim3(ceiling(s.columns, warps * C), s.count), warps * WARP, stream,
                   sizeof(typename Stream<T, R, BELOW, BELOW == INVERSE>::Shared)},
                  s);
}

// A few columns are bound by the latency of a step, and so are spread thinly. Many are bound by
// reading the triangle from shared memory, which the columns of a warp share.
template <class T, int R, bool BELOW, bool INVERSE>
cudaError_t start_for_width(const sweep &s, cudaStream_t stream)
{
    const int columns = s.columns * s.count;
    return columns <= 1024 ? start<T, R, 1, BELOW, INVERSE>(s, columns <= 512 ? 4 : 8, stream)
                           : start<T, R, 4, BELOW, INVERSE>(s, columns <= 2048 ? 4 : 8, stream);
}

template <class T, int R> cudaError_t start_for_kind(const sweep &s, cudaStream_t stream)
{
    return s.inverse ? s.below ? start_for_width<T, R, true, true>(s, stream)
                               : start_for_width<T, R, false, true>(s, stream)
           : s.below ? start_for_width<T, R, true, false>(s, stream)
                     : start_for_width<T, R, false, false>(s, stream);
}

} // namespace

cudaError_t sweep_run(const sweep *s, cudaStream_t stream)
{
    constexpr int R = SWEEP_MAX_ROWS / WARP;
    return with_type(s->type, [=](auto zero) {
        using T = decltype(zero);
        return s->rows <= SWEEP_MAX_ROWS / 2 ? start_for_kind<T, R / 2>(*s, stream)
                                             : start_for_kind<T, R>(*s, stream);
    });
}
