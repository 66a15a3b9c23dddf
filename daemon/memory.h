/* Clients' memory: shared regions and device buffers. Whatever may block is done off the loop,
 * by one thread and in order, so memory that was let go is back before more is asked for. */
#ifndef DAEMON_MEMORY_H
#define DAEMON_MEMORY_H

#include "daemon/user.h"

typedef struct memory memory;

typedef struct resource {
    int64_t handle; /* first, for session.c's tree */
    place place;    /* PLACE_REGION or PLACE_BUFFER */
    pool *pool;     /* a buffer's device */
    user *user;
    slab slab;
    size_t size; /* as the client sees it */
    size_t pinned;
    int references;
    memory *memory;
    SLIST_ENTRY(resource) in_retired;

    /* While it is being made or destroyed. */
    uv_work_t chore;
    fault fault;
    void (*on_ready)(void *context, struct resource *r);
    void *context;
} resource;

struct memory {
    uv_loop_t *loop;
    engine *engine;
    size_t region_limit, region_bytes, buffer_bytes;
    /* Unpinning waits for every running kernel, and stalls all launches meanwhile. So regions
     * that nobody uses wait here for a good moment. They count as region_bytes. */
    SLIST_HEAD(, resource) retired;
    size_t retired_bytes, retired_count;
    int unpinning; /* regions; no long job may start beside them */
    uv_timer_t lull;
    bool was_busy; /* since `lull` last fired */
};

/* Gets a resource with one reference. If r->fault.code is not 0, it can only be released. */
typedef void (*memory_callback)(void *context, resource *r);

void memory_init(memory *m, uv_loop_t *loop, engine *e);
/* After a result of 0, `on_ready` is called on a later turn of the loop. `fd` stays the caller's.
 */
int memory_attach(memory *m, user *u, int fd, memory_callback on_ready, void *context, fault *f);
int memory_alloc(memory *m, user *u, pool *on, size_t bytes, memory_callback on_ready,
                 void *context, fault *f);
void resource_release(resource *r);
/* To be called whenever a device has handed a job back. */
void memory_sweep(memory *m);

#endif
