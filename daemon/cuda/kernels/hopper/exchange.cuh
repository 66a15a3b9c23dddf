// How the teams of householder.cuh tell each other, once a step, about the columns that they own:
// within a block, within a cluster, or across the GPU. Each has the same four operations.
//
//   begin()                    by every thread, once the matrix is loaded
//   post(k, j, entry, copy)    column j's entry; each of `copies(k)` is sent by some thread
//   receive<FIRST>(k, t, got)  waits, and reads the rows of thread t's groups from FIRST on
//   leave(k)                   in place of receive, by a team that is done after step k
#pragma once

#include "daemon/cuda/kernels/hopper/hardware.cuh"

template <class T> struct alignas(sizeof(T) < 8 ? 8 : 16) Entry {
    T product; // of the column with the unscaled reflector
    T next;    // in the row of the next column
};

template <class T> union Packet {
    static constexpr int WORDS = sizeof(Entry<T>) < 16 ? 1 : 2;
    static constexpr int PARTS = sizeof(Entry<T>) / sizeof(Words<WORDS>);
    Entry<T> entry;
    Words<WORDS> parts[PARTS];
};

// Two inboxes take turns. Nobody can post for step k + 2 before all have read step k's, since
// each team posts for step k + 1 only after that.
template <class S> struct Inboxes {
    Packet<typename S::T> rows[2][S::ORDER];

    template <int FIRST> INLINE void read(int k, int t, Entry<typename S::T> (&got)[S::R]) const
    {
#pragma unroll
        for (int r = FIRST; r < S::R; r++)
            got[r] = rows[k & 1][r * S::TEAM + t].entry;
    }
};

// A team that is done goes on meeting the others, because racecheck cannot follow a barrier whose
// count changes.
template <class S> struct BlockExchange {
    using T = typename S::T;
    using Shared = Inboxes<S>;
    static constexpr int END = S::ORDER - (S::LAST ? S::LAST : 1);
    Shared &inboxes;
    int threads;

    INLINE BlockExchange(Shared &shared, int first, void *)
        : inboxes(shared), threads(S::teams_at(first) * S::TEAM)
    {
    }
    static INLINE int block()
    {
        return 0;
    }
    INLINE void begin() const
    {
        __syncthreads();
    }
    INLINE int copies(int) const
    {
        return 1;
    }
    INLINE void post(int k, int j, Entry<T> entry, int) const
    {
        inboxes.rows[k & 1][j].entry = entry;
    }
    INLINE void leave(int k) const
    {
        for (; k < END; k++)
            named_barrier(1, threads);
    }
    template <int FIRST> INLINE void receive(int k, int t, Entry<T> (&got)[S::R]) const
    {
        named_barrier(1, threads);
        inboxes.template read<FIRST>(k, t, got);
    }
};

// A block's first team is its last to finish. It counts what arrives, and stays until all has,
// so nothing is ever sent to a block that has ended.
template <class S> struct ClusterExchange {
    using T = typename S::T;
    struct Shared {
        Inboxes<S> inboxes;
        Arrivals arrivals[2];
    };
    Shared &shared;
    int first_step;

    INLINE ClusterExchange(Shared &memory, int first, void *) : shared(memory), first_step(first)
    {
    }
    static INLINE int block()
    {
        return blockIdx.x;
    }
    INLINE void begin() const
    {
        if (threadIdx.x < 2)
            shared.arrivals[threadIdx.x].open();
        cluster_barrier();
    }
    INLINE int copies(int k) const
    {
        return ceiling(S::teams_at(k), S::TEAMS);
    }
    INLINE void post(int k, int j, Entry<T> entry, int copy) const
    {
        const Packet<T> packet = {entry};
#pragma unroll
        for (int part = 0; part < Packet<T>::PARTS; part++)
            shared.arrivals[k & 1].send(copy, &shared.inboxes.rows[k & 1][j].parts[part],
                                        packet.parts[part]);
    }
    INLINE void await(int k) const
    {
        if (threadIdx.x == 0)
            shared.arrivals[k & 1].expect(S::teams_at(k) * S::C * sizeof(Packet<T>));
        shared.arrivals[k & 1].await((k - first_step) / 2);
    }
    INLINE void leave(int k) const
    {
        if (threadIdx.x < S::TEAM)
            await(k);
    }
    template <int FIRST> INLINE void receive(int k, int t, Entry<T> (&got)[S::R]) const
    {
        await(k);
        shared.inboxes.template read<FIRST>(k, t, got);
    }
};

// Each step has its own slots in global memory, which hold all ones until their value arrives, so
// no barrier is needed. The matrix is finite, and no arithmetic makes that pattern.
template <class S> struct GridExchange {
    using T = typename S::T;
    struct Shared {
    };
    Packet<T> *slots;
    int first_step;

    INLINE GridExchange(Shared &, int first, void *memory)
        : slots(static_cast<Packet<T> *>(memory)), first_step(first)
    {
    }
    static INLINE int block()
    {
        return blockIdx.x;
    }
    INLINE void begin() const
    {
    }
    INLINE int copies(int) const
    {
        return 1;
    }
    INLINE Packet<T> &slot(int k, int i) const
    {
        return slots[(k - first_step) * S::ORDER + i];
    }
    INLINE void post(int k, int j, Entry<T> entry, int) const
    {
        const Packet<T> packet = {entry};
#pragma unroll
        for (int part = 0; part < Packet<T>::PARTS; part++)
            store_relaxed(&slot(k, j).parts[part], packet.parts[part]);
    }
    INLINE void leave(int) const
    {
    }
    static INLINE bool is_missing(const Packet<T> &packet)
    {
        bool missing = false;
#pragma unroll
        for (int word = 0; word < Packet<T>::PARTS * Packet<T>::WORDS; word++)
            missing |= packet.parts[word / Packet<T>::WORDS].word[word % Packet<T>::WORDS] == ~0ULL;
        return missing;
    }
    template <int FIRST> INLINE void receive(int k, int t, Entry<T> (&got)[S::R]) const
    {
        Packet<T> packets[S::R] = {};
        for (int spins = 0;; spins++) {
            bool asked = false;
#pragma unroll
            for (int r = FIRST; r < S::R; r++) {
                if (r * S::TEAM + t > k && (spins == 0 || is_missing(packets[r]))) {
                    asked = true;
#pragma unroll
                    for (int part = 0; part < Packet<T>::PARTS; part++)
                        packets[r].parts[part] =
                            load_relaxed(&slot(k, r * S::TEAM + t).parts[part]);
                }
            }
            if (!asked)
                break;
            count_spin(spins);
        }
#pragma unroll
        for (int r = FIRST; r < S::R; r++)
            got[r] = packets[r].entry;
    }
};
