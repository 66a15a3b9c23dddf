#include "daemon/server.h"

#include "daemon/log.h"
#include "daemon/service.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    TICK_MS = 1000,
    QUIET_TICKS = 30, /* with no job, after which workspaces go back to the device */
    GRACE_TICKS = 2,  /* for clients to read their last replies */
};

typedef struct server {
    uv_loop_t loop;
    service service;
    uv_poll_t listener, lifeline;
    uv_signal_t signals[2];
    uv_timer_t clock;
    uv_check_t end_of_turn;
    uv_work_t trim;
    int64_t jobs_seen;
    int quiet_ticks;
    bool trimming, stopping;
} server;

static void on_listener(uv_poll_t *listener, int status UNUSED, int events UNUSED)
{
    server *s = listener->loop->data;
    const int fd = accept4(SERVER_LISTENER_FD, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (fd >= 0) {
        service_accept(&s->service, fd);
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS) {
        log_line("new clients must wait: %s", strerror(errno));
        uv_poll_stop(listener); /* until the next tick */
    }
}

static int load(const server *s)
{
    int jobs = 0;
    for (int i = 0; i < s->service.engine.pool_count; i++)
        jobs += s->service.engine.pools[i].load;
    return jobs;
}

static void for_each_connection(server *s, void (*visit)(connection *c))
{
    for (connection *c = LIST_FIRST(&s->service.connections), *next; c; c = next) {
        next = LIST_NEXT(c, in_owner);
        visit(c);
    }
}

/* The oldest job stands for all, so that a deep queue does not flood its client. */
static void report_progress(connection *c)
{
    ticket *oldest = NULL;
    for (ticket *t = LIST_FIRST(&c->tickets); t; t = LIST_NEXT(t, in_connection))
        if (method_is_job(t->method))
            oldest = t;
    if (!oldest)
        return;
    request progress;
    request_init(&progress, METHOD_PROGRESS);
    progress.id = oldest->id;
    snprintf(progress.stage, sizeof progress.stage, "%s", job_stage(oldest));
    connection_notify(c, &progress);
    connection_flush(c);
}

static void trim(uv_work_t *chore)
{
    engine *e = &((server *)chore->data)->service.engine;
    for (int i = 0; i < e->pool_count; i++)
        device_trim(&e->pools[i].device);
}

static void on_trimmed(uv_work_t *chore, int status UNUSED)
{
    ((server *)chore->data)->trimming = false;
}

static void on_tick(uv_timer_t *clock)
{
    server *s = clock->loop->data;
    for_each_connection(s, report_progress);
    const bool quiet = load(s) == 0 && s->jobs_seen == s->service.status.jobs_done;
    s->jobs_seen = s->service.status.jobs_done;
    s->quiet_ticks = quiet ? s->quiet_ticks + (s->quiet_ticks <= QUIET_TICKS) : 0;
    if (s->stopping) {
        if (s->quiet_ticks >= GRACE_TICKS)
            for_each_connection(s, connection_close);
        return;
    }
    if (!uv_is_active((uv_handle_t *)&s->listener))
        uv_poll_start(&s->listener, UV_READABLE, on_listener);
    if (s->quiet_ticks == QUIET_TICKS && !s->trimming) {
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
    if (LIST_EMPTY(&s->service.connections) && load(s) == 0)
        uv_walk(&s->loop, let_go, NULL);
}

static void stop(server *s)
{
    if (s->stopping)
        return;
    s->stopping = true;
    s->quiet_ticks = 0;
    uv_poll_stop(&s->listener);
    uv_poll_stop(&s->lifeline);
    for_each_connection(s, connection_drain);
    uv_check_start(&s->end_of_turn, end_if_drained);
}

static void on_signal(uv_signal_t *handle, int signal_number UNUSED)
{
    stop(handle->loop->data);
}

/* The socket is closed at once, so that a new daemon sees it as stale. */
static void on_lifeline(uv_poll_t *lifeline, int status UNUSED, int events UNUSED)
{
    log_line("the supervisor has gone, so the serving process stops");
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
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

static int start(server *s, const options *o, fault *f)
{
    if (uv_loop_init(&s->loop) != 0 ||
        uv_poll_init(&s->loop, &s->listener, SERVER_LISTENER_FD) != 0 ||
        uv_poll_init(&s->loop, &s->lifeline, SERVER_LIFELINE_FD) != 0)
        return FAIL(f, EIGMUX_EINVAL, "only eigmuxd itself can start " OPTION_SERVING);
    s->loop.data = s->trim.data = s;
    TRY(service_start(&s->service, &s->loop, o, f));

    for (int i = 0; i < 2; i++) {
        uv_signal_init(&s->loop, &s->signals[i]);
        uv_signal_start(&s->signals[i], on_signal, i == 0 ? SIGTERM : SIGINT);
    }
    uv_check_init(&s->loop, &s->end_of_turn);
    uv_timer_init(&s->loop, &s->clock);
    uv_timer_start(&s->clock, on_tick, TICK_MS, TICK_MS);
    uv_poll_start(&s->listener, UV_READABLE, on_listener);
    uv_poll_start(&s->lifeline, UV_READABLE, on_lifeline);
    send(SERVER_LIFELINE_FD, "", 1, MSG_NOSIGNAL);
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
        log_line("cannot serve: %s", f.message);
    engine_stop(&s.service.engine);
    return code == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
