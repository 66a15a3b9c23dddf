#include "daemon/service.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
        c->connection->session = session_join(&c->service->sessions, c->connection->uid, token);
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
    greeting result = {
        .version = WIRE_VERSION,
        .epoch = s->sessions.epoch,
        .features = {.batch = true, .standard = true, .subset = true, .progress = true},
        .limits = {.order = s->engine.backend->max_order,
                   .batch_count = WIRE_BATCH_COUNT,
                   .inline_bytes = WIRE_INLINE_BYTES,
                   .message_bytes = WIRE_MESSAGE_BYTES,
                   .message_values = WIRE_MESSAGE_ITEMS,
                   .message_depth = WIRE_MESSAGE_DEPTH,
                   .region_bytes = (int64_t)s->memory.region_limit,
                   .requests = CONNECTION_REQUESTS},
    };
    memcpy(result.backend, s->status.backend, sizeof result.backend);
    return answer(c, &result);
}

static int handle_status(const call *c, fault *f UNUSED)
{
    service *s = c->service;
    eigmux_status_info result = s->status;
    result.uptime_seconds = (int64_t)(uv_now(s->loop) - s->started_ms) / 1000;
    result.region_bytes = (int64_t)s->memory.region_bytes;
    result.buffer_bytes = (int64_t)s->memory.buffer_bytes;
    for (int i = 0; i < s->engine.pool_count; i++) {
        const int queued = pool_queued(&s->engine.pools[i]);
        result.jobs_queued += queued;
        result.jobs_running += s->engine.pools[i].load - queued;
    }
    return answer(c, &result);
}

/* Asking for free memory can block, so the list is made off the loop. */
typedef struct survey {
    uv_work_t chore;
    ticket ticket;
    const engine *engine;
    device_list list;
    fault fault;
} survey;

static void make_survey(uv_work_t *chore)
{
    survey *s = (survey *)chore;
    for (; s->fault.code == 0 && s->list.count < s->engine->device_count; s->list.count++) {
        const device *d = &s->engine->pools[s->list.count].device;
        s->fault.code = device_checked(
            d->backend->describe(d->ordinal, &s->list.devices[s->list.count], &s->fault),
            &s->fault);
    }
}

static void on_survey(uv_work_t *chore, int status UNUSED)
{
    survey *s = (survey *)chore;
    if (s->fault.code == 0)
        ticket_answer(&s->ticket, &s->list);
    else
        ticket_refuse(&s->ticket, &s->fault, NULL);
    free(s);
}

static int handle_devices(const call *c, fault *f)
{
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
    const int code = memory_attach(&c->service->memory, fd, on_resource, t, f);
    close(fd);
    return code;
}

static int begin_alloc(const call *c, ticket *t, fault *f)
{
    if (c->request.n < 0)
        return FAIL(f, EIGMUX_EINVAL, "\"bytes\" must be given, and be 0 or more");
    pool *on;
    TRY(engine_choose(&c->service->engine, c->request.device, &on, f));
    return memory_alloc(&c->service->memory, on, (size_t)c->request.n, on_resource, t, f);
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

static int handle_release(const call *c, fault *f)
{
    const place what = c->request.method == METHOD_DETACH ? PLACE_REGION : PLACE_BUFFER;
    TRY(session_remove(c->connection->session, what, c->request.handle, f));
    return answer(c, NULL);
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
        [METHOD_DETACH] = handle_release,  [METHOD_ALLOC] = handle_acquire,
        [METHOD_FREE] = handle_release,    [METHOD_COPY] = handle_job,
        [METHOD_ADD] = handle_job,         [METHOD_SOLVE] = handle_job,
        [METHOD_CANCEL] = handle_cancel,
    };
    TRY(message_request(m, &c->request, f));
    if (!handlers[c->request.method])
        return FAIL(f, EIGMUX_EPROTOCOL, "only the daemon sends \"%s\"",
                    schemas[c->request.method].name);
    if (c->request.method != METHOD_HELLO)
        TRY(join(c, (span){0}, f));
    return handlers[c->request.method](c, f);
}

static void on_polling(uv_idle_t *polling)
{
    service *s = polling->data;
    if (!vigil_continue(&s->vigil))
        uv_idle_stop(polling);
}

/* A request is soon followed by its result, and a result by the next request. */
static void stay_awake(service *s)
{
    vigil_begin(&s->vigil);
    uv_idle_start(&s->polling, on_polling);
}

static void on_done(void *context, work *w)
{
    job_finish(w);
    stay_awake(context);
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
    LIST_REMOVE(c, in_owner);
    s->status.connections--;
    if (c->session)
        session_leave(c->session);
}

void service_accept(service *s, int fd)
{
    static const connection_handlers handlers = {on_message, on_close};
    connection *c = connection_open(s->loop, fd, &handlers);
    if (!c)
        return;
    c->owner = s;
    LIST_INSERT_HEAD(&s->connections, c, in_owner);
    s->status.connections++;
}

int service_start(service *s, uv_loop_t *loop, const options *o, fault *f)
{
    uint64_t drawn;
    if (getrandom(&drawn, sizeof drawn, 0) != sizeof drawn)
        return FAIL(f, EIGMUX_EDEVICE, "cannot draw an epoch: %s", strerror(errno));
    s->sessions.epoch = (int64_t)(drawn >> 12) + 1; /* handles stay exact in a double */
    s->loop = loop;
    uv_idle_init(loop, &s->polling);
    s->polling.data = s;
    s->started_ms = uv_now(loop);
    TRY(engine_start(&s->engine, o, &(pool_owner){loop, on_done, s}, f));
    memory_init(&s->memory, loop, &s->engine);
    s->jobs = (job_desk){.engine = &s->engine, .memory = &s->memory, .status = &s->status};
    s->status = (eigmux_status_info){.version = EIGMUX_VERSION,
                                     .pid = getpid(),
                                     .epoch = s->sessions.epoch,
                                     .devices = s->engine.device_count};
    snprintf(s->status.backend, sizeof s->status.backend, "%s", s->engine.backend->name);
    return 0;
}
