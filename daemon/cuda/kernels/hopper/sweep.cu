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
    static constexpr int ROWS = R * WARP;
    static constexpr int PANEL =
        PANEL_BYTES / (ROWS * sizeof(T)) < WARP ? PANEL_BYTES / (ROWS * sizeof(T)) : WARP;
    struct Shared {
        T panels[STAGES][PANEL][ROWS];
        T pivots[ROWS];
        Arrivals arrivals[STAGES];
    };

    Shared &shared;
    const T *f;
    int64_t ld;
    int n, turn;
    const T *panel;

    INLINE Stream(const sweep &s, int member)
        : shared(*shared_memory<Shared>()), f(member_of<T>(s.f, member)), ld(s.f.ld), n(s.rows),
          turn(0), panel(nullptr)
    {
        if (threadIdx.x < STAGES)
            shared.arrivals[threadIdx.x].open();
        __syncthreads();
        for (int ahead = 0; ahead < STAGES - 1; ahead++)
            request(ahead);
        for (int i = threadIdx.x; s.inverse && i < n; i += blockDim.x)
            shared.pivots[i] = s.pivots.data ? member_of<T>(s.pivots, member)[i]
                                             : make<T>(1 / real(f[i * ld + i]));
        __syncthreads();
    }

    // Fetches the rows of a panel that lie in the triangle's groups of 32.
    INLINE void request(int at_turn)
    {
        const int panels = ceiling(n, PANEL);
        if (threadIdx.x >= WARP || at_turn >= panels)
            return;
        const int first = (ASCENDING ? at_turn : panels - 1 - at_turn) * PANEL;
        const int columns = min(n - first, PANEL), top = BELOW ? first / WARP * WARP : 0;
        const int bytes = (ceiling(BELOW ? n : first + 1, WARP) * WARP - top) * sizeof(T);
        Arrivals &arrivals = shared.arrivals[at_turn % STAGES];
        if (lane() == 0)
            arrivals.expect(columns * bytes);
        if (lane() < columns)
            arrivals.fetch(&shared.panels[at_turn % STAGES][lane()][top],
                           &f[(first + lane()) * ld + top], bytes);
    }

    INLINE T pivot(int i) const
    {
        return shared.pivots[i];
    }

    INLINE const T *column(int k)
    {
        if (ASCENDING ? k % PANEL == 0 : k % PANEL == PANEL - 1 || k == n - 1) {
            __syncthreads(); // every warp has left the panel that is fetched over next
            request(turn + STAGES - 1);
            shared.arrivals[turn % STAGES].await(turn / STAGES);
            panel = shared.panels[turn++ % STAGES][0];
        }
        return panel + k % PANEL * ROWS;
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
