/* A client process of the soak, and what it shares with the others and their parent. */
#ifndef TESTS_SOAK_CLIENT_H
#define TESTS_SOAK_CLIENT_H

#include <stdatomic.h>
#include <sys/types.h>

#include "tests/soak/catalog.h"

enum { CLIENTS = 64 };

typedef struct ledger {
    atomic_long answered, lost, late, blamed; /* calls, by how they ended */
    atomic_long rounds[CLIENTS];              /* each client's sign of life */
    atomic_long signals, forks;
    /* Counts the starts and ends of outages, so it is odd from just before the serving process is
     * killed until the next one has answered. */
    atomic_int outages;
    atomic_bool is_over;
} ledger;

/* Like fork(), but the child dies with its parent. */
pid_t client_fork(void);
/* Makes random calls until it is over. A wrong outcome ends the process with a message. By its
 * number, a client is also interrupted by signals, or has threads that call while it forks. */
void client_run(const catalog *jobs, ledger *book, int number, uint64_t seed);

#endif
