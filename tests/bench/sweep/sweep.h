/* The sweep: cases drawn across all features, interfaces and sizes, each beside its fastest peer.
 */
#ifndef TESTS_BENCH_SWEEP_SWEEP_H
#define TESTS_BENCH_SWEEP_SWEEP_H

#include "tests/bench/run.h"

/* Returns how many rows the filter selected. */
int sweep_run(run *r);

#endif
