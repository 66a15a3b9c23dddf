/* The table on stdout, and its copy as tab-separated values. */
#ifndef TESTS_BENCH_REPORT_H
#define TESTS_BENCH_REPORT_H

#include <stdio.h>

#include "tests/bench/measure.h"

typedef struct report {
    FILE *tsv; /* optional */
    int name_width;
    int rows, failed, targets, met;
    int without_gpu, without_peer, without_pencil, without_root, without_mps; /* rows left out */
} report;

void report_begin(report *table, const char *gpu, uint64_t seed);
/* The row has failed if failure_causes() has any. A `target` of 0 is none. */
void report_row(report *table, const char *name, const char *peer, double target,
                const measurement *result);
/* 0 if either side has no times. */
double report_ratio(const measurement *result);
void report_end(const report *table);

#endif
