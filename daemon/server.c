#include "daemon/server.h"

#include "daemon/estimate.h"
#include "daemon/lifeline.h"
#include "daemon/log.h"
#include "daemon/service.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { GRACE_MS = 2000 }; /* for clients to read their last replies */

typedef struct server {
    uv_loop_t loop;
    service service;
    uv_poll_t listener, lifeline;
    uv_signal_t signals[2];
    uv_timer_t clock;
    uv_check_t end_of_turn;
    uv_work_t trim;
    uint64_t drained_ms;
    ledger *ledger;
    bool trimming, stopping;
} server;

static void on_listener(uv_poll_t *listener, int status UNUSED, int events UNUSED)
{
    server *s = listener->loop->data;
    const int fd = accept4(SERVER_LISTENER_FD, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        service_accept(&s->service, fd);
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS) {
        log_line(LOG_WARNING, "new clients must wait: %s", strerror(errno));
        uv_poll_stop(listener); /* until the next tick */
    }
}

static int load(const server *s)
{
    int jobs = 0;
    for (int i = 0; i < s->service.engine.pool_count; i++)
        for (int of = 0; of < LENGTHS; of++)
            jobs += s->service.engine.pools[i].load[of];
    return jobs;
}

static void for_each_connection(server *s, void (*visit)(connection *c))
{
    for (connection *c = LIST_FIRST(&s->service.connections), *next; c; c = next) {
        next = LIST_NEXT(c, in_owner);
        visit(c);
    }
}

/* The oldest request stands for all, so that a deep queue does not flood its client. */
static void report_progress(connection *c)
{
    ticket *oldest = NULL;
    for (ticket *t = LIST_FIRST(&c->tickets); t; t = LIST_NEXT(t, in_connection))
        oldest = t;
    if (!oldest)
        return;
    request notification;
    request_init(&notification, METHOD_PROGRESS);
    notification.id = oldest->id;
    snprintf(notification.stage, sizeof notification.stage, "running");
    if (method_is_job(oldest->method))
        job_describe(oldest, &notification);
    connection_notify(c, &notification);
}

static void trim(uv_work_t *chore)
{
    engine *e = &((server *)chore->data)->service.engine;
    for (int i = 0; i < e->pool_count; i++) {
        device *d = &e->pools[i].device;
        ledger_enter(NULL, estimate_allowance_for_bytes(d->workspace_bytes));
        device_trim(d, vigil_now() - d->keep_seconds);
        ledger_leave();
    }
    malloc_trim(0);
}

static void on_trimmed(uv_work_t *chore, int status UNUSED)
{
    ((server *)chore->data)->trimming = false;
}

static void on_tick(uv_timer_t *clock)
{
    server *s = clock->loop->data;
    s->ledger->heartbeat++;
    for_each_connection(s, report_progress);
    if (s->stopping) {
        s->drained_ms = load(s) == 0 ? s->drained_ms + uv_timer_get_repeat(clock) : 0;
        if (s->drained_ms >= GRACE_MS)
            for_each_connection(s, connection_close);
        return;
    }
    if (!uv_is_active((uv_handle_t *)&s->listener))
        uv_poll_start(&s->listener, UV_READABLE, on_listener);
    if (!s->trimming) {
        s->trimming = true;
        uv_queue_work(&s->loop, &s->trim, trim, on_trimmed);
    }
}

static void let_go(uv_handle_t *handle, void *unused UNUSED)
{
    uv_unref(handle);
}

/* With no handle left to hold it, the loop ends once the last memory has been released. */
static void end_if_drained(uv_check_t *end_of_turn)
{
    server *s = end_of_turn->loop->data;
    if (s->service.status.connections == 0 && load(s) == 0)
        uv_walk(&s->loop, let_go, NULL);
}

static void stop(server *s)
{
    if (s->stopping)
        return;
    s->stopping = true;
    uv_poll_stop(&s->listener);
    uv_poll_stop(&s->lifeline);
    for_each_connection(s, connection_dismiss);
    uv_check_start(&s->end_of_turn, end_if_drained);
}

static void on_signal(uv_signal_t *handle, int signal_number UNUSED)
{
    stop(handle->loop->data);
}

/* The socket is closed at once, so that a new daemon sees it as stale. */
static void on_lifeline(uv_poll_t *lifeline, int status UNUSED, int events UNUSED)
{
    log_line(LOG_ERR, "the supervisor has gone, so the serving process stops");
    stop(lifeline->loop->data);
    close(SERVER_LISTENER_FD);
}

/* Libraries read these as they load. Each lane is one thread, since a BLAS whose callers each use
 * many is slow and its bits depend on how many; and memory.c needs its chores done in order. */
static void prepare_process(void)
{
    static const char *const single[] = {"OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS",
                                         "MKL_NUM_THREADS", "BLIS_NUM_THREADS",
                                         "UV_THREADPOOL_SIZE"};
    for (size_t i = 0; i < COUNT_OF(single); i++)
        setenv(single[i], "1", true);
    /* Fresh pages would double the time of a large message, so freed ones stay until `trim`. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static int start(server *s, const options *o, fault *f)
{
    if (uv_loop_init(&s->loop) != 0 ||
        uv_poll_init(&s->loop, &s->listener, SERVER_LISTENER_FD) != 0)
        return FAIL(f, EIGMUX_EINVAL, "only eigmuxd itself can start " OPTION_SERVING);
    s->loop.data = s->trim.data = s;
    TRY(ledger_inherit(SERVER_LEDGER_FD, &s->ledger, f));
    TRY(service_start(&s->service, &s->loop, o, s->ledger, f));
    lifeline_await_turn();
    ledger_review(s->ledger, vigil_now());
    s->service.status.restarts = s->ledger->restarts;
    if (uv_poll_init(&s->loop, &s->lifeline, SERVER_LIFELINE_FD) != 0)
        return FAIL(f, EIGMUX_ENOMEM, "cannot watch the supervisor");

    for (int i = 0; i < 2; i++) {
        uv_signal_init(&s->loop, &s->signals[i]);
        uv_signal_start(&s->signals[i], on_signal, i == 0 ? SIGTERM : SIGINT);
    }
    uv_check_init(&s->loop, &s->end_of_turn);
    uv_timer_init(&s->loop, &s->clock);
    uv_timer_start(&s->clock, on_tick, options_tick_ms(o), options_tick_ms(o));
    uv_poll_start(&s->listener, UV_READABLE, on_listener);
    uv_poll_start(&s->lifeline, UV_READABLE, on_lifeline);
    return 0;
}

int server_run(const options *o)
{
    static server s;
    prepare_process();
    fault f;
    const int code = start(&s, o, &f);
    if (code == 0)
        uv_run(&s.loop, UV_RUN_DEFAULT);
    else
        log_line(LOG_ERR, "cannot serve: %s", f.message);
    engine_stop(&s.service.engine);
    return code == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
