// Brings an array from global memory through shared memory, an element at a time, with the next
// few on their way. All THREADS of the block take part.
#pragma once

#include "daemon/cuda/kernels/hopper/hardware.cuh"

template <int THREADS, class Chunk> INLINE void fetch_whole(Chunk &to, const Chunk &from)
{
    static_assert(sizeof(Chunk) % 16 == 0);
#pragma unroll
    for (int first = 0; first < int(sizeof(Chunk)); first += THREADS * 16)
        if (const int at = first + threadIdx.x % THREADS * 16; at < int(sizeof(Chunk)))
            fetch(reinterpret_cast<char *>(&to) + at, reinterpret_cast<const char *>(&from) + at);
}

template <class Chunk, int STAGES, int THREADS> class Conveyor
{
  public:
    // Whatever was fetched before arrives with the first chunk.
    INLINE Conveyor(Chunk *room, const Chunk *all, int length)
        : stages(room), chunks(all), count(length)
    {
        for (int ahead = 0; ahead < STAGES - 1; ahead++)
            request(ahead);
    }

    // It is a barrier of the block.
    INLINE const Chunk &next()
    {
        await_fetches<STAGES - 2>();
        __syncthreads(); // also, every warp has left the stage that is fetched over next
        request(turn + STAGES - 1);
        return stages[turn++ % STAGES];
    }

  private:
    Chunk *const stages;
    const Chunk *const chunks;
    const int count;
    unsigned turn = 0;

    INLINE void request(unsigned at_turn)
    {
        if (int(at_turn) < count)
            fetch_whole<THREADS>(stages[at_turn % STAGES], chunks[at_turn]);
        close_fetches();
    }
};
