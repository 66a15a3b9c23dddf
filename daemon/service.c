#include "daemon/service.h"

#include "daemon/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>
#include <unistd.h>

/* A request in hand. A handler that returns 0 answers it, now or later. */
typedef struct call {
    service *service;
    connection *connection;
    int64_t id;
    request request;
} call;

static int out_of_memory(fault *f)
{
    return FAIL(f, EIGMUX_ENOMEM, "the daemon is out of memory");
}

static int answer(const call *c, const void *result)
{
    ticket t;
    ticket_open(&t, c->connection, c->id, c->request.method, 0);
    ticket_answer(&t, result);
    return 0;
}

static int join(const call *c, span token, fault *f)
{
    if (!c->connection->session)
        c->connection->session = session_join(&c->service->sessions, c->connection->user->uid,
                                              c->connection->pid, token);
    return c->connection->session ? 0 : out_of_memory(f);
}

static int handle_hello(const call *c, fault *f)
{
    const request *r = &c->request;
    if (r->version != 0 && r->version != WIRE_VERSION)
        return FAIL(f, EIGMUX_EPROTOCOL,
                    "the client speaks wire version %" PRId64 " and the daemon %d: install both "
                    "from one release, and restart the daemon",
                    r->version, WIRE_VERSION);
    if (r->session.data && (r->session.size != WIRE_SESSION_BYTES || c->connection->session))
        return FAIL(f, EIGMUX_EINVAL, "\"session\" has %d bytes, and comes in the first request",
                    WIRE_SESSION_BYTES);
    TRY(join(c, r->session, f));
    const service *s = c->service;
    const quota *quotas = c->connection->user->quotas;
    const size_t pinned = s->engine.backend->pin ? quotas[LIMIT_PINNED].most : SIZE_MAX;
    const size_t regions = MIN(s->memory.region_limit, MIN(quotas[LIMIT_MAPPED].most, pinned));
    greeting result = {
        .version = WIRE_VERSION,
        .epoch = s->sessions.epoch,
        .silence = s->silence,
        .features = {.batch = true, .standard = true, .subset = true, .progress = true},
        .limits = {.order = s->engine.backend->max_order,
                   .batch_count = WIRE_BATCH_COUNT,
                   .inline_bytes = WIRE_INLINE_BYTES,
                   .message_bytes = WIRE_MESSAGE_BYTES,
                   .message_values = WIRE_MESSAGE_ITEMS,
                   .message_depth = WIRE_MESSAGE_DEPTH,
                   .region_bytes = (int64_t)regions,
                   .requests = CONNECTION_REQUESTS},
    };
    memcpy(result.backend, s->status.backend, sizeof result.backend);
    return answer(c, &result);
}

static int handle_status(const call *c, fault *f UNUSED)
{
    const service *s = c->service;
    eigmux_status_info result = report_status(&s->jobs);
    result.uptime_seconds = (int64_t)(uv_now(s->loop) - s->started_ms) / 1000;
    return answer(c, &result);
}

static int handle_clients(const call *c, fault *f UNUSED)
{
    client_list result;
    report_clients(&c->service->sessions, LIST_FIRST(&c->service->connections),
                   c->connection->user->uid, c->request.id, &result);
    return answer(c, &result);
}

/* Asking for free memory can block, so the list is made off the loop. */
typedef struct survey {
    uv_work_t chore;
    ticket ticket;
    engine *engine;
    device_list list;
    fault fault;
} survey;

static void make_survey(uv_work_t *chore)
{
    survey *s = (survey *)chore;
    ledger_enter(NULL, 0);
    for (; s->fault.code == 0 && s->list.count < s->engine->device_count; s->list.count++) {
        const device *d = &s->engine->pools[s->list.count].device;
        s->fault.code = device_checked(
            d->backend->describe(d->ordinal, &s->list.devices[s->list.count], &s->fault),
            &s->fault);
    }
    ledger_leave();
}

static void on_survey(uv_work_t *chore, int status UNUSED)
{
    survey *s = (survey *)chore;
    for (int i = 0; i < s->engine->device_count; i++)
        pool_report(&s->engine->pools[i], &s->list.devices[i]);
    if (s->fault.code == 0)
        ticket_answer(&s->ticket, &s->list);
    else
        ticket_refuse(&s->ticket, &s->fault, NULL);
    free(s);
}

static int handle_devices(const call *c, fault *f)
{
    TRY(quota_check(&c->connection->user->quotas[LIMIT_MESSAGES], sizeof(survey), f));
    survey *s = calloc(1, sizeof *s);
    if (!s)
        return out_of_memory(f);
    s->engine = &c->service->engine;
    ticket_open(&s->ticket, c->connection, c->id, METHOD_DEVICES, sizeof *s);
    uv_queue_work(c->service->loop, &s->chore, make_survey, on_survey);
    return 0;
}

static void on_resource(void *context, resource *r)
{
    ticket *t = context;
    if (!t->connection->closed && r->fault.code == 0 &&
        session_add(t->connection->session, r, &r->fault) == 0) {
        ticket_answer(t, &(grant){r->handle});
    } else {
        const fault cause = r->fault;
        resource_release(r);
        ticket_refuse(t, &cause, NULL);
    }
    free(t);
}

static int begin_attach(const call *c, ticket *t, fault *f)
{
    const int fd = connection_take_descriptor(c->connection);
    if (fd < 0)
        return FAIL(f, EIGMUX_EINVAL,
                    "attach must carry exactly one descriptor, and the daemon must have one free");
    user *u = c->connection->user;
    const int code = memory_attach(&c->service->memory, u, fd, on_resource, t, f);
    if (code == 0)
        close(fd); /* a memfd that the mapping keeps, so this frees nothing */
    else
        closer_take(&u->closer, fd);
    return code;
}

static int begin_alloc(const call *c, ticket *t, fault *f)
{
    if (c->request.n < 0)
        return FAIL(f, EIGMUX_EINVAL, "\"bytes\" must be given, and be 0 or more");
    pool *on;
    TRY(engine_choose(&c->service->engine, c->request.device, &on, f));
    return memory_alloc(&c->service->memory, c->connection->user, on, (size_t)c->request.n,
                        on_resource, t, f);
}

static int handle_acquire(const call *c, fault *f)
{
    ticket *t = malloc(sizeof *t);
    if (!t)
        return out_of_memory(f);
    const int code = (c->request.method == METHOD_ATTACH ? begin_attach : begin_alloc)(c, t, f);
    if (code == 0)
        ticket_open(t, c->connection, c->id, c->request.method, 0);
    else
        free(t);
    return code;
}

static int handle_detach(const call *c, fault *f)
{
    TRY(session_remove(c->connection->session, PLACE_REGION, c->request.handle, f));
    return answer(c, NULL);
}

/* Chores are done in order, so an empty one ends when the memory before it is back. */
typedef struct receipt {
    uv_work_t chore;
    ticket ticket;
} receipt;

static void pass(uv_work_t *chore UNUSED)
{
}

static void on_freed(uv_work_t *chore, int status UNUSED)
{
    ticket_answer(&((receipt *)chore)->ticket, NULL);
    free(chore);
}

static int handle_free(const call *c, fault *f)
{
    TRY(session_remove(c->connection->session, PLACE_BUFFER, c->request.handle, f));
    receipt *r = malloc(sizeof *r);
    if (!r)
        return answer(c, NULL);
    ticket_open(&r->ticket, c->connection, c->id, METHOD_FREE, sizeof *r);
    uv_queue_work(c->service->loop, &r->chore, pass, on_freed);
    return 0;
}

static int handle_job(const call *c, fault *f)
{
    return job_start(&c->service->jobs, c->connection, c->id, &c->request, f);
}

static int handle_cancel(const call *c, fault *f UNUSED)
{
    ticket *t = LIST_FIRST(&c->connection->tickets);
    while (t && t->id != c->request.id)
        t = LIST_NEXT(t, in_connection);
    if (t && t->cancel)
        t->cancel(t);
    return 0;
}

static int dispatch(call *c, const message *m, fault *f)
{
    static int (*const handlers[METHODS])(const call *, fault *) = {
        [METHOD_HELLO] = handle_hello,     [METHOD_STATUS] = handle_status,
        [METHOD_DEVICES] = handle_devices, [METHOD_ATTACH] = handle_acquire,
        [METHOD_DETACH] = handle_detach,   [METHOD_ALLOC] = handle_acquire,
        [METHOD_FREE] = handle_free,       [METHOD_COPY] = handle_job,
        [METHOD_ADD] = handle_job,         [METHOD_SOLVE] = handle_job,
        [METHOD_CANCEL] = handle_cancel,   [METHOD_CLIENTS] = handle_clients,
    };
    TRY(message_request(m, &c->request, f));
    if (!handlers[c->request.method])
        return FAIL(f, EIGMUX_EPROTOCOL, "only the daemon sends \"%s\"",
                    schemas[c->request.method].name);
    if (c->request.method != METHOD_HELLO)
        TRY(join(c, (span){0}, f));
    return handlers[c->request.method](c, f);
}

static void collect(service *s)
{
    for (int i = 0; i < s->engine.pool_count; i++)
        pool_collect(&s->engine.pools[i]);
}

/* A polling loop does not need lanes to wake it. */
static void on_polling(uv_idle_t *polling)
{
    service *s = polling->data;
    collect(s);
    if (s->was_busy) {
        s->was_busy = false;
        vigil_renew(&s->vigil);
    } else if (!vigil_continue(&s->vigil)) {
        uv_idle_stop(polling);
        s->is_polling = false;
        collect(s); /* what ended while the lanes still took us for polling */
    }
}

/* A request is soon followed by its result, and a result by the next request. */
static void stay_awake(service *s)
{
    s->was_busy = true;
    if (!s->is_polling) {
        s->is_polling = true;
        uv_idle_start(&s->polling, on_polling);
    }
}

static void on_done(void *context, work *w)
{
    service *s = context;
    job_finish(w);
    memory_sweep(&s->memory);
    stay_awake(s);
}

static void on_message(connection *from, const message *m)
{
    call c = {.service = from->owner, .connection = from, .id = m->id};
    fault f;
    if (dispatch(&c, m, &f) != 0) {
        ticket t;
        ticket_open(&t, from, m->id, c.request.method, 0);
        ticket_refuse(&t, &f, NULL);
    }
    stay_awake(c.service);
}

static void on_close(connection *c)
{
    service *s = c->owner;
    s->status.connections--;
    if (c->session)
        session_leave(c->session);
}

void service_accept(service *s, int fd)
{
    static const connection_handlers handlers = {on_message, on_close};
    connection *c = connection_open(s->loop, fd, &s->users, &handlers);
    if (!c)
        return;
    c->owner = s;
    LIST_INSERT_HEAD(&s->connections, c, in_owner);
    s->status.connections++;
}

int service_start(service *s, uv_loop_t *loop, const options *o, ledger *shared, fault *f)
{
    uint64_t drawn;
    if (getrandom(&drawn, sizeof drawn, 0) != sizeof drawn)
        return FAIL(f, EIGMUX_EDEVICE, "cannot draw an epoch: %s", strerror(errno));
    s->sessions.epoch = (int64_t)(drawn >> 12) + 1; /* handles stay exact in a double */
    TAILQ_INIT(&s->sessions.all);
    s->loop = loop;
    uv_idle_init(loop, &s->polling);
    s->polling.data = s;
    s->started_ms = uv_now(loop);
    TRY(engine_start(&s->engine, o, &(pool_owner){loop, on_done, s, &s->is_polling}, f));
    memory_init(&s->memory, loop, &s->engine);
    s->jobs = (job_desk){.engine = &s->engine,
                         .memory = &s->memory,
                         .status = &s->status,
                         .casebook = &shared->casebook};
    job_desk_start(&s->jobs, loop);
    s->users = (user_table){.engine = &s->engine, .chosen = o->limits};
    s->silence = 2 * o->watchdog; /* the supervisor, if it lives, acts first */
    s->status = (eigmux_status_info){.version = EIGMUX_VERSION,
                                     .pid = getpid(),
                                     .epoch = s->sessions.epoch,
                                     .devices = s->engine.device_count};
    snprintf(s->status.backend, sizeof s->status.backend, "%s", s->engine.backend->name);
    return 0;
}
