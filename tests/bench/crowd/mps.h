/* NVIDIA's Multi-Process Service, on pipes in a private folder. It changes none of the GPU's
 * settings, and only the clients that it starts use it. */
#ifndef TESTS_BENCH_CROWD_MPS_H
#define TESTS_BENCH_CROWD_MPS_H

#include "tests/bench/crowd/crowd.h"

bool mps_is_installed(void);
/* Starts it and its clients at first use, since that takes seconds. Returns NULL on failure. */
crowd *mps_crowd(void);
/* Whether it has a server. A client that cannot reach it would use the GPU directly. */
bool mps_is_serving(void);
/* Dismisses the clients, and stops it once they have ended. */
void mps_stop(void);

#endif
