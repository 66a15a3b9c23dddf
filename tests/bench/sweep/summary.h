/* What the sweep's rows add up to. */
#ifndef TESTS_BENCH_SWEEP_SUMMARY_H
#define TESTS_BENCH_SWEEP_SUMMARY_H

#include "tests/bench/sweep/case.h"

/* The least ratio, for a warm solve of a dense pencil from n = 128 up through C, Fortran or the
 * drop-in, and 0 for any other case. */
double summary_target(const sweep_case *c);
/* Prints the ranking, the figures of the cases with a target, and the ladder's worst steps. Sorts
 * the cases by ratio. */
void summary_print(sweep_case cases[], int count);

#endif
