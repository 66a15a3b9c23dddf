// What the kernels of the reduction to a band share: its scratch, and products of its pieces.
//
// A panel's Q is I − U Vᴴ, and the rest of the matrix becomes Qᴴ A Q = A − V Wᴴ − W Vᴴ, where
// Y = A U and W = Y − ½ V Uᴴ Y. These tall matrices are kept as squares, one for each tier of 32
// rows of A, with zeros past its end.
#pragma once

#include "daemon/cuda/kernels/hopper/fragment.cuh"
#include "daemon/cuda/kernels/hopper/letter.cuh"
#include "daemon/cuda/kernels/hopper/twostage.h"

#include <algorithm>

static_assert(BAND == WARP);
constexpr int BAND_WARPS = 8, BAND_THREADS = BAND_WARPS * WARP;

// A factor is read from shared memory without conflicts if its inner index is the first.
template <class T> struct alignas(16) Square {
    Wide<T> at[BAND][BAND + 2 / PARTS<T>];
};

// A term of a sum, by columns.
template <class T> struct Term {
    T at[BAND][BAND];
};

// V and W are the last panel's, by columns, and U is the present one's, by rows.
template <class T> struct Tier {
    Square<T> v, w, u;
};

// The lower triangle of the rest of the matrix, cut into strips of columns, and those into tiers.
// Each block takes an equal run of these pieces, strip after strip. A strip counts one piece more
// than it has, for the time that a block takes to begin on it.
template <class T> struct Strips {
    static constexpr int WIDTH = BAND_WARPS * Fragment<T>::ROWS, SQUARES = WIDTH / BAND;
    // Other jobs' kernels wait for a run to end.
    static constexpr int LONGEST_RUN = 48;
    int first_tier, tiers, count, run, blocks;

    Strips(int n, int first_row, int multiprocessors)
        : first_tier(first_row / BAND), tiers(ceiling(n - first_row, BAND)),
          count(ceiling(tiers, SQUARES)), run(ceiling(start(count), most_blocks(multiprocessors))),
          blocks(ceiling(start(count), run))
    {
    }
    int most_blocks(int multiprocessors) const
    {
        return multiprocessors * ceiling(start(count), multiprocessors * LONGEST_RUN);
    }
    __host__ __device__ int start(int strip) const
    {
        return strip * (tiers + 1) - SQUARES * (strip * (strip - 1) / 2);
    }
    // Tiers count from the top of the rest.
    INLINE int piece(int strip, int tier) const
    {
        return start(strip) + tier - strip * SQUARES;
    }
    // Numbers what a block finds for one square of a strip's columns.
    static INLINE int column_term(int block, int strip, int square)
    {
        return (block + strip) * SQUARES + square;
    }
};

// A panel's blocks gather so many letters in one round.
constexpr int ROUND_LETTERS = 4 * BAND_WARPS;
template <class T> using Mailbox = Letter<T>[WARP];

template <class T> struct Banding {
    // These start as zeros.
    Mailbox<T> *mailboxes;
    Tier<T> *tiers;
    Square<T> *v; // the present panel's, by columns
    size_t cleared_bytes;

    Term<Wide<T>> *y, *inner_terms, *inner; // the last is Uᴴ Y
    Term<T> *row_terms, *column_terms;      // of Y
    size_t bytes = 0;

    Banding(int n, int multiprocessors, char *base)
    {
        const auto carve = [&](auto *&array, size_t count) {
            using Pointer = std::remove_reference_t<decltype(array)>;
            array = static_cast<Pointer>(layout_carve(base, &bytes, count * sizeof *array));
        };
        const Strips<T> all(n, 0, multiprocessors);
        carve(mailboxes, 2 * std::max(ceiling(n, BAND_THREADS) + 1, ROUND_LETTERS));
        carve(tiers, all.tiers + all.SQUARES);
        carve(v, all.tiers);
        cleared_bytes = bytes;
        carve(y, all.tiers);
        carve(inner_terms, all.tiers);
        carve(inner, 1);
        carve(row_terms, all.start(all.count));
        carve(column_terms, (all.most_blocks(multiprocessors) + all.count) * all.SQUARES);
    }
};

// A sum of products of 32 by 32, spread over the block.
template <class T> class BlockSum
{
    static constexpr int ROWS = Fragment<T>::ROWS, GROUPS = BAND / ROWS;
    const int top = threadIdx.x / WARP % GROUPS * ROWS;
    const int left = threadIdx.x / WARP / GROUPS * PARTS<T> * TILE;
    Fragment<T> sums[PARTS<T>] = {};

  public:
    // a(row, k) and b(k, column) give the factors' entries.
    template <class A, class B> INLINE void add(A a, B b)
    {
#pragma unroll
        for (int first = 0; first < BAND; first += TILE) {
            const auto rows = Fragment<T>::of([&](int i, int k) { return a(top + i, first + k); });
#pragma unroll
            for (int tile = 0; tile < PARTS<T>; tile++)
                sums[tile].add_product(rows, Factor<T>::of([&](int k, int j) {
                                           return b(first + k, left + tile * TILE + j);
                                       }));
        }
    }
    // Calls visit(entry, row, column).
    template <class Visit> INLINE void each(Visit visit)
    {
#pragma unroll
        for (int tile = 0; tile < PARTS<T>; tile++)
            sums[tile].each(
                [&](Wide<T> x, int i, int j) { visit(x, top + i, left + tile * TILE + j); });
    }
};
