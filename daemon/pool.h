/* A device's lanes, each on a thread of its own, and the queue that feeds them. Only the loop's
 * thread calls these, and `on_done` runs there. */
#ifndef DAEMON_POOL_H
#define DAEMON_POOL_H

#include "daemon/lane.h"
#include "proto/vigil.h"

#include <semaphore.h>
#include <uv.h>

typedef struct pool pool;

typedef struct pool_owner {
    uv_loop_t *loop;
    void (*on_done)(void *context, work *w);
    void *context;
} pool_owner;

typedef struct worker {
    pool *pool;
    pthread_t thread;
    sem_t wake;
    vigil vigil;
    fault start;
} worker;

struct pool {
    device device;
    pool_owner owner;
    int load; /* jobs handed in and not yet handed back */
    uv_async_t finished;
    sem_t started;
    int lanes, worker_count;
    worker workers[DEVICE_MAX_LANES];

    pthread_mutex_t lock; /* over all that follows */
    struct work_list queue, done;
    int queued;
    worker *idle[DEVICE_MAX_LANES]; /* a stack: the last to run has the warmest caches */
    int idle_count;
    _Atomic(worker *)
        next_up; /* the last to become idle, which alone polls; read without the lock */
    bool stopping;
};

/* Starts `lanes` lanes on p->device, which is open, and returns once they are warm. */
int pool_start(pool *p, int lanes, const pool_owner *owner, fault *f);
/* For a pool with no load, also after a failed start. */
void pool_stop(pool *p);

void pool_submit(pool *p, work *w);
/* Takes a job back if it has not started. `on_done` is then not called for it. */
bool pool_withdraw(pool *p, work *w);
bool pool_is_queued(pool *p, const work *w);
int pool_queued(pool *p);

#endif
