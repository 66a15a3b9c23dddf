// Divide and conquer across the GPU: a block for each leaf, and then three kernels for each level,
// in which a group of lanes takes each eigenpair. In a grid, x spreads the pairs of one merge, y
// counts a problem's merges, and z the problems.
#include "daemon/cuda/kernels/hopper/hopper.h"
#include "daemon/cuda/kernels/hopper/leaf.cuh"
#include "daemon/cuda/kernels/launch.cuh"
#include "daemon/cuda/kernels/problem.cuh"

#include <algorithm>

namespace
{

using S = MergeState;
using LeafSolver = Leaf<LEAF_MAX_ORDER / WARP>;
constexpr int ROOT_THREADS = 512, THREADS = 128;

// The block of `width` rows that a thread block works on.
struct Place {
    int begin, stacked_rows, stacked_begin;
    const double *d, *e;
    MergeState state;

    INLINE Place(const pencils &p, const division &dc, int width)
        : begin(blockIdx.y * width), stacked_rows(p.count * (dc.leaf << dc.levels)),
          stacked_begin(blockIdx.z * (dc.leaf << dc.levels) + begin),
          d(dc.d + size_t(blockIdx.z) * p.ld), e(dc.e + size_t(blockIdx.z) * p.ld),
          state(MergeState(dc.state, stacked_rows).from(stacked_begin))
    {
    }
};

template <int LANES> INLINE int group()
{
    return (blockIdx.x * blockDim.x + threadIdx.x) / LANES;
}

__global__ __launch_bounds__(leaf_threads(LEAF_MAX_ORDER), 2) void solve_leaves(const pencils p,
                                                                                const division dc,
                                                                                double *vectors)
{
    const Place at(p, dc, dc.leaf);
    const int n = max(min(dc.leaf, p.n - at.begin), 0), end = at.begin + n;
    const LeafSolver leaf(shared_memory<char>(), dc.leaf);
    if (n > 0 && !leaf.solve(at.d + at.begin, at.e + at.begin, n, at.begin ? at.e[at.begin - 1] : 0,
                             end < p.n ? at.e[end - 1] : 0, vectors))
        atomicOr(&p.findings[blockIdx.z].unconverged, 1);

    if (int(threadIdx.x) < n)
        for (int array = S::EIGENVALUE; array <= S::LAST_ROW; array++)
            at.state[S::Number(array)][threadIdx.x] = leaf.state[S::Number(array)][threadIdx.x];
    for (int j = threadIdx.x / WARP; vectors && j < dc.leaf; j += blockDim.x / WARP)
        for (int i = lane(); i < dc.leaf; i += WARP)
            vectors[size_t(j) * at.stacked_rows + at.stacked_begin + i] =
                i < n && j < n ? leaf.vectors[j * LeafSolver::LD + i] : 0;
}

// Every block of a merge sorts and deflates all of it, in shared memory, which costs less than a
// launch would. Each group then writes out the entry whose root it has found.
template <int LANES>
__global__ __launch_bounds__(ROOT_THREADS) void find_roots(const pencils p, const division dc,
                                                           int width)
{
    const Place at(p, dc, width);
    const Merge merge(MergeState(shared_memory<char>(), width), at.e, p.n, at.begin, width);
    if (merge.size == 0)
        return;
    const double tolerance = merge.tolerance(at.state);
    for (int i = threadIdx.x; i < merge.size; i += blockDim.x)
        for (int array = S::EIGENVALUE; array <= S::LAST_ROW; array++)
            merge.s[S::Number(array)][i] = at.state[S::Number(array)][i];
    __syncthreads();
    for (int i = threadIdx.x; i < merge.size; i += blockDim.x)
        merge.sort(merge.s, i, tolerance);
    __syncthreads();
    for (int i = threadIdx.x; i < merge.size; i += blockDim.x)
        merge.deflate(i, tolerance);
    __syncthreads();

    const int j = group<LANES>();
    if (!merge.find_root<LANES>(j))
        atomicOr(&p.findings[blockIdx.z].unconverged, 1);
    if (j < merge.size && lane() % LANES == 0) {
        for (int array = S::VALUE; array <= S::OFFSET; array++)
            at.state[S::Number(array)][j] = merge.s[S::Number(array)][j];
        for (int array = S::SOURCE; array <= S::LEADER; array++)
            at.state[S::Index(array)][j] = merge.s[S::Index(array)][j];
    }
}

// A merge that does not fit there takes a launch for each of those phases.
template <bool SORTS> __global__ void prepare_wide(const pencils p, const division dc, int width)
{
    const Place at(p, dc, width);
    const Merge merge(at.state, at.e, p.n, at.begin, width);
    if (const int i = group<1>(); SORTS && i < merge.size)
        merge.sort(at.state, i, merge.tolerance(at.state));
    else if (i < merge.size)
        merge.deflate(i, merge.tolerance(at.state));
}

template <int LANES> __global__ void find_wide_roots(const pencils p, const division dc, int width)
{
    const Place at(p, dc, width);
    if (!Merge(at.state, at.e, p.n, at.begin, width).find_root<LANES>(group<LANES>()))
        atomicOr(&p.findings[blockIdx.z].unconverged, 1);
}

template <int LANES> __global__ void recompute_z(const pencils p, const division dc, int width)
{
    const Place at(p, dc, width);
    Merge(at.state, at.e, p.n, at.begin, width).recompute_z<LANES>(group<LANES>());
}

template <int LANES>
__global__ void form_vectors(const pencils p, const division dc, int width, double *update,
                             window wanted)
{
    const Place at(p, dc, width);
    const Merge merge(at.state, at.e, p.n, at.begin, width);
    const int j = group<LANES>();
    double *block = update + at.stacked_begin;
    merge.form_vector<LANES>(j, block, at.stacked_rows, wanted);
    for (int i = (j < merge.size ? merge.size : 0) + lane() % LANES;
         contains(wanted, j) && i < width; i += LANES)
        block[size_t(j - wanted.first) * at.stacked_rows + i] = 0;
}

template <class T>
__global__ void deliver(const pencils p, const division dc, const double *vectors, window given)
{
    const Place at(p, dc, 0);
    const int j = group<WARP>();
    if (j < p.n && lane() == 0)
        static_cast<Real<T> *>(p.w)[size_t(blockIdx.z) * p.ld + j] = at.state[S::EIGENVALUE][j];
    if (j >= given.count)
        return;
    T *__restrict__ column = column_of<T>(p, p.a, blockIdx.z, given.first - p.vectors.first + j);
#pragma unroll 8
    for (int i = lane(); i < p.ld; i += WARP)
        column[i] =
            i < p.n ? make<T>(vectors[size_t(j) * at.stacked_rows + at.stacked_begin + i]) : T{};
}

struct Level {
    const pencils &p;
    const division &dc;
    int number;
    cudaStream_t stream;
    int width = dc.leaf << number;

    Launch by_groups(int lanes, int threads = THREADS, size_t bytes = 0) const
    {
        const dim3 grid(ceiling(width * lanes, threads), 1 << (dc.levels - number), p.count);
        return {grid, threads, stream, bytes};
    }
    // Wide groups finish sooner. Narrow ones repeat less scalar work, which counts once the GPU is
    // full of small merges.
    bool has_wide_groups() const
    {
        return p.count * p.n <= 4096 || p.n > 2048;
    }

    template <int LANES> cudaError_t merge() const
    {
        if (const size_t bytes = size_t(width) * S::ROOT_ROW_BYTES; bytes <= HOPPER_SHARED_BYTES) {
            TRY_CUDA(
                launch(find_roots<LANES>, by_groups(LANES, ROOT_THREADS, bytes), p, dc, width));
        } else {
            TRY_CUDA(launch(prepare_wide<true>, by_groups(1), p, dc, width));
            TRY_CUDA(launch(prepare_wide<false>, by_groups(1), p, dc, width));
            TRY_CUDA(launch(find_wide_roots<WARP>, by_groups(WARP), p, dc, width));
        }
        return launch(recompute_z<LANES>, by_groups(LANES), p, dc, width);
    }
    template <int LANES> cudaError_t form(double *update, window wanted) const
    {
        return launch(form_vectors<LANES>, by_groups(LANES), p, dc, width, update, wanted);
    }
};

} // namespace

size_t division_state_bytes(void)
{
    return MergeState::ROW_BYTES;
}

cudaError_t division_solve_leaves(const pencils *p, const division *dc, double *vectors,
                                  cudaStream_t stream)
{
    const Launch how = {dim3(1, 1 << dc->levels, p->count), leaf_threads(dc->leaf), stream,
                        LeafSolver::bytes(dc->leaf)};
    return launch(solve_leaves, how, *p, *dc, vectors);
}

cudaError_t division_merge(const pencils *p, const division *dc, int level, cudaStream_t stream)
{
    const Level at = {*p, *dc, level, stream};
    return at.has_wide_groups() ? at.merge<WARP>() : at.merge<4>();
}

cudaError_t division_form(const pencils *p, const division *dc, int level, double *update,
                          window wanted, cudaStream_t stream)
{
    const Level at = {*p, *dc, level, stream};
    return at.has_wide_groups() ? at.form<WARP>(update, wanted) : at.form<4>(update, wanted);
}

cudaError_t division_deliver(const pencils *p, const division *dc, const double *vectors,
                             window given, cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        const Launch how = {dim3(ceiling(p->n * WARP, THREADS), 1, p->count), THREADS, stream};
        return launch(deliver<decltype(zero)>, how, *p, *dc, vectors, given);
    });
}
