/* The devices that the daemon serves, and the choice of where a job runs. */
#ifndef DAEMON_ENGINE_H
#define DAEMON_ENGINE_H

#include "daemon/options.h"
#include "daemon/pool.h"

typedef struct engine {
    const backend *backend;
    pool *pools;      /* the devices as clients number them, then `cpu` if it is not one of them */
    int device_count; /* those that clients see */
    int pool_count;
    pool *cpu; /* where LAPACK takes the jobs that it answers sooner, or NULL */

    /* The tiniest of those run on the loop itself, if `has_loop_lane`. */
    bool has_loop_lane;
    device loop_device;
    lane loop_lane;
} engine;

/* Returns once every lane is warm. engine_stop is due in either case. */
int engine_start(engine *e, const options *o, const pool_owner *owner, fault *f);
void engine_stop(engine *e);

/* Finds the device with a client's number, or for UNSET the one with the least load. */
int engine_choose(engine *e, int64_t number, pool **chosen, fault *f);
/* Where a job that uses no device buffer runs: `chosen`, the CPU's pool, or for NULL the loop. */
pool *engine_route(engine *e, const request *r, pool *chosen);
/* Jobs of that length that are running or queued on the devices that clients see. */
int engine_device_load(const engine *e, length of);

#endif
