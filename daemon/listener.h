/* The listening socket: systemd's, or one that we bind and later remove. */
#ifndef DAEMON_LISTENER_H
#define DAEMON_LISTENER_H

#include "proto/address.h"

typedef struct listener {
    int fd;
    int lock; /* on PATH.lock, which tells a live socket from a stale one; -1 for systemd's */
    struct sockaddr_un address;
} listener;

/* A NULL path is the default. On failure there is nothing to close. */
int listener_open(listener *l, const char *path, fault *f);
void listener_close(listener *l);

#endif
