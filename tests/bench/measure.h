/* Times the two sides of a row in alternating blocks, and checks their results and our route. */
#ifndef TESTS_BENCH_MEASURE_H
#define TESTS_BENCH_MEASURE_H

#include "tests/bench/rows.h"

typedef struct timing {
    int calls;
    double lower_quartile, median, upper_quartile; /* seconds */
} timing;

typedef enum unit {
    UNIT_TIME,
    UNIT_RATE,  /* times are those from one result to the next, and are shown as rates */
    UNIT_SHARE, /* fractions in place of times, whose ratio is the lesser over the greater */
} unit;

typedef struct measurement {
    unit unit;
    timing ours, peer;
    char route[2 * EIGMUX_NAME_BYTES]; /* those that served ours, joined by '+' */
} measurement;

/* Uses the selected daemon. A wrong result or route is a failure that still leaves the times. */
measurement measure(const comparison *pair, workload *work, const char *route, bool brief);

void seconds_sort(double seconds[], int count);

#endif
