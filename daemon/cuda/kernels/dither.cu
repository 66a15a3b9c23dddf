// cuSOLVER's eigensolver squares entries without scaling them. Where a graded matrix makes the
// squares subnormal, it returns vectors that are not orthogonal, with INFO = 0. So each entry off
// the diagonal gains noise at a floor that is well below rounding error. Its divide and conquer
// also loses orthogonality on eigenvalues that crowd towards zero, so the diagonal is shifted a
// little. A diagonal matrix needs neither, and stays exact.
#include "daemon/cuda/kernels/launch.cuh"
#include "daemon/cuda/kernels/problem.cuh"

namespace
{

constexpr int THREADS = 128;

template <class T> __global__ void dither(const pencils p)
{
    static_assert(SCALED_EXPONENT == 30, "the floor and the shift are relative to it");
    constexpr Real<T> FLOOR = IS_SINGLE<T> ? 0x1p-2 : 0x1p-31;
    const int j = blockIdx.x;
    const findings found = p.findings[blockIdx.y];
    const Scaling<T> scaled(scaling_of(found));
    const Real<T> shift = !found.coupled ? 0 : IS_SINGLE<T> ? 0x1p20 : 0x1p10;
    if (j == 0 && threadIdx.x == 0)
        p.findings[blockIdx.y].shift = shift;
    T *column = column_of<T>(p, p.a, blockIdx.y, j);
    for (int i = j + threadIdx.x; i < p.n; i += THREADS) {
        const T x = scaled(column[i]);
        const Real<T> noise = found.coupled ? noise_at(i, j) : 0;
        column[i] = x + make<T>(i == j ? shift : noise * FLOOR);
    }
}

} // namespace

cudaError_t pencils_dither(const pencils *p, cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        return launch(dither<decltype(zero)>, {dim3(p->n, p->count), THREADS, stream}, *p);
    });
}
