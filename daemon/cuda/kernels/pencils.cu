// Moves results from a workspace to a client's arrays, and checks them on the way. A block takes
// one column (x) of one problem (y), in the vectors (z = 0) or in B's factor.
#include "daemon/cuda/kernels/launch.cuh"
#include "daemon/cuda/kernels/problem.cuh"

namespace
{

constexpr int THREADS = 128;

template <class T> INLINE Real<T> eigenvalue(const pencils &p, int member, int j)
{
    return static_cast<const Real<T> *>(p.w)[size_t(member) * p.ld + j];
}

template <class T> INLINE Real<T> clients_eigenvalue(const pencils &p, int member, int j)
{
    return unscaled(eigenvalue<T>(p, member, j), p.findings[member]);
}

template <class T> __global__ void inspect(const pencils p)
{
    const int j = blockIdx.x, member = blockIdx.y;
    const bool is_factor = blockIdx.z;
    const T *column = column_of<T>(p, is_factor ? p.b : p.a, member, j);
    bool finite = isfinite(clients_eigenvalue<T>(p, member, j));
    if (is_factor || j < p.vectors.count)
        for (int i = (is_factor ? j : 0) + threadIdx.x; i < p.n; i += THREADS)
            finite &= is_finite(column[i]);
    if (!finite)
        p.findings[member].overflowed = 1;
}

// cuSOLVER leaves close neighbours swapped at times. Equal values keep their order.
template <class T> INLINE int rank_of(const pencils &p, int member, int j)
{
    const Real<T> value = eigenvalue<T>(p, member, j);
    return count_in_block(p.n, [&](int i) {
        const Real<T> other = eigenvalue<T>(p, member, i);
        return other < value || (other == value && i < j);
    });
}

template <class T> INLINE window selected_of(const pencils &p, const selection &wanted, int member)
{
    return select(wanted, p.n, [&](int i) { return clients_eigenvalue<T>(p, member, i); });
}

template <class T>
__global__ void report_window(const pencils p, const selection wanted, window *to)
{
    const window selected = selected_of<T>(p, wanted, 0);
    if (threadIdx.x == 0)
        *to = selected;
}

template <class T> __global__ void store(const pencils p, const Client<T> client, verdict *verdicts)
{
    const int j = blockIdx.x, member = blockIdx.y;
    const int result = result_of(p.findings[member], p.minors[member], p.n);
    if (blockIdx.z) {
        for (int i = threadIdx.x; result == 0 && i < p.n; i += THREADS)
            if (client.names(i, j))
                client.factor.write(member, i, j,
                                    i >= j ? column_of<T>(p, p.b, member, j)[i]
                                           : conjugate(column_of<T>(p, p.b, member, i)[j]));
        return;
    }
    const window selected = result == 0 ? selected_of<T>(p, client.wanted, member) : window{};
    if (j == 0 && threadIdx.x == 0)
        verdicts[member] = {result, selected.count};
    const int rank = rank_of<T>(p, member, j), place = rank - selected.first;
    if (!contains(selected, rank))
        return;
    if (threadIdx.x == 0)
        client.w.write(member, place, 0, clients_eigenvalue<T>(p, member, j));
    if (client.vectors.array.data)
        for (int i = threadIdx.x; i < p.n; i += THREADS)
            client.vectors.write(member, i, place,
                                 column_of<T>(p, p.a, member, j - p.vectors.first)[i]);
}

template <class T> __global__ void point(const pencils p, void **pointers)
{
    for (int member = threadIdx.x; member < p.count; member += blockDim.x)
        pointers[member] = column_of<T>(p, p.b, member, 0);
}

Launch by_columns(const pencils *p, bool with_b, cudaStream_t stream)
{
    return {dim3(p->n, p->count, with_b ? 2 : 1), THREADS, stream};
}

} // namespace

cudaError_t pencils_point(const pencils *p, void **pointers, cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        return launch(point<decltype(zero)>, {1, THREADS, stream}, *p, pointers);
    });
}

cudaError_t pencils_select(const pencils *p, const request *r, window *selected,
                           cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        return launch(report_window<decltype(zero)>, {1, THREADS, stream}, *p, selection_of(r),
                      selected);
    });
}

cudaError_t pencils_store(const pencils *p, const request *r, const view arrays[SLOTS],
                          verdict *verdicts, cudaStream_t stream)
{
    return with_type(p->type, [=](auto zero) {
        using T = decltype(zero);
        TRY_CUDA(launch(inspect<T>, by_columns(p, p->b, stream), *p));
        return launch(store<T>, by_columns(p, arrays[SLOT_FACTOR].data, stream), *p,
                      Client<T>(*r, arrays), verdicts);
    });
}
