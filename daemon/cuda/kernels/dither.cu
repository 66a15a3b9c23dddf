// cuSOLVER's reduction to tridiagonal form squares a column's entries without scaling them. Where
// the squares are subnormal its reflector is not orthogonal, and it returns wrong results with
// INFO = 0. A column gets that small in two ways, and this kernel closes both.
//
// In a graded matrix it is small from the start. So each entry off the diagonal gains noise at a
// floor far below rounding error, but far above underflow.
//
// In a matrix of many equal entries the rounding errors are equal too, and cancel again at each
// step. So each entry off the diagonal also moves by up to a unit in its last place.
//
// Its divide and conquer also loses orthogonality on eigenvalues that crowd towards zero, so the
// diagonal is shifted a little.
//
// The noise depends only on the entry's position. A diagonal matrix needs none of this, and stays
// exact.
#include "daemon/cuda/kernels/launch.cuh"
#include "daemon/cuda/kernels/problem.cuh"

namespace
{

constexpr int THREADS = 128;

// In [-1, 1).
INLINE float noise_at(int i, int j)
{
    uint64_t x = uint64_t(i) << 32 | uint32_t(j);
    for (int round = 0; round < 3; round++)
        x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
    return float(int32_t(x >> 32)) * 0x1p-31F;
}

template <class T> __global__ void dither(const pencils p)
{
    constexpr Real<T> UNIT = IS_SINGLE<T> ? 0x1p-23 : 0x1p-52;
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
        column[i] = i == j ? make<T>(real(x) + shift)
                           : make<T>(real(x) + noise * (UNIT * fabs(real(x)) + FLOOR),
                                     imag(x) + noise * UNIT * imag(x));
    }
}

} // namespace

cudaError_t pencils_dither(const pencils *p, cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        return launch(dither<decltype(zero)>, {dim3(p->n, p->count), THREADS, stream}, *p);
    });
}
