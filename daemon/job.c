#include "daemon/job.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SPARE_JOBS = 64 };

struct job {
    work work; /* first, so that a pool's pointer is ours too */
    ticket ticket;
    job_desk *desk;
    pool *pool;
    resource *held[SLOTS];
    SLIST_ENTRY(job) in_spare;
};

static job *job_of(ticket *t)
{
    return (job *)((char *)t - offsetof(job, ticket));
}

static job *take_spare(job_desk *desk)
{
    job *j = SLIST_FIRST(&desk->spare);
    if (!j)
        return calloc(1, sizeof *j);
    SLIST_REMOVE_HEAD(&desk->spare, in_spare);
    desk->spare_count--;
    return j;
}

static void recycle(job *j)
{
    job_desk *desk = j->desk;
    for (int slot = 0; slot < SLOTS; slot++) {
        if (j->held[slot])
            resource_release(j->held[slot]);
        j->held[slot] = NULL;
    }
    memory_sweep(desk->memory);
    if (desk->spare_count < SPARE_JOBS) {
        spool_consume(&j->work.payload, spool_size(&j->work.payload));
        SLIST_INSERT_HEAD(&desk->spare, j, in_spare);
        desk->spare_count++;
    } else {
        spool_free(&j->work.payload);
        free(j);
    }
}

static int hold_array(job *j, session *s, int slot, view *held, fault *f)
{
    const request *r = &j->work.request;
    const operand *o = &r->arrays[slot];
    resource *found;
    TRY(session_find(s, o->place, o->handle, &found, f));
    TRY(request_check_bounds(r, slot, found->size, f));
    found->references++;
    j->held[slot] = found;
    *held = (view){found->slab.memory + o->offset, o->ld, o->stride};
    return 0;
}

/* A job runs where its device buffers are. */
static int choose_pool(job *j, fault *f)
{
    const request *r = &j->work.request;
    bool bound = r->device != UNSET, has_buffer = false;
    TRY(engine_choose(j->desk->engine, r->device, &j->pool, f));
    for (int slot = 0; slot < SLOTS; slot++) {
        if (!j->held[slot] || j->held[slot]->place != PLACE_BUFFER)
            continue;
        if (bound && j->held[slot]->pool != j->pool)
            return FAIL(f, EIGMUX_EINVAL,
                        "%s is on another device than the job or its other buffers",
                        request_slot_name(r, slot));
        j->pool = j->held[slot]->pool;
        bound = has_buffer = true;
    }
    if (!has_buffer)
        j->pool = engine_route(j->desk->engine, r, j->pool);
    return 0;
}

static int prepare(job *j, session *s, fault *f)
{
    request *r = &j->work.request;
    TRY(request_check(r, f));
    TRY(request_check_order(r, j->desk->engine->backend->max_order, f));
    view placed[SLOTS] = {0};
    for (int slot = 0; slot < SLOTS; slot++)
        if (r->arrays[slot].place == PLACE_REGION || r->arrays[slot].place == PLACE_BUFFER)
            TRY(hold_array(j, s, slot, &placed[slot], f));
    TRY(request_check_overlap(r, placed, f));
    TRY(choose_pool(j, f));
    j->work.expires_ns =
        r->deadline > 0 ? uv_hrtime() + (uint64_t)(fmin(r->deadline, 1e9) * 1e9) : 0;
    return work_prepare(&j->work, placed, f);
}

static void count_job(eigmux_status_info *status, const char *route, bool failed)
{
    status->jobs_done++;
    status->jobs_failed += failed;
    int64_t i = 0;
    while (i < status->route_count && strcmp(status->routes[i].name, route) != 0)
        i++;
    if (i == EIGMUX_MAX_ROUTES)
        return;
    if (i == status->route_count)
        snprintf(status->routes[status->route_count++].name, EIGMUX_NAME_BYTES, "%s", route);
    status->routes[i].jobs++;
}

static void answer(job *j)
{
    const request *r = &j->work.request;
    const task *t = &j->work.task;
    outcome result = {0};
    snprintf(result.route, sizeof result.route, "%s", t->route ? t->route : "");
    for (int slot = SLOT_FIRST_OUTPUT; slot < SLOTS; slot++)
        if (r->arrays[slot].place == PLACE_INLINE)
            result.arrays[slot] = (span){t->arrays[slot].data, request_extent(r, slot)};
    if (r->count != UNSET && !work_is_empty(&j->work))
        result.info = (span){t->info, (size_t)r->count * sizeof *t->info};
    if (r->range == 'V' && !work_is_empty(&j->work))
        result.found = (span){t->found, (size_t)request_members(r) * sizeof *t->found};
    ticket_answer(&j->ticket, &result);
}

void job_finish(work *w)
{
    job *j = (job *)w;
    const request *r = &w->request;
    bool failed = w->fault.code != 0;
    for (int64_t member = 0; !failed && member < work_problems(w); member++)
        failed = w->task.info[member] != 0;
    if (w->task.route && r->method != METHOD_COPY)
        count_job(j->desk->status, w->task.route, failed);

    /* A batch reports each problem's result. A lone problem's is the job's. */
    if (failed && w->fault.code == 0 && r->count == UNSET)
        request_explain(r, 0, w->task.info[0], &w->fault);
    if (w->fault.code != 0)
        ticket_refuse(&j->ticket, &w->fault, w->task.route);
    else
        answer(j);
    recycle(j);
}

static void cancel(ticket *t)
{
    job *j = job_of(t);
    if (pool_withdraw(j->pool, &j->work)) {
        (void)FAIL(&j->work.fault, EIGMUX_ECANCELED, "the job was canceled before it ran");
        job_finish(&j->work);
    }
}

const char *job_stage(ticket *t)
{
    job *j = job_of(t);
    return pool_is_queued(j->pool, &j->work) ? "queued" : "running";
}

int job_start(job_desk *desk, connection *c, int64_t id, const request *r, fault *f)
{
    job *j = take_spare(desk);
    if (!j)
        return FAIL(f, EIGMUX_ENOMEM, "the daemon is out of memory");
    j->desk = desk;
    j->work.request = *r;
    const int code = prepare(j, c->session, f);
    if (code != 0) {
        recycle(j);
        return code;
    }
    ticket_open(&j->ticket, c, id, r->method, spool_size(&j->work.payload));
    if (j->pool && !work_is_empty(&j->work)) {
        j->ticket.cancel = cancel;
        pool_submit(j->pool, &j->work);
        return 0;
    }
    if (!work_is_empty(&j->work))
        lane_run(&desk->engine->loop_lane, &j->work);
    job_finish(&j->work);
    return 0;
}
