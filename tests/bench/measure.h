/* Times the sides of a row in alternating blocks, and checks their results and our route. */
#ifndef TESTS_BENCH_MEASURE_H
#define TESTS_BENCH_MEASURE_H

#include "tests/bench/side.h"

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
    const char *fastest_peer;          /* its name; NULL if none was timed */
    char route[2 * EIGMUX_NAME_BYTES]; /* those that served ours, joined by '+' */
} measurement;

/* How many calls are timed. */
typedef enum pace { PACE_FULL, PACE_BRIEF, PACE_QUICK } pace;

enum { MOST_PEERS = 5 };

typedef struct lineup {
    contender ours, peers[MOST_PEERS];
    int peer_count;
    double gap; /* seconds of the caller's own work before each call */
} lineup;

/* Uses the selected daemon, and gives the times of the fastest peer. A wrong result or route, or a
 * peer's failed call, is a failure that still leaves the other times. */
measurement measure(const lineup *sides, workload *work, const char *route, pace p);

void seconds_sort(double seconds[], int count);

#endif
