// A whole problem in one block, from the client's arrays and back: Cholesky, reduction to standard
// form, Householder, divide and conquer, and back-transformation. Each warp holds four columns of
// whichever matrix is being worked on. Shared memory holds B's factor, with its adjoint above the
// diagonal, and a second matrix: A, then C, then the reflectors.
#include "daemon/cuda/kernels/hopper/columns.cuh"
#include "daemon/cuda/kernels/hopper/hopper.h"
#include "daemon/cuda/kernels/hopper/householder.cuh"
#include "daemon/cuda/kernels/hopper/leaf.cuh"
#include "daemon/cuda/kernels/launch.cuh"

namespace
{

struct Options {
    int n, itype;
    bool has_b, with_vectors;
};

template <class T, int R> class Fused
{
    static constexpr int C = LEAF_COLUMNS, ROWS = R * WARP, LD = ROWS + 1;
    using Reduction = Householder<Shape<T, 1, R, C, ROWS / C, 0>, BlockExchange>;

    struct alignas(16) Shared {
        findings found;
        int minor;
        double d[ROWS], e[ROWS];
        T tau[ROWS];
        typename Reduction::Shared reduction;
    };
    struct Square {
        static constexpr int PANEL = WARP, LD = Fused::LD;
        T *entries;

        INLINE T &operator()(int i, int j) const
        {
            return entries[j * LD + i];
        }
        INLINE const T *panel(int j) const
        {
            return &entries[j * LD];
        }
        INLINE T pivot(int i) const
        {
            return make<T>(1 / real((*this)(i, i)));
        }
        INLINE void set_both(int i, int j, T x) const
        {
            (*this)(j, i) = conjugate(x);
            (*this)(i, j) = i == j ? make<T>(real(x)) : x;
        }
    };

  public:
    static size_t bytes(int n)
    {
        return sizeof(Shared) + 2 * n * LD * sizeof(T) + Leaf<R>::bytes(n);
    }

    INLINE Fused(const Options &options, const Client<T> &arrays)
        : o(options), n(o.n), member(blockIdx.x), left(threadIdx.x / WARP * C), client(arrays),
          shared(*shared_memory<Shared>()), factor{reinterpret_cast<T *>(&shared + 1)},
          matrix{factor.entries + n * LD}, leaf(matrix.entries + n * LD, n)
    {
    }

    INLINE verdict solve()
    {
        load();
        if (o.has_b && !has_failed())
            factor_b();
        if (!has_failed())
            reduce_to_standard();
        if (!has_failed()) {
            tridiagonalize();
            solve_tridiagonal();
            back_transform();
            inspect();
        }
        const int stored = has_failed() ? 0 : store();
        return {result_of(shared.found, shared.minor, n), stored};
    }

  private:
    const Options o;
    const int n, member, left;
    const Client<T> &client;
    Shared &shared;
    const Square factor, matrix;
    const Leaf<R> leaf;
    Columns<T, R, C> columns;

    // The second barrier keeps a quick warp's next finding from a slow one's eyes.
    INLINE bool has_failed() const
    {
        __syncthreads();
        return __syncthreads_or(result_of(shared.found, shared.minor, n) != 0);
    }

    template <class Visit> INLINE void each(Visit visit)
    {
        columns.each(left, [&](T &x, int i, int j) {
            if (i < n && j < n)
                visit(x, i, j);
        });
    }

    template <class Read> INLINE void fill(Read read)
    {
        columns.each(left, [&](T &x, int i, int j) { x = i < n && j < n ? read(i, j) : T{}; });
    }

    INLINE void load()
    {
        if (threadIdx.x == 0)
            shared.found = {}, shared.minor = 0;
        Columns<T, R, C> b;
        b.each(left, [&](T &x, int i, int j) {
            x = o.has_b && i < n && j < n && client.names(i, j) ? client.b.read(member, i, j) : T{};
        });
        fill([&](int i, int j) { return client.names(i, j) ? client.a.read(member, i, j) : T{}; });
        bool finite = true;
        const auto keep_in = [&](Square square) {
            return [&, square](T x, int i, int j) {
                finite &= is_finite(x);
                if (i < n && j < n && client.names(i, j))
                    square.set_both(i, j, x);
            };
        };
        b.each(left, keep_in(factor));
        columns.each(left, keep_in(matrix));
        if (__syncthreads_or(!finite) && threadIdx.x == 0)
            shared.found.nonfinite = 1;
    }

    // Right-looking. The warp that holds column k finishes it, and the later columns subtract it.
    INLINE void factor_b()
    {
        fill([&](int i, int j) { return factor(i, j); });
        __syncthreads();
        for (int first = 0; first < n; first += C) {
#pragma unroll
            for (int c = 0; c < C; c++) {
                const int k = first + c;
                if (k >= n)
                    break;
                if (first == left)
                    finish_column(columns.x[c], k);
                __syncthreads();
                if (first <= left)
                    each([&](T &x, int i, int j) {
                        x = multiply_add(-factor(i, k), conjugate(factor(j, k)), x);
                    });
            }
        }
    }

    INLINE void finish_column(const T (&x)[R], int k)
    {
        const Real<T> pivot = shuffle(real(k < WARP ? x[0] : x[R - 1]), k % WARP);
        const Real<T> scale = rsqrt(pivot);
        if (!(pivot > 0) && lane() == 0 && shared.minor == 0)
            shared.minor = k + 1;
#pragma unroll
        for (int r = 0; r < R; r++)
            if (const int i = r * WARP + lane(); i >= k && i < n)
                factor.set_both(i, k, x[r] * scale);
    }

    INLINE void reduce_to_standard()
    {
        fill([&](int i, int j) { return matrix(i, j); });
#pragma unroll 1
        for (int side = 0; o.has_b && side < 2; side++) {
            if (o.itype == 1)
                columns.template sweep<true, true>(factor, n);
            else
                columns.template sweep<false, false>(factor, n);
            if (side == 0) {
                each([&](T x, int i, int j) { matrix(i, j) = x; });
                __syncthreads();
                fill([&](int i, int j) { return conjugate(matrix(j, i)); });
            }
        }
        __syncthreads();
        Surveyor surveyor;
        each([&](T x, int i, int j) {
            if (i >= j) {
                surveyor.see(x, i == j);
                matrix.set_both(i, j, x);
            }
        });
        surveyor.report(shared.found);
    }

    INLINE void tridiagonalize()
    {
        const Reducible<T> problem = {
            matrix.entries,           matrix.entries, shared.tau, shared.d, shared.e, n, LD,
            scaling_of(shared.found), false};
        Reduction(problem, shared.reduction, nullptr).run();
        __syncthreads();
    }

    INLINE void solve_tridiagonal()
    {
        if (!leaf.solve(shared.d, shared.e, n, 0, 0, o.with_vectors))
            atomicOr(&shared.found.unconverged, 1);
    }

    INLINE void back_transform()
    {
        if (!o.with_vectors)
            return;
        fill([&](int i, int j) { return make<T>(leaf.vectors[j * Leaf<R>::LD + i]); });
        columns.reflect(matrix.entries, LD, shared.tau, n);
        if (o.has_b && o.itype == 3)
            columns.template sweep<true, false>(factor, n);
        else if (o.has_b)
            columns.template sweep<false, true>(factor, n);
    }

    INLINE Real<T> eigenvalue(int j) const
    {
        return unscaled(Real<T>(leaf.state[MergeState::EIGENVALUE][j]), shared.found);
    }

    INLINE void inspect()
    {
        bool finite = int(threadIdx.x) >= n || isfinite(eigenvalue(threadIdx.x));
        each([&](T x, int i, int j) {
            finite &= (!o.with_vectors || is_finite(x)) && (!o.has_b || is_finite(factor(i, j)));
        });
        if (__syncthreads_or(!finite) && threadIdx.x == 0)
            shared.found.overflowed = 1;
    }

    INLINE int store()
    {
        const window selected = select(client.wanted, n, [&](int j) { return eigenvalue(j); });
        if (contains(selected, threadIdx.x))
            client.w.write(member, threadIdx.x - selected.first, 0, eigenvalue(threadIdx.x));
        each([&](T x, int i, int j) {
            if (client.vectors.array.data && contains(selected, j))
                client.vectors.write(member, i, j - selected.first, x);
            if (client.factor.array.data && client.names(i, j))
                client.factor.write(member, i, j, factor(i, j));
        });
        return selected.count;
    }
};

template <class T, int R>
__global__ __launch_bounds__(leaf_threads(R *WARP), R == 1 && sizeof(T) < 16 ? 3 : 1) void solve(
    const Options options, const __grid_constant__ Client<T> client, verdict *verdicts)
{
    const verdict result = Fused<T, R>(options, client).solve();
    if (threadIdx.x == 0 && (result.info != 0 || client.wanted.by_value))
        verdicts[blockIdx.x] = result;
}

template <class T, int R>
cudaError_t start(const request &r, const view *arrays, int count, verdict *verdicts,
                  cudaStream_t stream)
{
    const Options o = {int(r.n), int(r.itype), arrays[SLOT_B].data != nullptr, r.jobz == 'V'};
    return launch(solve<T, R>, {dim3(count), leaf_threads(o.n), stream, Fused<T, R>::bytes(o.n)}, o,
                  Client<T>(r, arrays), verdicts);
}

} // namespace

cudaError_t fused_solve(const request *r, const view arrays[SLOTS], int count, verdict *verdicts,
                        cudaStream_t stream)
{
    static_assert(FUSED_MAX_ORDER == 2 * WARP);
    return with_type(r->type, [=](auto zero) {
        using T = decltype(zero);
        return (r->n <= WARP ? start<T, 1> : start<T, 2>)(*r, arrays, count, verdicts, stream);
    });
}
