/* Bounds for a range by value, on whose count of eigenvalues all solvers must agree. */
#ifndef TESTS_BENCH_SWEEP_BOUNDS_H
#define TESTS_BENCH_SWEEP_BOUNDS_H

#include "tests/bench/workload.h"

/* Widens the task's eigenpairs to the nearest clear gaps, and puts vl and vu there. The selected
 * daemon finds the gaps, and the peers' counts then check it. */
bool bounds_place(workload *work);

#endif
