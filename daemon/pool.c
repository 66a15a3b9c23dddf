#include "daemon/pool.h"

#include "daemon/estimate.h"
#include "daemon/ledger.h"
#include "daemon/warmup.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* How long an idle lane polls though it is not next. With many clients its turn comes within this
 * time, and the loop is spared a system call to wake it. */
static const double BRIEF_VIGIL_SECONDS = 300e-6;

static void await(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

/* Returns whether the semaphore was posted in time. ThreadSanitizer cannot follow sem_clockwait. */
static bool await_for(sem_t *semaphore, double seconds)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const double ahead = (double)now.tv_nsec * 1e-9 + seconds;
    const struct timespec until = {now.tv_sec + (time_t)ahead, (long)(fmod(ahead, 1) * 1e9)};
    while (sem_timedwait(semaphore, &until) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

static void await_job(worker *self, lane *l)
{
    vigil_begin(&self->vigil);
    const double brief_end = vigil_now() + BRIEF_VIGIL_SECONDS;
    do {
        if (sem_trywait(&self->wake) == 0)
            return;
    } while ((self->pool->next_up == self || vigil_now() < brief_end) &&
             vigil_continue(&self->vigil));
    if (await_for(&self->wake, l->device->keep_seconds))
        return;
    lane_rest(l);
    await(&self->wake);
}

static work *work_of(bid *b)
{
    return (work *)((char *)b - offsetof(work, bid));
}

/* Gives idle lanes whatever may start, and wakes them once the lock is released. */
static void dispatch_and_unlock(pool *p, double now)
{
    worker *woken[DEVICE_MAX_LANES];
    int count = 0;
    for (bid *b; p->idle_count > 0 && (b = scheduler_next(&p->scheduler, now));) {
        woken[count] = p->idle[--p->idle_count];
        woken[count++]->next = work_of(b);
    }
    pthread_mutex_unlock(&p->lock);
    for (int i = 0; i < count; i++)
        sem_post(&woken[i]->wake);
}

/* Hands back the last job, if any, which has `ended` or else lacks memory. The lane is idle before
 * the loop hears of the result, so a client's next job finds the same lane. */
static void become_idle(worker *self, work *last, bool ended)
{
    pool *p = self->pool;
    pthread_mutex_lock(&p->lock);
    const double now = vigil_now();
    if (ended) {
        scheduler_finish(&p->scheduler, &last->bid, now);
        TAILQ_INSERT_TAIL(&p->done, last, in_list);
        p->has_done = true;
    } else if (last) {
        scheduler_defer(&p->scheduler, &last->bid, now);
    }
    self->next = NULL;
    p->next_up = p->idle[p->idle_count++] = self;
    dispatch_and_unlock(p, now);
    if (ended && !*p->owner.is_polling)
        uv_async_send(&p->finished);
}

static void admit(pool *p, work *w)
{
    pthread_mutex_lock(&p->lock);
    const double now = vigil_now();
    scheduler_admit(&p->scheduler, &w->bid, now);
    dispatch_and_unlock(p, now);
}

/* Returns whether the job has ended. */
static bool attempt(pool *p, lane *l, work *w)
{
    if (w->expires > 0 && vigil_now() > w->expires) {
        (void)FAIL(&w->fault, EIGMUX_EDEADLINE, "the deadline passed before the job could start");
        return true;
    }
    ledger_enter(&w->mark, estimate_allowance(&w->request, p->device.least_speed));
    const int code = lane_reserve(l, w);
    if (code == 0 && w->bid.deferred)
        admit(p, w);
    if (code == 0)
        lane_execute(l, w);
    ledger_leave();
    return code != DEVICE_EBUSY;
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
    if (open)
        become_idle(self, NULL, false);
    sem_post(&p->started);
    if (!open)
        return NULL;
    for (await(&self->wake); self->next; await_job(self, &l)) {
        work *w = self->next;
        become_idle(self, w, attempt(p, &l, w));
    }
    lane_close(&l);
    return NULL;
}

void pool_collect(pool *p)
{
    if (!p->has_done)
        return;
    struct work_list done = TAILQ_HEAD_INITIALIZER(done);
    pthread_mutex_lock(&p->lock);
    TAILQ_CONCAT(&done, &p->done, in_list);
    p->has_done = false;
    pthread_mutex_unlock(&p->lock);
    for (work *w = TAILQ_FIRST(&done), *next; w; w = next) {
        next = TAILQ_NEXT(w, in_list);
        p->load[w->bid.length]--;
        p->owner.on_done(p->owner.context, w);
    }
}

static void on_finished(uv_async_t *handle)
{
    pool_collect(handle->data);
}

int pool_start(pool *p, int lanes, const pool_owner *owner, fault *f)
{
    p->owner = *owner;
    p->lanes = lanes;
    p->finished.data = p;
    uv_async_init(owner->loop, &p->finished, on_finished);
    sem_init(&p->started, 0, 0);
    /* It is held for well under a microsecond, so spinning beats sleeping. */
    p->lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
    scheduler_init(&p->scheduler, lanes);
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
    for (int i = 0; i < p->worker_count; i++)
        sem_post(&p->workers[i].wake);
    for (int i = 0; i < p->worker_count; i++)
        pthread_join(p->workers[i].thread, NULL);
    device_trim(&p->device, INFINITY);
}

void pool_submit(pool *p, work *w)
{
    p->load[w->bid.length]++;
    pthread_mutex_lock(&p->lock);
    const double now = vigil_now();
    scheduler_submit(&p->scheduler, &w->bid, now);
    dispatch_and_unlock(p, now);
}

bool pool_withdraw(pool *p, work *w)
{
    pthread_mutex_lock(&p->lock);
    const bool queued = w->bid.queued;
    const double now = vigil_now();
    if (queued)
        scheduler_withdraw(&p->scheduler, &w->bid, now);
    dispatch_and_unlock(p, now);
    p->load[w->bid.length] -= queued;
    return queued;
}

bool pool_is_queued(pool *p, const work *w)
{
    pthread_mutex_lock(&p->lock);
    const bool queued = w->bid.queued;
    pthread_mutex_unlock(&p->lock);
    return queued;
}

void pool_report(pool *p, eigmux_device_info *info)
{
    pthread_mutex_lock(&p->lock);
    info->busy_ns = (int64_t)(scheduler_busy(&p->scheduler, vigil_now()) * 1e9);
    info->jobs_queued = p->scheduler.queued;
    pthread_mutex_unlock(&p->lock);
    info->jobs_running = p->load[LENGTH_SHORT] + p->load[LENGTH_LONG] - info->jobs_queued;
    info->jobs_done = p->jobs_done;
}
