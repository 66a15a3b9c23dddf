// One value on its way between blocks, through global memory. Each word carries four of its bytes
// and a serial number, so a reader needs no fence, and nobody clears a letter for the next use.
#pragma once

#include "daemon/cuda/kernels/hopper/hardware.cuh"

// Serial numbers start at 1, in memory that starts as zeros.
template <class T> class Letter
{
    static constexpr int PIECES = sizeof(T) / 4, WORDS = PIECES == 1 ? 1 : 2;
    union Pieces {
        T value;
        uint32_t piece[PIECES];
    };
    Words<WORDS> parts[PIECES / WORDS];

  public:
    INLINE void post(uint32_t serial, T value)
    {
        const Pieces from = {value};
        Letter written;
#pragma unroll
        for (int k = 0; k < PIECES; k++)
            written.parts[k / WORDS].word[k % WORDS] = uint64_t(serial) << 32 | from.piece[k];
#pragma unroll
        for (int part = 0; part < PIECES / WORDS; part++)
            store_relaxed(&parts[part], written.parts[part]);
    }

    // Waits for all of several letters at once. A null one reads as zero.
    template <int COUNT>
    static INLINE void await(const Letter *const (&from)[COUNT], const uint32_t (&serials)[COUNT],
                             T (&values)[COUNT])
    {
        for (int spins = 0, missing = true; missing; spins++) {
            count_spin(spins);
            Letter seen[COUNT] = {};
#pragma unroll
            for (int i = 0; i < COUNT; i++)
#pragma unroll
                for (int part = 0; from[i] && part < PIECES / WORDS; part++)
                    seen[i].parts[part] = load_relaxed(&from[i]->parts[part]);
            missing = false;
#pragma unroll
            for (int i = 0; i < COUNT; i++) {
                Pieces got;
#pragma unroll
                for (int k = 0; k < PIECES; k++) {
                    const uint64_t word = seen[i].parts[k / WORDS].word[k % WORDS];
                    missing |= from[i] && uint32_t(word >> 32) != serials[i];
                    got.piece[k] = uint32_t(word);
                }
                values[i] = got.value;
            }
        }
    }
};
