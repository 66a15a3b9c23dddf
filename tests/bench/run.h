/* What the command line asks for, and the table that answers it. */
#ifndef TESTS_BENCH_RUN_H
#define TESTS_BENCH_RUN_H

#include <regex.h>

#include "tests/bench/report.h"

typedef struct run {
    bool is_sweep, only_list, has_gpu;
    pace pace; /* the quick one also has fewer sizes */
    uint64_t seed;
    regex_t filter;
    report table;
} run;

static inline bool run_selects(const run *r, const char *name)
{
    return regexec(&r->filter, name, 0, NULL, 0) == 0;
}

#endif
