#include "daemon/pool.h"

#include "daemon/warmup.h"

#include <string.h>

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void await_job(worker *self)
{
    vigil_begin(&self->vigil);
    while (self->pool->next_up == self && vigil_continue(&self->vigil))
        if (sem_trywait(&self->wake) == 0)
            return;
    await(&self->wake);
}

static void dequeue(pool *p, work *w)
{
    TAILQ_REMOVE(&p->queue, w, in_pool);
    w->queued = false;
    p->queued--;
}

/* Hands back `finished`, if any, and waits for the next job; NULL once the pool stops. The lane
 * is idle before the loop hears of the result, so a client's next job finds the same lane. */
static work *exchange(worker *self, work *finished)
{
    pool *p = self->pool;
    for (;;) {
        pthread_mutex_lock(&p->lock);
        if (finished)
            TAILQ_INSERT_TAIL(&p->done, finished, in_pool);
        work *next = TAILQ_FIRST(&p->queue);
        const bool waits = !next && !p->stopping;
        if (next)
            dequeue(p, next);
        else if (waits)
            p->next_up = p->idle[p->idle_count++] = self;
        pthread_mutex_unlock(&p->lock);
        if (finished)
            uv_async_send(&p->finished);
        if (!waits)
            return next;
        finished = NULL;
        await_job(self);
    }
}

static void run_unless_late(lane *l, work *w)
{
    if (w->expires_ns && uv_hrtime() > w->expires_ns)
        (void)FAIL(&w->fault, EIGMUX_EDEADLINE, "the deadline passed before the job could start");
    else
        lane_run(l, w);
}

static void *serve(void *argument)
{
    worker *self = argument;
    pool *p = self->pool;
    lane l;
    fault *f = &self->start;
    const bool open = (f->code = lane_open(&l, &p->device, f)) == 0;
    if (open)
        f->code = warmup_run(&l, (int)(self - p->workers), p->lanes, f);
    sem_post(&p->started);
    if (!open)
        return NULL;
    for (work *w = NULL; (w = exchange(self, w));)
        run_unless_late(&l, w);
    lane_close(&l);
    return NULL;
}

static void on_finished(uv_async_t *handle)
{
    pool *p = handle->data;
    struct work_list done = TAILQ_HEAD_INITIALIZER(done);
    pthread_mutex_lock(&p->lock);
    TAILQ_CONCAT(&done, &p->done, in_pool);
    pthread_mutex_unlock(&p->lock);
    for (work *w = TAILQ_FIRST(&done), *next; w; w = next) {
        next = TAILQ_NEXT(w, in_pool);
        p->load--;
        p->owner.on_done(p->owner.context, w);
    }
}

int pool_start(pool *p, int lanes, const pool_owner *owner, fault *f)
{
    p->owner = *owner;
    p->lanes = lanes;
    p->finished.data = p;
    uv_async_init(owner->loop, &p->finished, on_finished);
    sem_init(&p->started, 0, 0);
    pthread_mutex_init(&p->lock, NULL);
    TAILQ_INIT(&p->queue);
    TAILQ_INIT(&p->done);

    int error = 0;
    while (!error && p->worker_count < lanes) {
        worker *each = &p->workers[p->worker_count];
        each->pool = p;
        sem_init(&each->wake, 0, 0);
        error = pthread_create(&each->thread, NULL, serve, each);
        p->worker_count += !error;
    }
    for (int i = 0; i < p->worker_count; i++)
        await(&p->started);
    for (int i = 0; i < p->worker_count; i++)
        if (p->workers[i].start.code != 0)
            return (*f = p->workers[i].start).code;
    return error ? FAIL(f, EIGMUX_ENOMEM, "cannot start a lane: %s", strerror(error)) : 0;
}

void pool_stop(pool *p)
{
    pthread_mutex_lock(&p->lock);
    p->stopping = true;
    pthread_mutex_unlock(&p->lock);
    for (int i = 0; i < p->worker_count; i++)
        sem_post(&p->workers[i].wake);
    for (int i = 0; i < p->worker_count; i++)
        pthread_join(p->workers[i].thread, NULL);
    device_trim(&p->device);
}

void pool_submit(pool *p, work *w)
{
    p->load++;
    pthread_mutex_lock(&p->lock);
    TAILQ_INSERT_TAIL(&p->queue, w, in_pool);
    w->queued = true;
    p->queued++;
    worker *idle = p->idle_count > 0 ? p->idle[--p->idle_count] : NULL;
    pthread_mutex_unlock(&p->lock);
    if (idle)
        sem_post(&idle->wake);
}

bool pool_withdraw(pool *p, work *w)
{
    pthread_mutex_lock(&p->lock);
    const bool queued = w->queued;
    if (queued)
        dequeue(p, w);
    pthread_mutex_unlock(&p->lock);
    p->load -= queued;
    return queued;
}

bool pool_is_queued(pool *p, const work *w)
{
    pthread_mutex_lock(&p->lock);
    const bool queued = w->queued;
    pthread_mutex_unlock(&p->lock);
    return queued;
}

int pool_queued(pool *p)
{
    pthread_mutex_lock(&p->lock);
    const int queued = p->queued;
    pthread_mutex_unlock(&p->lock);
    return queued;
}
