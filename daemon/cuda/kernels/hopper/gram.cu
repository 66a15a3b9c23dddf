// Vᴴ V within each block of reflectors, on and above the diagonal. A block of threads takes a tile
// of 32 by 32, and skips the zeros above the reflectors.
//
// It sums 32 rows at a time, and then those sums. cuBLAS adds all in one run, and where a matrix
// has many equal entries the terms are equal and round alike: that cost 200 ε of orthogonality.
#include "daemon/cuda/kernels/hopper/hopper.h"
#include "daemon/cuda/kernels/launch.cuh"
#include "daemon/cuda/kernels/problem.cuh"

namespace
{

constexpr int HALF = WARP / 2, THREADS = HALF * HALF, LOADS = WARP * WARP / THREADS;
constexpr int TILES = SWEEP_MAX_ROWS / WARP;

template <class T> using Strip = T[WARP][WARP + 1];

template <class T> __global__ void gram(const pencils p, void *reflectors, view out)
{
    const int corners[2] = {int(blockIdx.y / TILES * TILES + blockIdx.x) * WARP,
                            int(blockIdx.y) * WARP};
    if (corners[0] > corners[1])
        return;
    const T *v = column_of<T>(p, reflectors, blockIdx.z, 0);
    Strip<T> *strips = shared_memory<Strip<T>>();
    const int a = threadIdx.x % HALF, b = threadIdx.x / HALF;

    T ahead[2][LOADS], sums[2][2] = {};
    const auto each_load = [&](auto visit) {
#pragma unroll
        for (int k = 0; k < 2 * LOADS; k++)
            visit(k / LOADS, k % LOADS * (WARP / LOADS) + int(threadIdx.x) / WARP,
                  ahead[k / LOADS][k % LOADS]);
    };
    const auto fetch_rows = [&](int top) {
        each_load([&](int side, int column, T &x) {
            const int j = corners[side] + column;
            x = top < p.n && j < p.n ? v[size_t(j) * p.ld + top + lane()] : T{};
        });
    };
    fetch_rows(corners[1]);
    for (int top = corners[1]; top < p.n; top += WARP) {
        __syncthreads();
        each_load([&](int side, int column, T x) { strips[side][column][lane()] = x; });
        __syncthreads();
        fetch_rows(top + WARP);
        T parts[2][2] = {};
#pragma unroll 8
        for (int k = 0; k < WARP; k++)
            for (int e = 0; e < 4; e++)
                parts[e / 2][e % 2] =
                    multiply_add(conjugate(strips[0][a + e / 2 * HALF][k]),
                                 strips[1][b + e % 2 * HALF][k], parts[e / 2][e % 2]);
        for (int e = 0; e < 4; e++)
            sums[e / 2][e % 2] = sums[e / 2][e % 2] + parts[e / 2][e % 2];
    }

    T *s = reinterpret_cast<T *>(out.data) + blockIdx.z * out.stride + blockIdx.x * WARP;
    for (int e = 0; e < 4; e++)
        if (const int j = corners[1] + b + e % 2 * HALF; j < p.n)
            s[j * out.ld + a + e / 2 * HALF] = sums[e / 2][e % 2];
}

} // namespace

cudaError_t reflectors_gram(const pencils *p, const reduction *r, view out, cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        using T = decltype(zero);
        const int tiles = ceiling(p->n, WARP);
        const dim3 grid(tiles < TILES ? tiles : TILES, tiles, p->count);
        return launch(gram<T>, {grid, THREADS, stream, 2 * sizeof(Strip<T>)}, *p, r->v, out);
    });
}
