// One stage of the reduction as a kernel: it takes the last `order` rows of each problem down to
// S::LAST. Rows of the grid are problems.
#pragma once

#include "daemon/cuda/kernels/hopper/hopper.h"
#include "daemon/cuda/kernels/hopper/householder.cuh"
#include "daemon/cuda/kernels/launch.cuh"

template <class S, template <class> class Exchange>
__global__ __launch_bounds__(S::TEAMS *S::TEAM, 1) void reduce_stage(const pencils p,
                                                                     const reduction out, int order,
                                                                     int first_member)
{
    using T = typename S::T;
    using Algorithm = Householder<S, Exchange>;
    const int member = first_member + blockIdx.y, done = p.n - order;
    const size_t along = size_t(member) * p.ld + done;
    const findings found = p.findings[member];
    const Reducible<T> problem = {column_of<T>(p, p.a, member, done) + done,
                                  out.v ? column_of<T>(p, out.v, member, done) + done : nullptr,
                                  static_cast<T *>(out.tau) + along,
                                  out.d + along,
                                  out.e + along,
                                  order,
                                  p.ld,
                                  done == 0 ? scaling_of(found) : 0,
                                  result_of(found, p.minors[member], p.n) != 0};
    Algorithm(problem, *shared_memory<typename Algorithm::Shared>(), out.scratch).run();
}

// What the host needs to know about a stage.
struct Stage {
    int order, last, block_columns;
    size_t slot_bytes; // for each step; 0 unless it spans the GPU
    size_t distant_bytes;
    cudaError_t (*start)(const Stage &, const pencils &, const reduction &, int, cudaStream_t);
};

template <class S, template <class> class Exchange, auto RESIDENCE>
cudaError_t start_stage(const Stage &stage, const pencils &p, const reduction &out, int order,
                        cudaStream_t stream)
{
    const int together = RESIDENCE == Launch::COOPERATIVE ? 1 : p.count;
    const Launch how = {dim3(ceiling(order, stage.block_columns), together), S::TEAMS * S::TEAM,
                        stream, sizeof(typename Householder<S, Exchange>::Shared), RESIDENCE};
    for (int member = 0; member < p.count; member += together) {
        if (stage.slot_bytes)
            TRY_CUDA(cudaMemsetAsync(out.scratch + S::DISTANT_BYTES, 0xff,
                                     (order - S::LAST) * stage.slot_bytes, stream));
        TRY_CUDA(launch(reduce_stage<S, Exchange>, how, p, out, order, member));
    }
    return cudaSuccess;
}

template <class S, template <class> class Exchange, auto RESIDENCE> constexpr Stage stage_of()
{
    static_assert(S::LAST % S::TEAM == 0, "a stage ends with a group of rows");
    static_assert(sizeof(typename Householder<S, Exchange>::Shared) <= HOPPER_SHARED_BYTES);
    return {S::ORDER,
            S::LAST,
            S::TEAMS * S::C,
            RESIDENCE == Launch::COOPERATIVE ? S::ORDER * sizeof(Packet<typename S::T>) : 0,
            S::DISTANT_BYTES,
            start_stage<S, Exchange, RESIDENCE>};
}

template <class S> constexpr Stage IN_BLOCK = stage_of<S, BlockExchange, Launch::APART>();
template <class S> constexpr Stage IN_CLUSTER = stage_of<S, ClusterExchange, Launch::CLUSTER>();
template <class S> constexpr Stage IN_GRID = stage_of<S, GridExchange, Launch::COOPERATIVE>();
