// Applies the chase's reflectors to the vectors, on the tensor cores, in double precision.
//
// The reflectors of one station in 8 sweeps make a diamond: I − U Vᴴ on 40 rows. A pass takes 12
// diamonds at each station, and so moves down the vectors once for 96 sweeps. A warp holds a window
// of 128 rows of its vectors, transposed, in the layout of the tensor cores' sums, which is also
// that of their left factors. The block streams the diamonds through shared memory as right
// factors.
//
// One pass has too few warps for the GPU. So passes are cut into legs, and a launch runs a wave:
// the first leg of one pass, the second of the pass before it, and so on. These share no rows.
#include "daemon/cuda/kernels/hopper/chase.cuh"
#include "daemon/cuda/kernels/hopper/conveyor.cuh"
#include "daemon/cuda/kernels/hopper/fragment.cuh"
#include "daemon/cuda/kernels/launch.cuh"

#include <algorithm>

namespace
{

constexpr int STEP = BAND / TILE, HEIGHT = STEP + 1, DIAMONDS = PASS_SWEEPS / TILE;
constexpr int WARPS = 4, STAGES = 4;
// A leg reads and writes three stations' rows more than its own, so it is no shorter than filling
// the GPU a few times over asks for.
constexpr int LEAST_LEG = 8, WAVE_BLOCKS = 2048;
// Preparing the diamonds of so many waves takes hardly longer than those of one.
constexpr int PREPARED_WAVES = 4;

// A factor as the lanes read it from shared memory.
template <class T> struct Spread {
    double2 parts[PARTS<T>][WARP];

    template <class Entry> INLINE void set(Entry entry)
    {
        const auto own = Factor<T>::of(entry);
        for (int part = 0; part < PARTS<T>; part++)
            parts[part][lane()] = own.parts[part];
    }
    INLINE Factor<T> get() const
    {
        Factor<T> own;
        for (int part = 0; part < PARTS<T>; part++)
            own.parts[part] = parts[part][lane()];
        return own;
    }
};

// The tiles of conj(V) and of −Uᵀ.
template <class T> struct Diamond {
    Spread<T> v[HEIGHT], u[HEIGHT];
};

template <class T> struct Chunk {
    static constexpr int COUNT = 4 / PARTS<T>;
    Diamond<T> diamonds[COUNT];
};

template <class T> using Stream = Conveyor<Chunk<T>, STAGES, WARPS * WARP>;

// A pass starts at the row of its first sweep.
__host__ __device__ int stations_of(int n, int first_sweep)
{
    return ceiling(n - first_sweep, BAND);
}

struct Wave {
    int leg_stations, last_pass;

    INLINE int first_sweep(int leg) const
    {
        return (last_pass + leg) * PASS_SWEEPS;
    }
    // None or fewer if the leg's pass is over, or lies before the first.
    INLINE int stations(int n, int leg) const
    {
        const int first = first_sweep(leg);
        return first < 0 ? 0 : min(stations_of(n, first) - leg * leg_stations, leg_stations);
    }
};

// A warp prepares four diamonds of a station, with a lane for each reflector.
template <class T> struct Preparation {
    using W = Wide<T>;
    static constexpr int ROWS = HEIGHT * TILE;
    W v[WARP][ROWS + 1], u[WARP][ROWS + 1], tau[WARP];

    INLINE void load(const pencils &p, const reduction &r, int first_sweep, int station)
    {
        for (int i = 0; i < ROWS; i++)
            v[lane()][i] = W{};
        __syncwarp();
        const int along = station * BAND + lane();
#pragma unroll 8
        for (int k = 0; k < WARP; k++) {
            const int sweep = first_sweep + k;
            const T stored = sweep + 1 + along < p.n ? reflectors_of<T>(p, r, sweep)[along] : T{};
            const W x = converted<W>(stored);
            v[k][k % TILE + 1 + lane()] = lane() == 0 ? make<W>(1) : x;
            if (lane() == 0)
                tau[k] = x;
        }
        __syncwarp();
    }

    // Column k of U is τ H₀ ⋯ Hₖ₋₁ v.
    INLINE void multiply()
    {
        W own[ROWS];
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            own[i] = v[lane()][i] * tau[lane()];
        for (int k = lane() - 1; k >= lane() / TILE * TILE; k--) {
            W sums[4] = {};
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                sums[i % 4] = multiply_add(conjugate(v[k][i]), own[i], sums[i % 4]);
            const W weight = -tau[k] * ((sums[0] + sums[1]) + (sums[2] + sums[3]));
#pragma unroll
            for (int i = 0; i < ROWS; i++)
                own[i] = multiply_add(v[k][i], weight, own[i]);
        }
#pragma unroll
        for (int i = 0; i < ROWS; i++)
            u[lane()][i] = own[i];
        __syncwarp();
    }

    INLINE void store(int diamond, Diamond<T> &to) const
    {
        const int first = diamond * TILE;
        for (int tile = 0, top = 0; tile < HEIGHT; tile++, top += TILE) {
            to.v[tile].set([&](int i, int k) { return conjugate(v[first + k][top + i]); });
            to.u[tile].set([&](int k, int i) { return -u[first + k][top + i]; });
        }
    }
};

// Diamonds are stored as they are applied: by wave, by station, and from the last sweep back.
template <class T> __global__ void prepare(const pencils p, const reduction r, Wave wave)
{
    wave.last_pass -= blockIdx.z;
    Preparation<T> &own = *shared_memory<Preparation<T>>();
    const int station = blockIdx.x, first = blockIdx.y * WARP / TILE;
    const int leg = station / wave.leg_stations;
    if (station % wave.leg_stations >= wave.stations(p.n, leg))
        return;
    own.load(p, r, wave.first_sweep(leg) + first * TILE, station);
    own.multiply();
    Diamond<T> *all = reinterpret_cast<Diamond<T> *>(r.scratch) + blockIdx.z * gridDim.x * DIAMONDS;
    for (int d = 0; d < WARP / TILE; d++)
        own.store(d, all[(station + 1) * DIAMONDS - 1 - first - d]);
}

template <class T> class Window
{
    static constexpr int SOURCES = Fragment<T>::LINES, TILES = DIAMONDS + STEP;
    using Rows = Pair<T>[STEP][SOURCES];

  public:
    static constexpr int COLUMNS = Fragment<T>::ROWS;

    INLINE Window(const pencils &p, int top, int stations)
        : rows_left(min(p.ld - top, stations * BAND + PASS_SWEEPS))
    {
        const int left = (blockIdx.x * WARPS + threadIdx.x / WARP) * COLUMNS + own_line();
#pragma unroll
        for (int c = 0; c < SOURCES; c++) {
            const int j = left + c * TILE;
            columns[c] =
                j < p.vectors.count
                    ? reinterpret_cast<Pair<T> *>(column_of<T>(p, p.a, 0, j) + top + own_pair())
                    : nullptr;
        }
#pragma unroll
        for (int tile = 0; tile < TILES; tile += STEP) {
            Rows rows;
            read(tile, rows);
            place(rows, tile);
        }
    }

    INLINE void pass_station(Stream<T> &stream)
    {
        Rows ahead;
        const Diamond<T> *chunk = nullptr;
#pragma unroll
        for (int d = 0; d < DIAMONDS; d++) {
            chunk = d % Chunk<T>::COUNT == 0 ? stream.next().diamonds : chunk;
            if (d == DIAMONDS / 3) // any sooner, and registers spill
                read(TILES, ahead);
            apply(chunk[d % Chunk<T>::COUNT], DIAMONDS - 1 - d);
        }
        move_on();
        place(ahead, DIAMONDS);
    }

    INLINE void close()
    {
#pragma unroll 1
        while (rows_left > 0)
            move_on();
    }

  private:
    Fragment<T> x[TILES];
    Pair<T> *columns[SOURCES];
    int rows_left;

    INLINE void read(int from, Rows &rows) const
    {
#pragma unroll
        for (int tile = 0; tile < STEP; tile++)
#pragma unroll
            for (int c = 0; c < SOURCES; c++)
                rows[tile][c] = columns[c] && from * TILE < rows_left
                                    ? columns[c][(from + tile) * 4]
                                    : Pair<T>{};
    }

    INLINE void place(const Rows &rows, int from)
    {
#pragma unroll
        for (int tile = 0; tile < STEP; tile++)
#pragma unroll
            for (int c = 0; c < SOURCES; c++)
                x[from + tile].set_pair(c, rows[tile][c]);
    }

    // Writes the top rows, and moves on past them.
    INLINE void move_on()
    {
#pragma unroll
        for (int c = 0; c < SOURCES; c++) {
            if (!columns[c])
                continue;
#pragma unroll
            for (int tile = 0; tile < STEP; tile++)
                columns[c][tile * 4] = x[tile].get_pair(c);
            columns[c] += BAND / 2;
        }
        rows_left -= BAND;
#pragma unroll
        for (int tile = 0; tile < DIAMONDS; tile++)
            x[tile] = x[tile + STEP];
    }

    // The tiles are updated in the order in which the next diamond reads them.
    INLINE void apply(const Diamond<T> &diamond, int top)
    {
        Fragment<T> weights = {};
#pragma unroll
        for (int tile = 0; tile < HEIGHT; tile++)
            weights.add_product(x[top + tile], diamond.v[tile].get());
#pragma unroll
        for (int tile = 0; tile < HEIGHT; tile++)
            x[top + tile].add_product(weights, diamond.u[tile].get());
    }
};

template <class T>
__global__ __launch_bounds__(WARPS *WARP, 2) void pass(const pencils p, const Chunk<T> *chunks,
                                                       const Wave wave)
{
    const int leg = blockIdx.y, first = leg * wave.leg_stations, stations = wave.stations(p.n, leg);
    if (stations <= 0)
        return;
    constexpr int CHUNKS = DIAMONDS / Chunk<T>::COUNT;
    Stream<T> stream(shared_memory<Chunk<T>>(), chunks + first * CHUNKS, stations * CHUNKS);
    Window<T> window(p, wave.first_sweep(leg) + first * BAND, stations);
#pragma unroll 1
    for (int station = 0; station < stations; station++)
        window.pass_station(stream);
    window.close();
}

template <class T> size_t wave_bytes(int n)
{
    return stations_of(n, 0) * DIAMONDS * sizeof(Diamond<T>);
}

struct Plan {
    int passes, blocks, leg_stations, legs;

    explicit Plan(const pencils &p) : passes(ceiling<int>(p.n - 1, PASS_SWEEPS))
    {
        const int stations = stations_of(p.n, 0);
        blocks = with_type(p.type, [&](auto zero) {
            return ceiling(p.vectors.count, WARPS * Window<decltype(zero)>::COLUMNS);
        });
        leg_stations = std::max(stations * blocks / WAVE_BLOCKS, LEAST_LEG);
        legs = ceiling(stations, leg_stations);
    }
};

} // namespace

size_t diamonds_scratch_bytes(eigmux_type type, int n)
{
    return with_type(type,
                     [=](auto zero) { return PREPARED_WAVES * wave_bytes<decltype(zero)>(n); });
}

int diamonds_waves(const pencils *p)
{
    const Plan plan(*p);
    return plan.blocks > 0 ? plan.passes + plan.legs - 1 : 0;
}

cudaError_t diamonds_apply(const pencils *p, const reduction *r, int wave_number,
                           cudaStream_t stream)
{
    const Plan plan(*p);
    const Wave wave = {plan.leg_stations, plan.passes - 1 - wave_number};
    return with_type(p->type, [=](auto zero) {
        using T = decltype(zero);
        const dim3 parts(stations_of(p->n, 0), PASS_SWEEPS / WARP, PREPARED_WAVES),
            grid(plan.blocks, plan.legs);
        const int turn = wave_number % PREPARED_WAVES;
        if (turn == 0)
            TRY_CUDA(
                launch(prepare<T>, {parts, WARP, stream, sizeof(Preparation<T>)}, *p, *r, wave));
        return launch(pass<T>, {grid, WARPS * WARP, stream, STAGES * sizeof(Chunk<T>)}, *p,
                      reinterpret_cast<const Chunk<T> *>(r->scratch + turn * wave_bytes<T>(p->n)),
                      wave);
    });
}
