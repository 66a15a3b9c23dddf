/* One process of a crowd. On its standard input it is sent a `part` and then a `window`, any number
 * of times, and it answers each with a `tally`. */
#ifndef TESTS_BENCH_CROWD_CLIENT_H
#define TESTS_BENCH_CROWD_CLIENT_H

#include <sys/types.h>

#include "tests/bench/side.h"

#define CLIENT_OPTION "--client"

typedef enum role {
    ROLE_CALLER,   /* one blocking call of ours at a time, on ordinary arrays */
    ROLE_CUSOLVER, /* the same with warm cuSOLVER */
    ROLE_LAPACK,   /* and with LAPACK on one thread */
    ROLE_QUEUER,   /* keeps many jobs submitted */
    ROLE_HOG,      /* keeps one job submitted */
    ROLE_SPAWNER,  /* starts one short-lived client after another */
    ROLE_CULPRIT,  /* after its warm-up, sends the job that the tripwire makes fault */
} role;

typedef struct part {
    workload_input input; /* with no stored pencil */
    role role;
    bool is_other_user;
    char route[EIGMUX_NAME_BYTES]; /* that must serve each call; "": not checked */
} part;

/* A client calls at least once, and until `stop`. Only `first` to `last` counts, since the others
 * are then at work too. */
typedef struct window {
    double first, last, stop;
} window;

typedef struct tally {
    double rate;       /* calls a second */
    char causes[1024]; /* of a failure; else "" */
} tally;

bool message_send(int socket, const void *message, size_t bytes);
/* False at the deadline, or once the other end has closed. */
bool message_receive(int socket, void *message, size_t bytes, double deadline);

/* Times one call, and checks its result and, unless that is "", its route. */
bool client_call(side *s, const char *route, double *seconds);
/* Returns the calls a second within the window, or 0 after a failure. */
double client_keep_calling(side *s, const char *route, window when);
int client_main(void);

#endif
