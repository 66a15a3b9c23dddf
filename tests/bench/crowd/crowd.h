/* Client processes that call side by side. Each is this program again, and obeys the messages of
 * client.h. None is ever signalled, since killing a client of MPS can hang the GPU: each ends by
 * itself, once its socket closes or has long been silent. */
#ifndef TESTS_BENCH_CROWD_CROWD_H
#define TESTS_BENCH_CROWD_CROWD_H

#include "tests/bench/crowd/client.h"

enum { CROWD_LARGEST = 16 };

/* Zero at first. */
typedef struct crowd {
    int count;
    pid_t pids[CROWD_LARGEST];
    int sockets[CROWD_LARGEST];
} crowd;

/* Starts clients until there are `count`. */
bool crowd_grow(crowd *c, int count);
/* Gives each client its part, and waits until all are warm. */
bool crowd_prepare(crowd *c, const part parts[]);
bool crowd_go(crowd *c, window when);
/* Whether every client has answered crowd_go, or ended. */
bool crowd_has_finished(const crowd *c);
/* Waits for each client's calls a second in the window. */
bool crowd_collect(crowd *c, double rates[]);
/* Leaves it empty. */
void crowd_dismiss(crowd *c);

#endif
