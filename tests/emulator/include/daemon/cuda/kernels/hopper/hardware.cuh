// Stands in for the header of the same name.
#pragma once

#include "daemon/cuda/kernels/scalar.cuh"
#include "tests/emulator/threads.h"

#include <cassert>

using emulator::cluster_barrier;

inline void count_spin(int spins)
{
    if (spins > 0)
        emulator::spin();
}

inline void named_barrier(int number, int threads)
{
    emulator::block_barrier(number, threads, 0);
}

inline double2 tensor_product(double a, double b)
{
    double left[32], right[32];
    memcpy(left, emulator::exchange(__double_as_longlong(a)), sizeof left);
    memcpy(right, emulator::exchange(__double_as_longlong(b)), sizeof right);
    const unsigned lane = threadIdx.x % 32;
    double2 d = {};
    for (int k = 0; k < 4; k++) {
        d.x = fma(left[lane / 4 * 4 + k], right[lane % 4 * 8 + k], d.x);
        d.y = fma(left[lane / 4 * 4 + k], right[lane % 4 * 8 + 4 + k], d.y);
    }
    return d;
}

inline void tensor_add(double (&sum)[4], const double (&a)[4], double2 b)
{
    const double own[] = {a[0], a[1], a[2], a[3], b.x, b.y};
    double all[6][32];
    for (int part = 0; part < 6; part++)
        memcpy(all[part], emulator::exchange(__double_as_longlong(own[part])), sizeof all[part]);
    const unsigned lane = threadIdx.x % 32;
    for (int e = 0; e < 4; e++)
        for (int k = 0; k < 8; k++)
            sum[e] = fma(all[e / 2 * 2 + k % 2][lane / 4 * 4 + k / 2],
                         all[4 + k % 2][(lane % 4 * 2 + e % 2) * 4 + k / 2], sum[e]);
}

inline double rough_reciprocal(double x)
{
    return 1 / x * (1 - 0x1p-20);
}

inline double rough_inverse_root(double x)
{
    return 1 / sqrt(x) * (1 - 0x1p-20);
}

inline void fetch(void *to, const void *from)
{
    assert((uintptr_t(to) | uintptr_t(from)) % 16 == 0);
    memcpy(to, from, 16);
}

inline void close_fetches()
{
}

template <int PENDING> void await_fetches()
{
}

template <int COUNT> Words<COUNT> load_relaxed(const Words<COUNT> *from)
{
    return *from;
}

template <int COUNT> void store_relaxed(Words<COUNT> *to, Words<COUNT> x)
{
    *to = x;
    emulator::note_progress();
}

struct alignas(8) Arrivals {
    int32_t bytes_due;
    uint16_t phase, expected;

    void open()
    {
        *this = {};
    }
    void expect(int bytes)
    {
        assert(!expected);
        expected = true;
        arrive(-bytes);
    }
    void await(int wanted) const
    {
        while (phase % 2 == wanted % 2)
            emulator::spin();
    }
    template <int COUNT> void send(int block, Words<COUNT> *to, Words<COUNT> x)
    {
        *in_block(to, block) = x;
        in_block(this, block)->arrive(sizeof x);
    }

  private:
    template <class T> static T *in_block(T *own, int block)
    {
        const size_t offset = reinterpret_cast<char *>(own) - emulator::shared_memory();
        return reinterpret_cast<T *>(emulator::shared_memory(block) + offset);
    }
    void arrive(int bytes)
    {
        bytes_due -= bytes;
        if (expected && bytes_due == 0)
            phase++, expected = false;
        emulator::note_progress();
    }
};
