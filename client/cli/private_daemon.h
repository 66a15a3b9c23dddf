/* An eigmuxd that serves one command, on a socket in a fresh folder. It never outlives the
 * command, and only SIGKILL leaves the folder behind. For the main thread only. */
#ifndef CLI_PRIVATE_DAEMON_H
#define CLI_PRIVATE_DAEMON_H

#include "client/cli/cleanup.h"
#include "client/eigmux.h"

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

/* Returns a connection to it, or says why not and returns NULL. Stop it in either case. */
eigmux *private_daemon_start(private_daemon *daemon, const char *backend);
/* Abandons any job that is running. Does nothing to a zeroed one. */
void private_daemon_stop(private_daemon *daemon);

#endif
