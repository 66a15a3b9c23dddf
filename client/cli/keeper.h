/* A process that keeps a private daemon for as long as any command holds a lease on it. A lease is
 * a connection to the keeper, so it ends with its holder, also by SIGKILL. The ranks of one launch
 * on one node find the same keeper, whichever of them comes first and whichever leaves last. */
#ifndef CLI_KEEPER_H
#define CLI_KEEPER_H

#include "client/cli/private_daemon.h"

typedef struct lease {
    int connection;
    pid_t keeper; /* if this process started it, else 0 */
    char socket[SOCKET_PATH_BYTES];
} lease;

typedef struct keeper_plan {
    const char *backend; /* NULL: auto */
    bool among_ranks;
    const char *announcement; /* said by the one command that starts the daemon, unless empty */
} keeper_plan;

/* Returns once the daemon listens. Says why if it fails. */
bool lease_take(const keeper_plan *plan, lease *l);
/* Returns once the daemon is warm. Says why if it fails. */
bool lease_await_daemon(const lease *l);
/* If it was the last, returns once the daemon and its folder are gone. */
void lease_end(lease *l);

/* The keeper's life, in a forked child. `founder` is the first lease; `listener` brings the
 * others, or is -1. It sends each the daemon's socket, and one more byte if it is about to exit. */
_Noreturn void keeper_serve(const keeper_plan *plan, int founder, int listener);

#endif
