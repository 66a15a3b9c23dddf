#include "client/job.h"

#include "client/last.h"
#include "client/outcome.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

static _Atomic int64_t last_tag;

static void report_members(const eigmux_job *j, const outcome *result)
{
    const request *r = &j->stage.request;
    const int64_t members = request_members(r) <= WIRE_BATCH_COUNT ? request_members(r) : 0;
    for (int64_t member = 0; j->info && member < members; member++)
        j->info[member] = result ? outcome_info(result, member) : j->exchange.fault.code;
    for (int64_t member = 0; j->found && member < members; member++)
        j->found[member] =
            result && outcome_info(result, member) == 0 ? outcome_found(result, r, member) : 0;
}

/* Ends the job as a whole, with exchange.fault. */
static void end(eigmux_job *j, bool late_writes_possible)
{
    stage_release(&j->stage, !late_writes_possible);
    report_members(j, NULL);
    j->ended = true;
}

static void on_reply(exchange *x)
{
    eigmux_job *j = (eigmux_job *)x;
    const request *r = &j->stage.request;
    if (x->fault.code == LINK_EDOWN)
        x->fault.code = EIGMUX_EPROTOCOL;
    if (x->fault.code == EIGMUX_ECANCELED && vigil_now() >= j->deadline)
        (void)FAIL(&x->fault, EIGMUX_EDEADLINE, "the deadline passed before the job could start");
    if (x->fault.code != 0 || stage_unload(&j->stage, &j->outcome, &x->fault) != 0) {
        end(j, false);
        return;
    }
    stage_release(&j->stage, true);
    report_members(j, &j->outcome);
    j->ended = true;
    for (int64_t member = 0; x->fault.code == 0 && member < request_members(r); member++)
        if (outcome_info(&j->outcome, member) != 0)
            request_explain(r, member, outcome_info(&j->outcome, member), &x->fault);
}

void job_init(eigmux_job *j, method m)
{
    memset(j, 0, sizeof *j);
    request_init(&j->stage.request, m);
}

int job_plan(eigmux_job *j, fault *f)
{
    const request *r = &j->stage.request;
    j->exchange.result = &j->outcome;
    j->exchange.on_reply = on_reply;
    j->deadline = r->deadline > 0 ? vigil_now() + r->deadline : INFINITY;
    if (stage_plan(&j->stage, f) != 0)
        return job_refuse(j, f);
    if (r->n == 0 || r->count == 0)
        end(j, false);
    return 0;
}

int job_refuse(eigmux_job *j, const fault *cause)
{
    j->exchange.fault = *cause;
    end(j, false);
    fault same;
    return job_result(j, &same);
}

static bool uses_buffers(const request *r)
{
    bool uses = false;
    for (int slot = 0; slot < SLOTS; slot++)
        uses |= r->arrays[slot].place == PLACE_BUFFER;
    return uses;
}

/* Whether the daemon works on the caller's own memory, and not only on copies. */
static bool is_direct(const eigmux_job *j)
{
    return stage_shares_memory(&j->stage) || uses_buffers(&j->stage.request);
}

static int attempt_send(eigmux *mux, void *context, fault *f)
{
    eigmux_job *j = context;
    request sent;
    TRY(stage_load(&j->stage, mux, j->deadline, &sent, f));
    if (sent.device == UNSET && !uses_buffers(&sent))
        sent.device = mux->device;
    if (sent.deadline > 0)
        sent.deadline = MAX(j->deadline - vigil_now(), 1e-9);
    j->epoch = mux->link.greeting.epoch;
    return link_send(&mux->link, &j->exchange, &sent, -1, j->deadline, f);
}

static void deliver(eigmux_job *j)
{
    fault f;
    j->deliveries++;
    if (channel_try(j->mux, attempt_send, j, j->deadline, &f) != 0) {
        j->exchange.fault = f;
        end(j, false);
    }
}

int job_start(eigmux_job *j, eigmux *mux, fault *f)
{
    j->mux = mux;
    /* A job that we cannot send again has no tag, so the daemon knows the caller's own retry. */
    if (!stage_is_in_place(&j->stage) && !uses_buffers(&j->stage.request))
        j->stage.request.tag = ++last_tag;
    if (!j->ended)
        deliver(j);
    return j->ended ? job_result(j, f) : 0;
}

void job_cancel(eigmux_job *j)
{
    request cancel;
    request_init(&cancel, METHOD_CANCEL);
    cancel.id = j->exchange.id;
    if (j->exchange.pending && !j->canceled)
        link_post(&j->mux->link, &cancel);
    j->canceled = true;
}

/* The caller's own memory must not be handed back while the job can still use it. */
static void miss_deadline(eigmux_job *j)
{
    job_cancel(j);
    if (is_direct(j)) {
        fault never;
        link_await(&j->mux->link, &j->exchange, INFINITY, &never);
    } else {
        link_forget(&j->mux->link, &j->exchange);
        (void)FAIL(&j->exchange.fault, EIGMUX_EDEADLINE,
                   "the deadline passed before the job ended");
        end(j, true);
    }
}

static int lose(const char *cause, fault *f)
{
    return FAIL(f, EIGMUX_ELOST, "%s, so the job's outputs may have been written", cause);
}

/* For a job whose link went down, and which may have run. */
static int check_unharmed(eigmux_job *j, fault *f)
{
    const fault cause = *f;
    /* A new serving process answers only once the old one, and its GPU work, has gone. */
    const double deadline = is_direct(j) ? INFINITY : j->deadline;
    const int reconnected = channel_try(j->mux, NULL, NULL, deadline, f);
    const bool same_process = reconnected == 0 && j->mux->link.greeting.epoch == j->epoch;
    if (same_process && is_direct(j))
        return lose(cause.message, f);
    if (stage_is_in_place(&j->stage))
        return FAIL(f, EIGMUX_ELOST,
                    "the daemon's serving process ended during a job in place, so its inputs may "
                    "have been overwritten");
    return reconnected;
}

/* `f` says why the job's link closed. Leaves there why it cannot be sent again, if it cannot. */
static int check_resend(eigmux_job *j, fault *f)
{
    const fault cause = *f;
    if (cause.code == EIGMUX_ENODAEMON && is_direct(j)) {
        stage_condemn(&j->stage);
        return FAIL(f, EIGMUX_ELOST, "%s; if it wakes, it may still write the job's outputs",
                    cause.message);
    }
    if (cause.code != LINK_EDOWN)
        return is_direct(j) ? lose(cause.message, f) : cause.code;
    if (!j->exchange.not_begun)
        TRY(check_unharmed(j, f));
    if (j->canceled)
        return FAIL(f, vigil_now() >= j->deadline ? EIGMUX_EDEADLINE : EIGMUX_ECANCELED,
                    "the job was canceled");
    if (j->deliveries == CHANNEL_TRIES)
        return FAIL(f, EIGMUX_ENODAEMON,
                    "the daemon closed %d connections during this job; see its log", CHANNEL_TRIES);
    return 0;
}

void job_settle(eigmux_job *j)
{
    while (!j->ended) {
        fault late;
        if (link_await(&j->mux->link, &j->exchange, j->deadline, &late) != 0)
            miss_deadline(j);
        if (j->ended)
            return;
        stage_release(&j->stage, false);
        if (check_resend(j, &j->exchange.fault) == 0)
            deliver(j);
        else
            end(j, true);
    }
}

int job_result(const eigmux_job *j, fault *f)
{
    if (j->stage.request.method != METHOD_COPY)
        last_keep_route(j->outcome.route);
    if (j->exchange.fault.code != 0)
        *f = j->exchange.fault;
    return j->exchange.fault.code;
}
