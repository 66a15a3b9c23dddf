/* A device's lanes, each on a thread of its own, and the scheduler that feeds them. Only the loop's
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
    const _Atomic bool *is_polling; /* while set, the loop calls pool_collect without being woken */
} pool_owner;

typedef struct worker {
    pool *pool;
    pthread_t thread;
    sem_t wake;
    work *next; /* set before `wake` is posted; NULL: stop */
    vigil vigil;
    fault start;
} worker;

struct pool {
    device device;
    pool_owner owner;
    int load[LENGTHS]; /* jobs handed in and not yet handed back */
    int64_t jobs_done; /* the owner counts them */
    uv_async_t finished;
    sem_t started;
    int lanes, worker_count;
    worker workers[DEVICE_MAX_LANES];

    pthread_mutex_t lock; /* over all that follows */
    scheduler scheduler;
    struct work_list done;
    _Atomic bool has_done;          /* read without the lock */
    worker *idle[DEVICE_MAX_LANES]; /* a stack: the last to run has the warmest caches */
    int idle_count;
    _Atomic(worker *) next_up; /* the top of that; read without the lock */
};

/* Starts `lanes` lanes on p->device, which is open, and returns once they are warm. */
int pool_start(pool *p, int lanes, const pool_owner *owner, fault *f);
/* For a pool with no load, also after a failed start. */
void pool_stop(pool *p);

/* The caller has set w->bid and w->mark. */
void pool_submit(pool *p, work *w);
/* Calls `on_done` for the jobs that have ended. */
void pool_collect(pool *p);
/* Takes a job back if it has not started. `on_done` is then not called for it. */
bool pool_withdraw(pool *p, work *w);
bool pool_is_queued(pool *p, const work *w);
/* Sets the members of `info` that tell its load. */
void pool_report(pool *p, eigmux_device_info *info);

#endif
