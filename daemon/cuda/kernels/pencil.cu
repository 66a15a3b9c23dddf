// Moves a problem between a client's arrays and a workspace. A block takes one column of one
// matrix. Complex entries move as pairs of reals, so they need only a real's alignment.
#include "daemon/cuda/kernels/kernels.h"

namespace
{

constexpr int THREADS = 256;

template <class Real> struct Matrix {
    Real *data;
    int64_t ld; // in reals

    __device__ Real *column(int j) const
    {
        return data + j * ld;
    }
};

template <class Real> struct Problem {
    int n, parts; // reals in an entry
    bool lower, has_vectors;
    Matrix<Real> ours[2], inputs[2], outputs[2]; // A or the vectors, then B or its factor
    Real *our_w, *w;
    verdict *outcome, *report;

    __device__ bool in_triangle(int real_row, int j) const
    {
        return lower ? real_row >= j * parts : real_row < (j + 1) * parts;
    }
};

template <class Real> __global__ void load(const __grid_constant__ Problem<Real> p)
{
    const int j = blockIdx.x;
    const Real *from = p.inputs[blockIdx.y].column(j);
    Real *__restrict__ to = p.ours[blockIdx.y].column(j);
    bool finite = true;
#pragma unroll 4
    for (int i = threadIdx.x; i < p.n * p.parts; i += THREADS) {
        const bool imaginary_diagonal = p.parts == 2 && i == 2 * j + 1;
        const Real x = p.in_triangle(i, j) && !imaginary_diagonal ? from[i] : 0;
        finite &= isfinite(x);
        to[i] = x;
    }
    if (__syncthreads_or(!finite) && threadIdx.x == 0)
        p.report->nonfinite = 1;
    if (j == 0 && blockIdx.y == 0 && threadIdx.x == 0)
        *p.outcome = {};
}

template <class Real> __global__ void inspect(const __grid_constant__ Problem<Real> p)
{
    const int j = blockIdx.x;
    const bool is_factor = blockIdx.y == 1;
    const Real *column = p.ours[blockIdx.y].column(j);
    bool finite = isfinite(p.our_w[j]);
    if (is_factor || p.has_vectors)
        for (int i = threadIdx.x; i < p.n * p.parts; i += THREADS)
            finite &= (is_factor && !p.in_triangle(i, j)) || isfinite(column[i]);
    if (!finite)
        p.outcome->nonfinite = 1;
}

// cuSOLVER leaves close neighbours swapped at times. Equal values keep their order.
template <class Real> __device__ int rank_of(const Real *w, int n, int j)
{
    const Real value = w[j];
    int rank = 0;
    for (int first = 0; first < n; first += THREADS) {
        const int i = first + threadIdx.x;
        rank += __syncthreads_count(i < n && (w[i] < value || (w[i] == value && i < j)));
    }
    return rank;
}

template <class Real> __global__ void store(const __grid_constant__ Problem<Real> p)
{
    const int j = blockIdx.x;
    const bool is_factor = blockIdx.y == 1;
    const verdict result = *p.outcome;
    if (j == 0 && !is_factor && threadIdx.x == 0)
        *p.report = result;
    if (result.info != 0 || result.nonfinite)
        return;

    const int place = is_factor ? j : rank_of(p.our_w, p.n, j);
    if (!is_factor && threadIdx.x == 0)
        p.w[place] = p.our_w[j];
    if (!p.outputs[blockIdx.y].data)
        return;
    const Real *from = p.ours[blockIdx.y].column(j);
    Real *to = p.outputs[blockIdx.y].column(place);
    for (int i = threadIdx.x; i < p.n * p.parts; i += THREADS)
        if (!is_factor || p.in_triangle(i, j))
            to[i] = from[i];
}

template <class Real>
cudaError_t launch(bool loading, const pencil &p, const view *arrays, verdict *report,
                   cudaStream_t stream)
{
    const int parts = p.type == EIGMUX_COMPLEX128 || p.type == EIGMUX_COMPLEX64 ? 2 : 1;
    const auto matrix = [=](void *data, int64_t ld) {
        return Matrix<Real>{static_cast<Real *>(data), ld * parts};
    };
    const auto clients = [=](int slot) { return matrix(arrays[slot].data, arrays[slot].ld); };
    const Problem<Real> problem = {p.n,
                                   parts,
                                   p.uplo == 'L',
                                   p.jobz == 'V',
                                   {matrix(p.a, p.n), matrix(p.b, p.n)},
                                   {clients(SLOT_A), clients(SLOT_B)},
                                   {clients(SLOT_VECTORS), clients(SLOT_FACTOR)},
                                   static_cast<Real *>(p.w),
                                   clients(SLOT_W).data,
                                   p.outcome,
                                   report};
    const dim3 grid(p.n, p.b ? 2 : 1);
    if (loading) {
        load<<<grid, THREADS, 0, stream>>>(problem);
    } else {
        inspect<<<grid, THREADS, 0, stream>>>(problem);
        store<<<grid, THREADS, 0, stream>>>(problem);
    }
    return cudaGetLastError();
}

auto launcher(const pencil *p)
{
    return p->type == EIGMUX_FLOAT64 || p->type == EIGMUX_COMPLEX128 ? launch<double>
                                                                     : launch<float>;
}

} // namespace

cudaError_t pencil_load(const pencil *p, const view arrays[SLOTS], verdict *report,
                        cudaStream_t stream)
{
    return launcher(p)(true, *p, arrays, report, stream);
}

cudaError_t pencil_store(const pencil *p, const view arrays[SLOTS], verdict *report,
                         cudaStream_t stream)
{
    return launcher(p)(false, *p, arrays, report, stream);
}
