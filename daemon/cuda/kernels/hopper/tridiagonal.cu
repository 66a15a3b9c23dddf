// The reduction to tridiagonal form, in stages. A step costs less the fewer multiprocessors take
// part, so whenever what is left of the matrix fits a smaller stage, that one takes over.
#include "daemon/cuda/kernels/hopper/tridiagonal.cuh"

#include <algorithm>

namespace
{

// Fewer problems than this leave multiprocessors idle however they are spread.
constexpr int LEAST_BATCH = 16;

// Shape's numbers are: warps in a team, rows of a thread, columns of a team, teams in a block, rows
// left at the end, and columns in shared and in global memory. Each list ascends, and ends with an
// empty stage. A lone problem is spread out until exchanges cost more than arithmetic, and a batch
// is packed.
template <class T, bool IS_BATCH> const Stage *stages_of()
{
    if constexpr (sizeof(T) < 16) {
        constexpr int SINGLE = sizeof(T) == 4;
        static const Stage stages[] = {
            IN_BLOCK<Shape<T, 1, 2, 8, 8, 0>>,
            IS_BATCH ? IN_BLOCK<Shape<T, 1, 4, 16, 8, 64>> : IN_CLUSTER<Shape<T, 1, 4, 4, 4, 64>>,
            IS_BATCH ? IN_CLUSTER<Shape<T, 1, 8, 8, 8, 128>>
                     : IN_CLUSTER<Shape<T, 1, 8, 4, 4, 128>>,
            IN_CLUSTER<Shape<T, 2, 8, 8, 4, 256>>,
            IN_GRID<Shape<T, 4, 8, 8, 1, 512>>,
            IN_GRID<Shape<T, 8, 6, 12, 1, 1024>>,
            IN_GRID<Shape<T, 8, 8, 16, 1, 1536, SINGLE ? 0 : 10>>,
            IN_GRID<Shape<T, 8, 10, 20, 1, 2048, 11, SINGLE ? 0 : 5>>,
            IN_GRID<Shape<T, 8, 12, 24, 1, 2560, SINGLE ? 18 : 9, SINGLE ? 0 : 13>>,
            {},
        };
        return stages;
    } else {
        static const Stage stages[] = {
            IN_BLOCK<Shape<T, 1, 2, 8, 8, 0>>,          IN_CLUSTER<Shape<T, 1, 4, 4, 4, 64>>,
            IN_CLUSTER<Shape<T, 2, 4, 8, 2, 128>>,      IN_GRID<Shape<T, 4, 4, 4, 1, 256>>,
            IN_GRID<Shape<T, 8, 4, 8, 1, 512>>,         IN_GRID<Shape<T, 8, 6, 12, 1, 1024, 9>>,
            IN_GRID<Shape<T, 8, 8, 16, 1, 1536, 6, 9>>, {},
        };
        return stages;
    }
}

// Calls visit(stage, order) for each stage that a problem goes through, while that returns true.
template <class Visit> bool each_stage(eigmux_type type, int n, int count, Visit visit)
{
    const Stage *stages = with_type(type, [=](auto zero) {
        using T = decltype(zero);
        return count >= LEAST_BATCH ? stages_of<T, true>() : stages_of<T, false>();
    });
    for (int order = n; order > 0;) {
        const Stage *stage = stages;
        while (stage->start && stage->order < order)
            stage++;
        if (!stage->start || !visit(*stage, order))
            return false;
        order = stage->last;
    }
    return true;
}

} // namespace

bool tridiagonal_fits(eigmux_type type, int n, int multiprocessors)
{
    return each_stage(type, n, 1, [=](const Stage &stage, int order) {
        return ceiling(order, stage.block_columns) <= multiprocessors;
    });
}

size_t tridiagonal_scratch_bytes(eigmux_type type, int n)
{
    size_t bytes = 0;
    each_stage(type, n, 1, [&](const Stage &stage, int order) {
        bytes = std::max(bytes, stage.distant_bytes + (order - stage.last) * stage.slot_bytes);
        return true;
    });
    return bytes;
}

cudaError_t tridiagonal_reduce(const pencils *p, const reduction *r, cudaStream_t stream)
{
    cudaError_t error = cudaSuccess;
    each_stage(p->type, p->n, p->count, [&](const Stage &stage, int order) {
        error = stage.start(stage, *p, *r, order, stream);
        return error == cudaSuccess;
    });
    return error;
}
