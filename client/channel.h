/* What an `eigmux` is: a link that is opened again whenever it has broken, and its session. */
#ifndef CLIENT_CHANNEL_H
#define CLIENT_CHANNEL_H

#include "client/eigmux.h"
#include "client/session.h"

#include <pthread.h>

/* A request is given up after this many connections have broken under it. Pauses between restarts
 * grow, whoever causes them, so no job that can finish meets nearly so many. */
enum { CHANNEL_TRIES = 32 };

struct eigmux {
    pthread_mutex_t lock; /* held for the whole of a call */
    unsigned generation;
    int references; /* the user's, and one for each submitted job */
    char *path;     /* NULL: the default */
    int64_t device;
    wire_link link;
    session *session;
    spool scratch; /* where inline inputs are packed */
    LIST_HEAD(, eigmux_job) submitted;
};

struct eigmux_buffer {
    session *session;
    unsigned generation;
    int64_t handle;
    size_t size;
};

int channel_create(const char *path, eigmux **mux, fault *f);
/* Fails for one that this process has only inherited. */
int channel_lock(eigmux *mux, fault *f);
void channel_unlock(eigmux *mux);

/* The rest need the lock. */

/* Unlocks, and drops a reference. */
void channel_release(eigmux *mux);
void channel_disconnect(eigmux *mux);
/* Runs `attempt` on an open link, and again on a new one for as long as it gives LINK_EDOWN.
 * It may be NULL, to connect and no more. */
int channel_try(eigmux *mux, int (*attempt)(eigmux *mux, void *context, fault *f), void *context,
                double deadline, fault *f);
/* For a request that can safely be repeated. */
int channel_call(eigmux *mux, const request *r, void *result, fault *f);

/* Leaves a session, and gives back the memory that was kept for it if it was the last. */
void channel_leave(session *s);

#endif
