/* An eigmuxd that serves one command, on a socket in a fresh folder. It never outlives the
 * command, and only SIGKILL leaves the folder behind. For the main thread only. */
#ifndef CLI_PRIVATE_DAEMON_H
#define CLI_PRIVATE_DAEMON_H

#include "client/cli/cleanup.h"
#include "client/eigmux.h"

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>
#include <sys/un.h>

enum { SOCKET_PATH_BYTES = sizeof((struct sockaddr_un){0}.sun_path) };

typedef struct private_daemon {
    char folder[SOCKET_PATH_BYTES - sizeof "socket"];
    char socket[SOCKET_PATH_BYTES];
    pid_t pid; /* of its supervisor and its process group */
    FILE *log;
    int lifeline[2]; /* a pipe that nothing is written to */
    cleanup cleanup;
} private_daemon;

/* Returns once it listens, which is before it is warm. A NULL back end is auto. Says why if it
 * fails. Stop it in either case. */
bool private_daemon_start(private_daemon *daemon, const char *backend);
/* Waits until it is warm. Says why if it returns NULL. */
eigmux *private_daemon_connect(const private_daemon *daemon);
/* Whether it still runs. If not, says so and shows its log. */
bool private_daemon_check(const private_daemon *daemon);
/* Abandons any job that is running. Does nothing to a zeroed one. */
void private_daemon_stop(private_daemon *daemon);

#endif
