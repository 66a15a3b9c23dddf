/* Launching a small problem's twenty kernels takes the host about as long as the GPU needs to run
 * them, and lanes that launch at once wait for each other. So a sequence that keeps coming is
 * recorded as a graph, which is one launch, of the same kernels. */
#ifndef DAEMON_CUDA_REPLAY_H
#define DAEMON_CUDA_REPLAY_H

#include "daemon/cuda/error.h"

enum { REPLAY_SEQUENCES = 64 };

/* All zeros is an empty one. */
typedef struct replays {
    struct replay {
        uint64_t key, last_use;
        int uses;
        cudaGraphExec_t graph;
    } known[REPLAY_SEQUENCES];
    uint64_t clock;
} replays;

/* Queues on `stream` what `queue` would. It must not wait for the stream, and for the same `key`,
 * which is not 0, must queue the same work on the same memory. */
int replay_run(replays *r, uint64_t key, cudaStream_t stream, int (*queue)(void *context, fault *f),
               void *context, fault *f);
void replay_free(replays *r);

#endif
