// One merge of Cuppen's divide and conquer: the eigenpairs of D + ρ z zᵀ, with the vectors of Gu
// and Eisenstat (SIAM J. Matrix Anal. Appl. 16, 1995). It is in double precision for every type.
//
// There are five phases, with a barrier after each. The first two take a thread for each entry,
// and the rest a group of lanes. Nothing is compacted: a deflated entry stays in its place, with a
// far pole of weight 0, and its rotation is folded into the update matrix. So no phase is serial,
// and every shape is known before the launch.
//
// The first and last rows of the vectors are carried along, since they alone make the next z. So
// the eigenvalues need no matrix product, and are the same with vectors and without.
#pragma once

#include "daemon/cuda/kernels/hopper/secular.cuh"
#include "daemon/cuda/kernels/problem.cuh"

// Arrays over a run of rows, each of which belongs to one merge.
class MergeState
{
  public:
    // The first three are in the order of the rows, and the rest in that of the sorted poles.
    enum Number {
        EIGENVALUE,
        FIRST_ROW,
        LAST_ROW,
        VALUE,
        Z,
        POLE,
        WEIGHT,
        HEAD,
        TAIL,
        ORIGIN,
        OFFSET,
        ANCHOR,
        Z_HAT,
        NUMBERS
    };
    enum Index { SOURCE, LEADER, UPPER, INDICES };
    // The last two arrays are not needed until the roots are known.
    static constexpr int INDEX_BYTES = ceiling<int>(INDICES, 2) * sizeof(double);
    static constexpr int ROW_BYTES = INDEX_BYTES + NUMBERS * sizeof(double);
    static constexpr int ROOT_ROW_BYTES = INDEX_BYTES + ANCHOR * sizeof(double);

    INLINE MergeState(void *memory, int all_rows)
        : numbers(static_cast<double *>(memory) + INDEX_BYTES / sizeof(double) * all_rows),
          indices(static_cast<int *>(memory)), rows(all_rows)
    {
    }
    INLINE MergeState from(int row) const
    {
        MergeState rest = *this;
        rest.numbers += row;
        rest.indices += row;
        return rest;
    }
    INLINE double *operator[](Number array) const
    {
        return numbers + array * rows;
    }
    INLINE int *operator[](Index array) const
    {
        return indices + array * rows;
    }

  private:
    double *numbers;
    int *indices;
    int rows;
};

struct Merge {
    using S = MergeState;
    static constexpr double FAR = 1e100;
    // Far below the scaled matrix's rounding. It keeps cubes of reciprocals in range.
    static constexpr double NEGLIGIBLE = 1e-40;

    MergeState s;
    int size, half; // `half` rows are the first block's; the second may be empty
    double coupling;

    // The merge of `width` rows from `begin`, of a tridiagonal matrix that has n.
    INLINE Merge(MergeState state, const double *e, int n, int begin, int width)
        : s(state), size(max(min(width, n - begin), 0)), half(min(width / 2, size)),
          coupling(half < size ? e[begin + half - 1] : 0)
    {
    }

    INLINE double rho() const
    {
        return 2 * fabs(coupling);
    }

    // It follows the merge's own scale, as a graded matrix needs.
    INLINE double tolerance(const MergeState &halves) const
    {
        const double *d = halves[S::EIGENVALUE];
        const double largest = fmax(fmax(fabs(d[0]), fabs(d[half - 1])),
                                    fmax(fabs(d[half < size ? half : 0]), fabs(d[size - 1])));
        return fmax(DBL_EPSILON * fmax(largest, rho()), NEGLIGIBLE);
    }

    // Moves row i of the two sorted halves to its place among all, and drops a negligible z.
    INLINE void sort(const MergeState &halves, int i, double tolerance) const
    {
        const double *d = halves[S::EIGENVALUE], value = d[i];
        const bool second = i >= half;
        int low = second ? 0 : half, high = second ? half : size;
        while (low < high) {
            const int middle = (low + high) / 2;
            if (second ? d[middle] <= value : d[middle] < value)
                low = middle + 1;
            else
                high = middle;
        }
        const int p = i + low - half;
        const double head = halves[S::FIRST_ROW][i], tail = halves[S::LAST_ROW][i];
        const double z = M_SQRT1_2 * (!second ? tail : coupling < 0 ? -head : head);
        s[S::VALUE][p] = value;
        s[S::Z][p] = rho() * fabs(z) > tolerance ? z : 0;
        s[S::SOURCE][p] = i;
        s[S::HEAD][p] = second ? 0 : head;
        s[S::TAIL][p] = second || half == size ? tail : 0;
    }

    // Poles that round to the same multiple of the tolerance count as equal. The first that has a
    // z leads them, and takes all their weight. Each later one deflates, with a vector that is
    // ORIGIN times z on the earlier ones and OFFSET on itself.
    INLINE void deflate(int p, double tolerance) const
    {
        const double *value = s[S::VALUE], *z = s[S::Z], per_tolerance = reciprocal(tolerance);
        const auto cell = [&](int q) { return rint(value[q] * per_tolerance); };
        const double own_cell = cell(p), square = z[p] * z[p];
        double before = 0, weight = square;
        int leader = p, next = p + 1;
        for (int q = p - 1; square > 0 && q >= 0 && cell(q) == own_cell; q--) {
            before = fma(z[q], z[q], before);
            leader = z[q] != 0 ? q : leader;
        }
        const bool leads = square > 0 && leader == p;
        for (; leads && next < size && (z[next] == 0 || cell(next) == own_cell); next++)
            weight = fma(z[next], z[next], weight);

        s[S::LEADER][p] = leader;
        s[S::UPPER][p] = next < size ? next : -1;
        s[S::POLE][p] = leads ? value[p] : FAR;
        s[S::WEIGHT][p] = leads ? weight : 0;
        s[S::ORIGIN][p] = leader == p ? 0 : z[p] / sqrt(before * (before + square));
        s[S::OFFSET][p] = leader == p ? 1 : -sqrt(before / (before + square));
    }

    // In the phases below every lane of a warp takes part, and a group's p may be past the end.

    INLINE bool has_root(int p) const
    {
        return p < size && s[S::WEIGHT][p] > 0;
    }

    // Returns whether it converged.
    template <int LANES> INLINE bool find_root(int p) const
    {
        const bool wanted = has_root(p);
        const Secular equation = {s[S::POLE], s[S::WEIGHT], wanted ? size : 0, rho()};
        const Root root = secular_root<LANES>(equation, p, wanted ? s[S::UPPER][p] : -1);
        if (wanted && lane() % LANES == 0) {
            s[S::ORIGIN][p] = root.origin;
            s[S::OFFSET][p] = root.offset;
            s[S::VALUE][p] = root.origin + root.offset;
        }
        return root.converged;
    }

    // The z for which the computed roots are exact, but for a common factor. It is what makes the
    // vectors orthogonal, however close the roots.
    template <int LANES> INLINE void recompute_z(int p) const
    {
        const double z = p < size ? s[S::Z][p] : 0;
        const int leader = z != 0 ? s[S::LEADER][p] : 0;
        const double pole = z != 0 ? s[S::POLE][leader] : FAR;
        double product = 1;
#pragma unroll 4
        for (int q = lane() % LANES; q < (z != 0 ? size : 0); q += LANES) {
            const double other = s[S::POLE][q];
            const double to_root = (s[S::ORIGIN][q] - pole) + s[S::OFFSET][q];
            const double factor = to_root * reciprocal(q == leader ? 1 : other - pole);
            product *= other == FAR ? 1 : factor;
        }
#pragma unroll
        for (int distance = LANES / 2; distance > 0; distance /= 2)
            product *= shuffle_xor(product, distance);
        if (p < size && lane() % LANES == 0) {
            s[S::ANCHOR][p] = pole;
            s[S::Z_HAT][p] = z != 0 ? z * sqrt(product / s[S::WEIGHT][leader]) : 0;
        }
    }

    // Writes eigenpair j in its place among the sorted: to the rows' arrays, and to a column of
    // `update` if it is among the wanted.
    template <int LANES>
    INLINE void form_vector(int j, double *update, size_t ld, window wanted) const
    {
        const int count = j < size ? size : 0, at = j < size ? j : 0;
        const bool is_root = has_root(j);
        const double value = s[S::VALUE][at], origin = s[S::ORIGIN][at], offset = s[S::OFFSET][at];
        const int leader = s[S::LEADER][at];
        const auto entry = [&](int p) {
            return is_root  ? s[S::Z_HAT][p] * reciprocal((s[S::ANCHOR][p] - origin) - offset)
                   : p == j ? offset
                   : p >= leader && p < j ? s[S::Z][p] * origin
                                          : 0;
        };
        double square = 0, head = 0, tail = 0;
        int rank = 0;
#pragma unroll 4
        for (int p = lane() % LANES; p < count; p += LANES) {
            const double u = entry(p), other = s[S::VALUE][p];
            square = fma(u, u, square);
            head = fma(u, s[S::HEAD][p], head);
            tail = fma(u, s[S::TAIL][p], tail);
            rank += other < value || (other == value && p < j);
        }
        const double scale = inverse_root(lane_sum<LANES>(square));
        head = lane_sum<LANES>(head), tail = lane_sum<LANES>(tail), rank = lane_sum<LANES>(rank);
        if (count > 0 && lane() % LANES == 0) {
            s[S::EIGENVALUE][rank] = value;
            s[S::FIRST_ROW][rank] = head * scale;
            s[S::LAST_ROW][rank] = tail * scale;
        }
#pragma unroll 4
        for (int p = lane() % LANES; p < (contains(wanted, rank) ? count : 0); p += LANES)
            update[(rank - wanted.first) * ld + s[S::SOURCE][p]] = entry(p) * scale;
    }
};
