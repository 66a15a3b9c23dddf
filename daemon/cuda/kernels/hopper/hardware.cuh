// The instructions that CUDA C++ does not spell. All inline PTX is here.
#pragma once

#include "daemon/cuda/kernels/scalar.cuh"

// Each turn of a waiting loop calls this. After many seconds it traps, and the daemon starts
// afresh.
INLINE void count_spin(int spins)
{
    if (spins == 1 << 24)
        __trap();
}

// Number 0 is __syncthreads'.
INLINE void named_barrier(int number, int threads)
{
    asm volatile("bar.sync %0, %1;" ::"r"(number), "r"(threads) : "memory");
}

INLINE void cluster_barrier()
{
    asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
}

// The warp multiplies an 8 by 4 matrix by a 4 by 8 one. Lane l gives entry (l / 4, l % 4) of the
// first and (l % 4, l / 4) of the second, and gets entries 2 (l % 4) and the next of row l / 4.
INLINE double2 tensor_product(double a, double b)
{
    double2 d;
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%4, %4};"
                 : "=d"(d.x), "=d"(d.y)
                 : "d"(a), "d"(b), "d"(0.0));
    return d;
}

// The warp adds the product of a 16 by 8 matrix and an 8 by 8 one to `sum`. With g = l / 4 and
// t = l % 4, lane l has entries 2t and 2t + 1 of rows g and g + 8 of the first and of the sum, and
// of column g of the second. The instruction orders the inner index otherwise, which does not
// matter.
INLINE void tensor_add(double (&sum)[4], const double (&a)[4], double2 b)
{
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, "
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+d"(sum[0]), "+d"(sum[1]), "+d"(sum[2]), "+d"(sum[3])
        : "d"(a[0]), "d"(a[2]), "d"(a[1]), "d"(a[3]), "d"(b.x), "d"(b.y));
}

// These two are good to about 20 bits.
INLINE double rough_reciprocal(double x)
{
    double r;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    return r;
}

INLINE double rough_inverse_root(double x)
{
    double r;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(r) : "d"(x));
    return r;
}

template <int COUNT> INLINE Words<COUNT> load_relaxed(const Words<COUNT> *from)
{
    Words<COUNT> x;
    if constexpr (COUNT == 1)
        asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];"
                     : "=l"(x.word[0])
                     : "l"(from)
                     : "memory");
    else
        asm volatile("ld.relaxed.gpu.global.v2.b64 {%0, %1}, [%2];"
                     : "=l"(x.word[0]), "=l"(x.word[1])
                     : "l"(from)
                     : "memory");
    return x;
}

template <int COUNT> INLINE void store_relaxed(Words<COUNT> *to, Words<COUNT> x)
{
    if constexpr (COUNT == 1)
        asm volatile("st.relaxed.gpu.global.b64 [%0], %1;" ::"l"(to), "l"(x.word[0]) : "memory");
    else
        asm volatile("st.relaxed.gpu.global.v2.b64 [%0], {%1, %2};" ::"l"(to), "l"(x.word[0]),
                     "l"(x.word[1])
                     : "memory");
}

INLINE uint32_t shared_address(const void *pointer)
{
    return uint32_t(__cvta_generic_to_shared(pointer));
}

// Starts a copy of 16 bytes from global to shared memory.
INLINE void fetch(void *to, const void *from)
{
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(to)), "l"(from)
                 : "memory");
}

INLINE void close_fetches()
{
    asm volatile("cp.async.commit_group;" ::: "memory");
}

// Waits for all but the last PENDING groups that this thread has closed.
template <int PENDING> INLINE void await_fetches()
{
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

// The same place in the shared memory of another block of the cluster.
INLINE uint32_t remote_address(const void *pointer, int block)
{
    uint32_t address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(address)
        : "r"(shared_address(pointer)), "r"(block));
    return address;
}

// A barrier in shared memory whose phase ends once one thread has said how many bytes to expect
// and they have arrived.
struct Arrivals {
    uint64_t state;

    // A barrier of the block or the cluster must follow.
    INLINE void open()
    {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;\n"
                     "fence.mbarrier_init.release.cluster;" ::"r"(shared_address(this))
                     : "memory");
    }
    INLINE void expect(int bytes)
    {
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(shared_address(this)),
            "r"(bytes)
            : "memory");
    }
    // Phases count from 0, and a thread must not fall two behind.
    INLINE void await(int phase)
    {
        for (int ended = 0, spins = 0; !ended; spins++) {
            asm volatile("{\n.reg .pred p;\n"
                         "mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;\n"
                         "selp.b32 %0, 1, 0, p;\n}"
                         : "=r"(ended)
                         : "r"(shared_address(this)), "r"(phase & 1)
                         : "memory");
            count_spin(spins);
        }
    }
    // To `block`'s copy of `to`, where its copy of this barrier counts it.
    template <int COUNT> INLINE void send(int block, Words<COUNT> *to, Words<COUNT> x)
    {
        const uint32_t place = remote_address(to, block), counter = remote_address(this, block);
        if constexpr (COUNT == 1)
            asm volatile(
                "st.async.shared::cluster.mbarrier::complete_tx::bytes.b64 [%0], %1, [%2];" ::"r"(
                    place),
                "l"(x.word[0]), "r"(counter)
                : "memory");
        else
            asm volatile("st.async.shared::cluster.mbarrier::complete_tx::bytes.v2.b64 [%0], {%1, "
                         "%2}, [%3];" ::"r"(place),
                         "l"(x.word[0]), "l"(x.word[1]), "r"(counter)
                         : "memory");
    }
};
