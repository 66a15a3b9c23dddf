#include "daemon/job.h"

#include "daemon/estimate.h"
#include "daemon/ledger.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SPARE_JOBS = 256 };
/* A job that holds no more than this is bounded well enough by the limit on jobs. */
enum { SMALL_PAYLOAD_BYTES = 1024 };
static const double UNPINNING_RETRY_SECONDS = 1e-3;

struct job {
    work work; /* first, so that a pool's pointer is ours too */
    ticket ticket;
    job_desk *desk;
    pool *pool;
    resource *held[SLOTS];
    double arrived;
    double not_before; /* 0 unless it is delayed */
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
    if (desk->spare_count < SPARE_JOBS) {
        work_reset(&j->work);
        SLIST_INSERT_HEAD(&desk->spare, j, in_spare);
        desk->spare_count++;
    } else {
        work_free(&j->work);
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

static int prepare(job *j, connection *c, fault *f)
{
    request *r = &j->work.request;
    TRY(request_check(r, f));
    TRY(request_check_order(r, j->desk->engine->backend->max_order, f));
    view placed[SLOTS] = {0};
    for (int slot = 0; slot < SLOTS; slot++)
        if (r->arrays[slot].place == PLACE_REGION || r->arrays[slot].place == PLACE_BUFFER)
            TRY(hold_array(j, c->session, slot, &placed[slot], f));
    TRY(request_check_overlap(r, placed, f));
    TRY(choose_pool(j, f));
    j->work.expires = r->deadline > 0 ? j->arrived + r->deadline : 0;
    TRY(quota_check(&c->user->quotas[LIMIT_JOBS], 1, f));
    inbox_hand_over(&c->in, &j->work.inputs);
    TRY(work_prepare(&j->work, placed, f));
    const size_t bytes = work_bytes(&j->work);
    return bytes > SMALL_PAYLOAD_BYTES ? quota_check(&c->user->quotas[LIMIT_MESSAGES], bytes, f)
                                       : 0;
}

/* Decides whether, when and beside what the job runs. */
static int judge(job *j, const connection *c, fault *f)
{
    work *w = &j->work;
    const int64_t cost = estimate_cost(&w->request);
    const length how_long = estimate_length(cost);
    const double now = j->arrived;
    w->mark = blame_mark(c->user->uid, c->pid, j->desk->owner, &w->request, &c->history);
    const verdict v = blame_judge(j->desk->casebook, &w->mark, how_long == LENGTH_LONG, now);
    if (v.guilty)
        return FAIL(f, EIGMUX_EDEVICE,
                    "this job crashed or hung the daemon's serving process, also when it ran "
                    "alone; see the daemon's log");
    j->not_before = v.not_before > now ? v.not_before : 0;
    if (!j->pool && (w->mark.alone || j->not_before > 0))
        j->pool = j->desk->engine->cpu;
    w->bid = (bid){.share = j->pool ? &c->shares[j->pool - j->desk->engine->pools] : NULL,
                   .cost = cost,
                   .length = how_long,
                   .alone = w->mark.alone};
    return 0;
}

static void count_route(eigmux_status_info *status, const char *route)
{
    int64_t i = 0;
    while (i < status->route_count && strcmp(status->routes[i].name, route) != 0)
        i++;
    if (i == EIGMUX_MAX_ROUTES)
        return;
    if (i == status->route_count)
        snprintf(status->routes[status->route_count++].name, EIGMUX_NAME_BYTES, "%s", route);
    status->routes[i].jobs++;
}

static void count_job(const job *j, bool failed)
{
    const connection *c = j->ticket.connection;
    const int64_t latency_ns = (int64_t)((vigil_now() - j->arrived) * 1e9);
    eigmux_status_info *status = j->desk->status;
    status->jobs_done++;
    status->jobs_failed += failed;
    status->latency_ns += latency_ns;
    count_route(status, j->work.task.route);
    if (j->pool)
        j->pool->jobs_done++;
    if (!c->closed) {
        eigmux_client_info *client = session_info(c->session);
        client->jobs_done++;
        client->jobs_failed += failed;
        client->latency_ns += latency_ns;
    }
}

static void answer(job *j)
{
    const request *r = &j->work.request;
    const task *t = &j->work.task;
    outcome result = {0};
    if (t->route)
        strncpy(result.route, t->route, sizeof result.route - 1);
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
    j->ticket.connection->user->quotas[LIMIT_JOBS].used--;
    if (w->mark.alone)
        blame_acquit(j->desk->casebook, &w->mark);
    bool failed = w->fault.code != 0;
    for (int64_t member = 0; !failed && member < work_problems(w); member++)
        failed = w->task.info[member] != 0;
    if (w->task.route && r->method != METHOD_COPY)
        count_job(j, failed);
    if (w->fault.code == 0)
        blame_remember(&j->ticket.connection->history, &w->mark);

    /* A batch reports each problem's result. A lone problem's is the job's. */
    if (failed && w->fault.code == 0 && r->count == UNSET)
        request_explain(r, 0, w->task.info[0], &w->fault);
    if (w->fault.code != 0)
        ticket_refuse(&j->ticket, &w->fault, w->task.route);
    else
        answer(j);
    recycle(j);
}

static void undelay(job *j)
{
    TAILQ_REMOVE(&j->desk->delayed, &j->work, in_list);
    j->desk->delayed_count--;
    j->not_before = 0;
}

static void on_alarm(uv_timer_t *alarm);

static void set_alarm(job_desk *desk, double time)
{
    const uint64_t ms = (uint64_t)(fmax(time - vigil_now(), 0) * 1000) + 1;
    if (!uv_is_active((uv_handle_t *)&desk->alarm) || ms < uv_timer_get_due_in(&desk->alarm))
        uv_timer_start(&desk->alarm, on_alarm, ms, 0);
}

static bool must_wait(job *j, double now)
{
    if (j->not_before <= now && j->work.bid.length == LENGTH_LONG && j->desk->memory->unpinning > 0)
        j->not_before = now + UNPINNING_RETRY_SECONDS;
    return j->not_before > now;
}

static void on_alarm(uv_timer_t *alarm)
{
    job_desk *desk = alarm->data;
    const double now = vigil_now();
    for (work *w = TAILQ_FIRST(&desk->delayed), *next; w; w = next) {
        next = TAILQ_NEXT(w, in_list);
        job *j = (job *)w;
        if (must_wait(j, now)) {
            set_alarm(desk, j->not_before);
        } else {
            undelay(j);
            pool_submit(j->pool, w);
        }
    }
}

static void delay(job *j)
{
    TAILQ_INSERT_TAIL(&j->desk->delayed, &j->work, in_list);
    j->desk->delayed_count++;
    set_alarm(j->desk, j->not_before);
}

void job_desk_start(job_desk *desk, uv_loop_t *loop)
{
    TAILQ_INIT(&desk->delayed);
    uv_timer_init(loop, &desk->alarm);
    desk->alarm.data = desk;
    desk->owner = geteuid();
}

static void cancel(ticket *t)
{
    job *j = job_of(t);
    if (j->not_before > 0)
        undelay(j);
    else if (!pool_withdraw(j->pool, &j->work))
        return;
    (void)FAIL(&j->work.fault, EIGMUX_ECANCELED, "the job was canceled before it ran");
    job_finish(&j->work);
}

bool job_is_queued(ticket *t)
{
    job *j = job_of(t);
    return j->not_before > 0 || pool_is_queued(j->pool, &j->work);
}

void job_describe(ticket *t, request *notification)
{
    const progress *p = &job_of(t)->work.progress;
    const char *stage = job_is_queued(t) ? "queued" : p->stage;
    if (stage)
        snprintf(notification->stage, sizeof notification->stage, "%s", stage);
    notification->percent = p->percent;
}

static void run_on_loop(job *j)
{
    ledger_enter(&j->work.mark, 0);
    lane_run(&j->desk->engine->loop_lane, &j->work);
    ledger_leave();
}

int job_start(job_desk *desk, connection *c, int64_t id, const request *r, fault *f)
{
    job *j = take_spare(desk);
    if (!j)
        return FAIL(f, EIGMUX_ENOMEM, "the daemon is out of memory");
    j->desk = desk;
    j->arrived = vigil_now();
    j->work.request = *r;
    j->work.mark = (mark){0};
    int code = prepare(j, c, f);
    if (code == 0 && !work_is_empty(&j->work))
        code = judge(j, c, f);
    if (code != 0) {
        recycle(j);
        return code;
    }
    ticket_open(&j->ticket, c, id, r->method, work_bytes(&j->work));
    c->user->quotas[LIMIT_JOBS].used++;
    if (j->pool && !work_is_empty(&j->work)) {
        j->ticket.cancel = cancel;
        if (must_wait(j, j->arrived))
            delay(j);
        else
            pool_submit(j->pool, &j->work);
        return 0;
    }
    if (!work_is_empty(&j->work))
        run_on_loop(j);
    job_finish(&j->work);
    return 0;
}
