/* A peer's stream, and the device arrays that it works on: the side's own, or copies of its host
 * arrays. Only what the task needs is copied, in either direction. */
#ifndef TESTS_BENCH_CUDA_STAGING_H
#define TESTS_BENCH_CUDA_STAGING_H

#include "tests/bench/cuda/gpu.h"

typedef struct staging {
    const side *side;
    cudaStream_t stream;
    void *arrays[ARRAYS];
    int infos;
    void *device_info, *pinned_info;
} staging;

/* With room for `infos` ints. It must be closed even if this fails. */
bool staging_open(staging *g, const side *s, int infos);
void staging_close(const staging *g);

/* Queues the copies of the inputs. */
bool staging_begin(const staging *g);
/* Queues the copies of the results, waits once, and fails unless each info is 0. */
bool staging_finish(const staging *g);

#endif
