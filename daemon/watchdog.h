/* The supervisor's judgement of whether the serving process is stuck. It counts its own ticks and
 * reads no clock, so a time in which the supervisor was stopped too counts for nothing. */
#ifndef DAEMON_WATCHDOG_H
#define DAEMON_WATCHDOG_H

#include "daemon/ledger.h"

typedef enum finding { FINDING_NONE, FINDING_FROZEN, FINDING_HUNG } finding;

/* All zeros, but for `patience`, is one that has seen nothing. */
typedef struct watchdog {
    double patience; /* seconds */
    uint64_t heartbeat;
    double silence;
    struct watch {
        uint64_t turn;
        double used; /* of its allowance */
        double overdue;
    } watches[LEDGER_POSTS];
} watchdog;

/* To be called every `seconds`. It accuses the post that has hung. */
finding watchdog_tick(watchdog *w, ledger *l, double seconds);

#endif
