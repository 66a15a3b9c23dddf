// Loads, mirrors and transposes square matrices. A block takes one tile of 32 by 32 on or below the
// diagonal, and its image above, through shared memory, so that both move by whole columns.
#include "daemon/cuda/kernels/launch.cuh"
#include "daemon/cuda/kernels/problem.cuh"

namespace
{

constexpr int WARPS = 8;
enum Mode { MIRROR, SURVEY, FLIP };

template <class T> struct Tile {
    T entry[WARP][WARP + 1];

    template <class Visit> static INLINE void each(int top, int left, int n, Visit visit)
    {
#pragma unroll
        for (int c = 0; c < WARP / WARPS; c++) {
            const int column = c * WARPS + threadIdx.x / WARP % WARPS;
            if (top + lane() < n && left + column < n)
                visit(top + lane(), left + column, column);
        }
    }
};

// The grid's z counts the members of A, and then those of B.
template <class T> __global__ void load(const pencils p, const Client<T> client, int first_matrix)
{
    if (blockIdx.x < blockIdx.y)
        return;
    const int top = (client.lower ? blockIdx.x : blockIdx.y) * WARP;
    const int left = (client.lower ? blockIdx.y : blockIdx.x) * WARP;
    const int matrix = first_matrix + blockIdx.z, member = matrix % p.count;
    const ClientArray<T> from = matrix < p.count ? client.a : client.b;
    T *to = column_of<T>(p, matrix < p.count ? p.a : p.b, member, 0);
    Tile<T> &tile = *shared_memory<Tile<T>>();

    T own[WARP / WARPS] = {};
    Tile<T>::each(top, left, p.n, [&](int i, int j, int column) {
        if (client.names(i, j))
            own[column / WARPS] = from.read(member, i, j);
    });
    Tile<T>::each(top, left, p.ld, [&](int i, int j, int column) {
        const T x = tile.entry[column][lane()] = own[column / WARPS];
        if (!is_finite(x))
            p.findings[member].nonfinite = 1;
        if (j < p.n && client.names(i, j))
            to[size_t(j) * p.ld + i] = x;
    });
    __syncthreads();
    Tile<T>::each(left, top, p.ld, [&](int i, int j, int column) {
        if (j < p.n && !client.names(i, j))
            to[size_t(j) * p.ld + i] = conjugate(tile.entry[lane()][column]);
    });
}

// In a matrix of many equal entries the reduction's rounding errors are equal too. They then cancel
// at each step until they underflow, and make reflectors that are nearly parallel. Moving each
// entry off the diagonal by up to a unit in its last place breaks the pattern.
template <class T> INLINE T jittered(T x, int i, int j)
{
    constexpr Real<T> UNIT = IS_SINGLE<T> ? 0x1p-23 : 0x1p-52;
    const T moved = x + x * (UNIT * noise_at(i, j));
    return i > j && is_finite(moved) ? moved : x;
}

// cuSOLVER's INFO can miss a pivot that is not positive, so the factor's diagonal is checked too.
template <class T> INLINE void check_pivot(const pencils &p, int member, int i)
{
    const bool has_failed = p.b && !(real(column_of<T>(p, p.b, member, i)[i]) > 0);
    if (has_failed && atomicCAS(&p.minors[member], 0, i + 1) != 0)
        atomicMin(&p.minors[member], i + 1);
}

template <class T, Mode MODE> __global__ void adjoin(const pencils p, void *squares)
{
    const int top = blockIdx.x * WARP, left = blockIdx.y * WARP;
    if (top < left)
        return;
    Tile<T> &below = shared_memory<Tile<T>>()[0], &above = shared_memory<Tile<T>>()[MODE == FLIP];
    T *matrix = column_of<T>(p, squares, blockIdx.z, 0);
    const auto at = [&](int i, int j) -> T & { return matrix[size_t(j) * p.ld + i]; };

    Surveyor surveyor;
    Tile<T>::each(top, left, p.n, [&](int i, int j, int column) {
        T x = at(i, j);
        if (MODE == SURVEY && i >= j) {
            x = jittered(x, i, j);
            surveyor.see(x, i == j);
            if (i > j)
                at(i, j) = x;
            else
                check_pivot<T>(p, blockIdx.z, i);
        }
        below.entry[column][lane()] = x;
    });
    if (MODE == FLIP)
        Tile<T>::each(left, top, p.n,
                      [&](int i, int j, int column) { above.entry[column][lane()] = at(i, j); });
    __syncthreads();
    Tile<T>::each(left, top, p.n, [&](int i, int j, int column) {
        const T x = conjugate(below.entry[lane()][column]);
        if (MODE == FLIP || i <= j)
            at(i, j) = MODE != FLIP && i == j ? make<T>(real(x)) : x;
    });
    if (MODE == FLIP && top != left)
        Tile<T>::each(top, left, p.n, [&](int i, int j, int column) {
            at(i, j) = conjugate(above.entry[lane()][column]);
        });
    if (MODE == SURVEY)
        surveyor.report(p.findings[blockIdx.z]);
}

template <Mode MODE> cudaError_t start(const pencils *p, void *squares, cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        using T = decltype(zero);
        const int tiles = ceiling(p->n, WARP);
        const size_t bytes = (MODE == FLIP ? 2 : 1) * sizeof(Tile<T>);
        return launch(adjoin<T, MODE>, {dim3(tiles, tiles, p->count), WARPS * WARP, stream, bytes},
                      *p, squares);
    });
}

} // namespace

cudaError_t pencils_load(const pencils *p, const request *r, const view arrays[SLOTS],
                         matrices which, cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        using T = decltype(zero);
        const int tiles = ceiling(p->n, WARP), each = p->b && which == BOTH_MATRICES ? 2 : 1;
        return launch(load<T>,
                      {dim3(tiles, tiles, each * p->count), WARPS * WARP, stream, sizeof(Tile<T>)},
                      *p, Client<T>(*r, arrays), which == MATRIX_B ? p->count : 0);
    });
}

cudaError_t pencils_mirror(const pencils *p, void *squares, cudaStream_t stream)
{
    return start<MIRROR>(p, squares, stream);
}

cudaError_t pencils_survey(const pencils *p, cudaStream_t stream)
{
    return start<SURVEY>(p, p->a, stream);
}

cudaError_t pencils_flip(const pencils *p, cudaStream_t stream)
{
    return start<FLIP>(p, p->a, stream);
}
