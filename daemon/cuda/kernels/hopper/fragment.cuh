// Matrices as the tensor cores take them: in double precision, whatever the type, and spread over
// the lanes of a warp.
#pragma once

#include "daemon/cuda/kernels/hopper/hardware.cuh"
#include "daemon/cuda/kernels/warp.cuh"

#include <type_traits>

constexpr int TILE = 8;

template <class T> using Wide = std::conditional_t<IS_COMPLEX<T>, Complex<double>, double>;
template <class T> constexpr int PARTS = IS_COMPLEX<T> ? 2 : 1;

template <class To, class From> INLINE To converted(From x)
{
    return make<To>(real(x), imag(x));
}

template <class T> struct alignas(sizeof(T) < 16 ? 2 * sizeof(T) : 16) Pair {
    T first, second;
};

// A lane has two adjacent entries of one line: a row of a Fragment, or a column of a Factor.
INLINE int own_line()
{
    return lane() / 4;
}

INLINE int own_pair()
{
    return lane() % 4 * 2;
}

// A right factor, of 8 by 8, by real and imaginary part.
template <class T> struct Factor {
    double2 parts[PARTS<T>];

    template <class Entry> static INLINE Factor of(Entry entry)
    {
        const Wide<T> first = entry(own_pair(), own_line()),
                      second = entry(own_pair() + 1, own_line());
        Factor factor = {{{real(first), real(second)}}};
        if constexpr (IS_COMPLEX<T>)
            factor.parts[1] = {imag(first), imag(second)};
        return factor;
    }
};

// A left factor or a sum, of 8 columns. Its two halves are 16 real rows, or the real and imaginary
// parts of 8 complex ones.
template <class T> struct Fragment {
    static constexpr int LINES = 2 / PARTS<T>, ROWS = LINES * TILE;
    double x[4];

    // Of this lane's entries, in row own_line() + 8 line and column own_pair() + which.
    INLINE Wide<T> get(int line, int which) const
    {
        return make<Wide<T>>(x[2 * line + which], x[2 + which]);
    }
    template <class U> INLINE void set(int line, int which, U value)
    {
        x[2 * line + which] = real(value);
        if constexpr (IS_COMPLEX<T>)
            x[2 + which] = imag(value);
    }
    INLINE Pair<T> get_pair(int line) const
    {
        return {converted<T>(get(line, 0)), converted<T>(get(line, 1))};
    }
    INLINE void set_pair(int line, const Pair<T> &pair)
    {
        set(line, 0, pair.first);
        set(line, 1, pair.second);
    }

    // Calls visit(entry, row, column) for this lane's entries, and keeps what it does to them.
    template <class Visit> INLINE void each(Visit visit)
    {
#pragma unroll
        for (int k = 0; k < 2 * LINES; k++) {
            Wide<T> entry = get(k / 2, k % 2);
            visit(entry, own_line() + k / 2 * TILE, own_pair() + k % 2);
            set(k / 2, k % 2, entry);
        }
    }
    template <class Entry> static INLINE Fragment of(Entry entry)
    {
        Fragment fragment = {};
        fragment.each([&](Wide<T> &own, int i, int j) { own = entry(i, j); });
        return fragment;
    }

    INLINE void add_product(const Fragment &a, const Factor<T> &b)
    {
        tensor_add(x, a.x, b.parts[0]);
        if constexpr (IS_COMPLEX<T>)
            tensor_add(x, {-a.x[2], -a.x[3], a.x[0], a.x[1]}, b.parts[1]);
    }
};
