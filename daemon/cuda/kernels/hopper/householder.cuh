// Householder's reduction to tridiagonal form, as in LAPACK's ?hetd2, with the whole matrix held
// in registers and shared memory.
//
// A team of warps owns a few adjacent columns, whole. Every team builds the same reflector, so a
// step needs just one exchange: for each of its columns, a team posts the product with the
// reflector and the entry in the next row. The rank-2 update is put off until the next step, where
// it shares a pass over the matrix with that step's product.
//
// The matrix sits in the bottom right corner of a frame of fixed order, so that padding looks like
// rows that are already reduced. Teams are numbered from the right, and drop out from the left.
#pragma once

#include "daemon/cuda/kernels/hopper/exchange.cuh"
#include "daemon/cuda/kernels/hopper/reflector.cuh"
#include "daemon/cuda/kernels/hopper/sums.cuh"
#include "daemon/cuda/kernels/problem.cuh"

// A team has WARPS warps, whose threads hold R rows each of C columns: DISTANT of them in global
// memory, where the L2 cache keeps them, SPILLED in shared memory, and the rest in registers. A
// block has TEAMS teams. The reduction can go on until LAST rows are left.
template <class Scalar, int WARPS_, int R_, int C_, int TEAMS_, int LAST_, int SPILLED_ = 0,
          int DISTANT_ = 0>
struct Shape {
    using T = Scalar;
    static constexpr int WARPS = WARPS_, R = R_, C = C_, TEAMS = TEAMS_, LAST = LAST_;
    static constexpr int SPILLED = SPILLED_, DISTANT = DISTANT_, TEAM = WARPS * WARP,
                         ORDER = TEAM * R;
    static constexpr int SUMS = C <= 2 ? C : C <= 4 ? 4 : C <= 8 ? 8 : C <= 16 ? 16 : 32;
    static constexpr size_t DISTANT_BYTES = size_t(ORDER / C) * DISTANT * ORDER * sizeof(T);

    // Those that own column k or a later one.
    static INLINE int teams_at(int k)
    {
        return (ORDER - 1 - k) / C + 1;
    }
};

// An order-n matrix, whole, and where its results go. `v` may be NULL, or `a` unless the exchange
// is the grid's. If S::LAST rows are left, they are written back to `a`, as scaled.
template <class T> struct Reducible {
    T *a, *v, *tau;
    double *d, *e;
    int n, ld;
    int exponent;
    bool is_zero;
};

template <class S, template <class> class Exchange> class Householder
{
    using T = typename S::T;
    static constexpr int R = S::R, C = S::C, TEAM = S::TEAM;

    struct Owned {
        T y, v; // in the rows that have the numbers of the team's columns
    };
    struct TeamShared {
        Owned owned[C];
        T products[S::WARPS][S::SUMS], next_row[C], y_k, alpha;
        Real<T> dots[S::WARPS], norms[S::WARPS];
        T spilled[S::SPILLED ? S::SPILLED * S::ORDER : 1];
    };

  public:
    struct Shared {
        typename Exchange<S>::Shared exchange;
        TeamShared teams[S::TEAMS];
    };

    // `scratch` has the distant columns, and then the exchange's slots.
    INLINE Householder(const Reducible<T> &problem, Shared &shared, char *scratch)
        : m(problem), first(S::ORDER - problem.n),
          exchange(shared.exchange, first, scratch + S::DISTANT_BYTES), team(threadIdx.x / TEAM),
          t(threadIdx.x % TEAM), left(S::ORDER - (Exchange<S>::block() * S::TEAMS + team + 1) * C),
          own(shared.teams[team]),
          distant(reinterpret_cast<T *>(scratch) + left / C * S::DISTANT * S::ORDER + t)
    {
    }

    INLINE void run()
    {
        load();
        exchange.begin();
        if (first < left + C)
            run_groups<0>(first);
    }

  private:
    const Reducible<T> m;
    const int first; // of the frame's rows and columns that the matrix has
    const Exchange<S> exchange;
    const int team, t, left;
    TeamShared &own;
    T *const distant;
    T held[C - S::SPILLED - S::DISTANT][R];
    // Before step k: the reflector of step k − 1, y = A v, and column k without that update.
    T tau = {}, v[R], y[R], x[R];

    INLINE T &entry(int c, int r)
    {
        const int spilled = c - S::DISTANT, in_registers = spilled - S::SPILLED;
        return spilled < 0        ? distant[(c * R + r) * TEAM]
               : in_registers < 0 ? own.spilled[(spilled * R + r) * TEAM + t]
                                  : held[in_registers < 0 ? 0 : in_registers][r];
    }
    INLINE int row(int r) const
    {
        return r * TEAM + t;
    }
    INLINE T &at(T *matrix, int i, int j) const
    {
        return matrix[(j - first) * m.ld + i - first];
    }
    INLINE bool is_scribe() const
    {
        return left == S::ORDER - C && t == 0;
    }
    // Barrier 1 is the exchange's, and each team has one of those after it.
    INLINE void team_barrier() const
    {
        if constexpr (S::WARPS == 1)
            __syncwarp();
        else
            named_barrier(2 + team, TEAM);
    }
    // The team's sum, in two parts with a team barrier between them.
    INLINE Real<T> begin_sum(Real<T> part, Real<T> *partial) const
    {
        const Real<T> sum = lane_sum(part);
        if (S::WARPS > 1 && lane() == 0)
            partial[t / WARP] = sum;
        return sum;
    }
    static INLINE Real<T> end_sum(Real<T> begun, const Real<T> *partial)
    {
        return S::WARPS > 1 ? sum_of<S::WARPS>(partial) : begun;
    }

    INLINE void load()
    {
        const Scaling<T> scaled(m.exponent);
        const auto read = [&](int i, int j) {
            return i >= first && j >= first && !m.is_zero ? scaled(at(m.a, i, j)) : T{};
        };
#pragma unroll
        for (int r = 0; r < R; r++) {
#pragma unroll
            for (int c = 0; c < C; c++)
                entry(c, r) = read(row(r), left + c);
            x[r] = read(row(r), first);
            v[r] = y[r] = T{};
        }
        if (t < C)
            own.owned[t] = {};
        team_barrier();
    }

    // Rows come in groups of one for each thread. Step k needs those from G = k / TEAM on, and
    // each G has code of its own, so that registers are indexed by constants.
    template <int G> INLINE void run_groups(int k)
    {
        for (; k < (G + 1) * TEAM; k++)
            if (!step<G>(k))
                return;
        if constexpr ((G + 1) * TEAM < S::ORDER - S::LAST)
            run_groups<G + 1>(k);
        else if constexpr (S::LAST > 0)
            hand_over<G + 1>(k);
    }

    // Brings x up to date. Then y is such that the update is A −= y vᴴ + τ̄ v (old y)ᴴ.
    template <int G> INLINE void finish_reflector(int k)
    {
        Real<T> dot[2] = {};
#pragma unroll
        for (int r = G; r < R; r++) {
            dot[r & 1] = dot_add(v[r], y[r], dot[r & 1]);
            if (unsigned(row(r) - left) < C)
                own.owned[row(r) - left] = {y[r], v[r]};
        }
        if (row(G) == k)
            own.y_k = y[G];
        const Real<T> begun = begin_sum(R - G > 1 ? dot[0] + dot[1] : dot[G & 1], own.dots);
        team_barrier();
        const Real<T> weight = dot_add(tau, tau, 0) * end_sum(begun, own.dots);
        const T across = conjugate(tau * own.y_k);
#pragma unroll
        for (int r = G; r < R; r++) {
            y[r] = tau * y[r] - v[r] * weight;
            x[r] = multiply_add(-v[r], across, x[r] - y[r]);
        }
    }

    template <int G> INLINE void update_column(int c, const T (&weighted)[R])
    {
        const Owned o = own.owned[c];
#pragma unroll
        for (int r = G; r < R; r++)
            entry(c, r) = multiply_add(-y[r], conjugate(o.v),
                                       multiply_add(-weighted[r], conjugate(o.y), entry(c, r)));
    }

    template <int G> INLINE void weigh(T (&weighted)[R]) const
    {
#pragma unroll
        for (int r = G; r < R; r++)
            weighted[r] = conjugate(tau) * v[r];
    }

    // Leaves in x what lies below the subdiagonal, and returns this thread's part of its square.
    template <int G> INLINE Real<T> split_column(int k)
    {
        if (row(G) == k && left == S::ORDER - C)
            m.d[k - first] = real(x[G]);
        Real<T> square[2] = {};
#pragma unroll
        for (int r = G; r < R; r++) {
            if (r <= G + 1 && row(r) == k + 1)
                own.alpha = x[r];
            if (r <= G + 1 && row(r) <= k + 1)
                x[r] = T{};
            square[r & 1] = dot_add(x[r], x[r], square[r & 1]);
        }
        return R - G > 1 ? square[0] + square[1] : square[G & 1];
    }

    template <int G> INLINE void update_and_multiply(int k)
    {
        T weighted[R], products[S::SUMS] = {};
        weigh<G>(weighted);
#pragma unroll
        for (int c = 0; c < C; c++) {
            update_column<G>(c, weighted);
#pragma unroll
            for (int r = G; r < R; r++)
                products[c] = multiply_add(conjugate(entry(c, r)), x[r], products[c]);
        }
        const T sum = lane_sums(products);
        if (lane() % (WARP / S::SUMS) == 0)
            own.products[t / WARP][lane() / (WARP / S::SUMS)] = sum;
#pragma unroll
        for (int r = G; r < R && r <= G + 1; r++)
            if (row(r) == k + 1)
#pragma unroll
                for (int c = 0; c < C; c++)
                    own.next_row[c] = conjugate(entry(c, r));
    }

    INLINE void post(int k)
    {
        const int c = t % S::SUMS, copies = exchange.copies(k);
        if (c >= C || t / S::SUMS >= copies)
            return;
        const Entry<T> mine = {sum_of<S::WARPS>(&own.products[0][c], S::SUMS), own.next_row[c]};
        for (int copy = t / S::SUMS; copy < copies; copy += TEAM / S::SUMS)
            exchange.post(k, left + c, mine, copy);
    }

    template <int G> INLINE void record(int k, const Reflector<T> &h)
    {
        tau = h.tau;
#pragma unroll
        for (int r = G; r < R; r++)
            v[r] = r <= G + 1 && row(r) == k + 1 ? make<T>(1) : x[r] * h.scale;
        if (is_scribe()) {
            m.e[k - first] = h.beta;
            m.tau[k - first] = tau;
        }
        if (m.v && k >= left)
#pragma unroll
            for (int r = G; r < R; r++)
                if (row(r) > k)
                    at(m.v, row(r), k) = v[r];
    }

    // Returns whether the team has more to do.
    template <int G> INLINE bool step(int k)
    {
        finish_reflector<G>(k);
        const Real<T> square = split_column<G>(k);
        if (k == S::ORDER - 1)
            return false;
        const Real<T> begun = begin_sum(square, own.norms);
        update_and_multiply<G>(k);
        team_barrier();
        post(k);

        // The square root and the divisions take place while the exchange is under way.
        const auto h = Reflector<T>::from(own.alpha, end_sum(begun, own.norms));
        record<G>(k, h);
        if (k == left + C - 1) {
            exchange.leave(k);
            return false;
        }
        Entry<T> got[R];
        exchange.template receive<G>(k, t, got);
#pragma unroll
        for (int r = G; r < R; r++) {
            const bool live = r > G || row(r) > k;
            x[r] = live ? got[r].next : T{};
            y[r] = live ? multiply_add(got[r].product, h.scale, x[r]) : T{};
        }
        return true;
    }

    template <int G> INLINE void hand_over(int k)
    {
        finish_reflector<G>(k);
        T weighted[R];
        weigh<G>(weighted);
#pragma unroll
        for (int c = 0; c < C; c++) {
            update_column<G>(c, weighted);
#pragma unroll
            for (int r = G; r < R; r++)
                if (left + c >= k)
                    at(m.a, row(r), left + c) = entry(c, r);
        }
    }
};
