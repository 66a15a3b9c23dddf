/* Closes descriptors that came from a client. That can take as long as the client likes, as with
 * a socket that lingers, so each user's are closed by a thread that serves no other user. */
#ifndef DAEMON_CLOSER_H
#define DAEMON_CLOSER_H

#include "proto/spool.h"

#include <pthread.h>

/* It must last as long as the process. */
typedef struct closer {
    _Atomic int open; /* handed in, and not yet closed */
    pthread_mutex_t lock;
    spool queue;
    bool has_thread;
} closer;

void closer_init(closer *c);
void closer_take(closer *c, int fd);
/* For a client's socket, whose unread messages may carry descriptors. */
void closer_take_socket(closer *c, int fd);

#endif
