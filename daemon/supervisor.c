#include "daemon/supervisor.h"

#include "daemon/lifeline.h"
#include "daemon/listener.h"
#include "daemon/log.h"
#include "daemon/watchdog.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>
#include <uv.h>

/* A process that served for STEADY_MS is replaced at once, as is one that was running a job, for
 * which blame.c slows only the user. After each other end the pause doubles, so that a crash loop
 * does not hold the GPU. */
enum { STEADY_MS = 10000, FIRST_PAUSE_MS = 20, LONGEST_PAUSE_MS = 2000 };
/* So many processes in a row that never became ready show a cause that will not pass. */
enum { MOST_FAILED_STARTS = 8 };
/* A start may take this many times the watchdog's patience, and at least this many seconds. */
enum { START_PATIENCE = 10, LEAST_START_SECONDS = 60 };

typedef struct child {
    uv_process_t process;
    uv_pipe_t lifeline;
    int open_handles;
    uint64_t started_ms;
    double starting_seconds;
    enum { CHILD_COLD, CHILD_WARM, CHILD_SERVING } stage;
    finding finding;
} child;

typedef struct supervisor {
    uv_loop_t loop;
    child *current;
    child *leaving; /* it has stopped serving, but has not yet gone */
    uv_timer_t pause, clock;
    uv_signal_t signals[2];
    listener listener;
    ledger *ledger;
    int ledger_fd;
    watchdog watchdog;
    char program[PATH_MAX];
    char **arguments;
    uint64_t pause_ms;
    int starts_since_ready;
    bool was_ready, stopping;
    int exit_status;
} supervisor;

static void start_child(uv_timer_t *pause);

static void end_if_childless(supervisor *s)
{
    if (s->stopping && !s->current && !s->leaving)
        uv_stop(&s->loop);
}

static void give_up(supervisor *s)
{
    s->exit_status = EXIT_FAILURE;
    s->stopping = true;
    uv_stop(&s->loop);
}

static void replace_current(supervisor *s)
{
    const child *c = s->current;
    if (uv_now(&s->loop) - c->started_ms >= STEADY_MS ||
        (c->stage == CHILD_SERVING && ledger_has_job(s->ledger)))
        s->pause_ms = 0;
    log_line(LOG_WARNING, "starting a new serving process");
    uv_timer_start(&s->pause, start_child, s->pause_ms, 0);
    s->pause_ms = MIN(MAX(2 * s->pause_ms, (uint64_t)FIRST_PAUSE_MS), (uint64_t)LONGEST_PAUSE_MS);
    s->current = NULL;
}

/* For a child that is on its way out. */
static void replace_early(supervisor *s, child *c)
{
    if (c == s->current && c->stage == CHILD_SERVING && !s->stopping) {
        replace_current(s);
        s->leaving = c;
    }
}

static void let_serve_if_due(supervisor *s)
{
    child *c = s->current;
    if (!c || c->stage != CHILD_WARM || s->leaving || s->stopping)
        return;
    c->stage = CHILD_SERVING;
    s->ledger->restarts += s->was_ready;
    s->was_ready = true;
    s->watchdog.silence = 0;
    s->starts_since_ready = 0;
    uv_try_write((uv_stream_t *)&c->lifeline, &(uv_buf_t){.base = "", .len = 1}, 1);
    log_line(LOG_INFO, "ready on %s (serving process %d)", s->listener.address.sun_path,
             c->process.pid);
    sd_notify(false, "READY=1");
}

static void on_closed(uv_handle_t *handle)
{
    child *c = handle->data;
    if (--c->open_handles == 0)
        free(c);
}

static void on_child_exit(uv_process_t *process, int64_t status, int signal_number)
{
    supervisor *s = process->loop->data;
    child *c = process->data;
    const bool asked = s->stopping && (signal_number == SIGTERM || signal_number == SIGINT);
    if (c->stage == CHILD_SERVING)
        s->ledger->faulted = signal_number != SIGKILL || c->finding == FINDING_HUNG;
    if (signal_number && !asked)
        log_line(LOG_ERR, "the serving process was ended by signal %d (%s)", signal_number,
                 strsignal(signal_number));
    if (c == s->leaving) {
        s->leaving = NULL;
        let_serve_if_due(s);
    } else if (s->stopping) {
        s->current = NULL;
        s->exit_status = status || (signal_number && !asked);
    } else if (!s->was_ready) {
        give_up(s);
    } else if (s->starts_since_ready == MOST_FAILED_STARTS) {
        log_line(LOG_ERR, "giving up: %d serving processes in a row did not start",
                 MOST_FAILED_STARTS);
        give_up(s);
    } else {
        replace_current(s);
    }
    uv_close((uv_handle_t *)process, on_closed);
    uv_close((uv_handle_t *)&c->lifeline, on_closed);
    end_if_childless(s);
}

static void lend_byte(uv_handle_t *handle UNUSED, size_t wanted UNUSED, uv_buf_t *buffer)
{
    static char byte;
    *buffer = uv_buf_init(&byte, 1);
}

static void on_lifeline(uv_stream_t *lifeline, ssize_t size, const uv_buf_t *buffer UNUSED)
{
    supervisor *s = lifeline->loop->data;
    child *c = lifeline->data;
    if (size < 0) {
        uv_read_stop(lifeline);
        replace_early(s, c);
    } else if (size > 0) {
        c->stage = CHILD_WARM;
        let_serve_if_due(s);
    }
}

static int spawn(supervisor *s, child *c)
{
    c->process.data = c->lifeline.data = c;
    c->open_handles = 2;
    c->started_ms = uv_now(&s->loop);
    uv_pipe_init(&s->loop, &c->lifeline, false);
    uv_stdio_container_t descriptors[] = {
        [STDIN_FILENO] = {.flags = UV_IGNORE},
        [STDOUT_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        [STDERR_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        [SERVER_LISTENER_FD] = {.flags = UV_INHERIT_FD, .data.fd = s->listener.fd},
        [SERVER_LIFELINE_FD] = {.flags = UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE,
                                .data.stream = (uv_stream_t *)&c->lifeline},
        [SERVER_LEDGER_FD] = {.flags = UV_INHERIT_FD, .data.fd = s->ledger_fd},
    };
    const uv_process_options_t how = {.exit_cb = on_child_exit,
                                      .file = s->program,
                                      .args = s->arguments,
                                      .stdio_count = COUNT_OF(descriptors),
                                      .stdio = descriptors};
    TRY(uv_spawn(&s->loop, &c->process, &how));
    return uv_read_start((uv_stream_t *)&c->lifeline, lend_byte, on_lifeline);
}

static void start_child(uv_timer_t *pause)
{
    supervisor *s = pause->loop->data;
    /* A start may have failed for lack of what the old process still holds. */
    if (s->leaving && s->starts_since_ready > 0) {
        uv_timer_start(pause, start_child, FIRST_PAUSE_MS, 0);
        return;
    }
    s->starts_since_ready++;
    s->current = calloc(1, sizeof *s->current);
    const int error = s->current ? spawn(s, s->current) : UV_ENOMEM;
    if (error) {
        log_line(LOG_ERR, "cannot start %s: %s", s->program, uv_strerror(error));
        give_up(s);
    }
}

/* systemd hears from us only while the serving process's loop turns and no job has hung. */
static finding examine(supervisor *s, child *c, double seconds)
{
    watchdog *w = &s->watchdog;
    if (c->stage == CHILD_SERVING) {
        const finding found = watchdog_tick(w, s->ledger, seconds);
        if (found == FINDING_NONE && w->silence == 0)
            sd_notify(false, "WATCHDOG=1");
        return found;
    }
    c->starting_seconds += seconds;
    const double most = MAX(START_PATIENCE * w->patience, (double)LEAST_START_SECONDS);
    return c->stage == CHILD_COLD && c->starting_seconds > most ? FINDING_FROZEN : FINDING_NONE;
}

static void on_tick(uv_timer_t *clock)
{
    supervisor *s = clock->loop->data;
    child *c = s->current;
    if (!c || c->finding != FINDING_NONE)
        return;
    c->finding = examine(s, c, (double)uv_timer_get_repeat(clock) / 1000);
    if (c->finding == FINDING_NONE)
        return;
    log_line(LOG_ERR, "%s, so the serving process is killed",
             c->finding == FINDING_HUNG ? "a device has hung" : "the service is frozen");
    uv_process_kill(&c->process, SIGKILL);
    replace_early(s, c);
}

/* The first signal lets the running jobs finish. A second does not wait for them. */
static void on_signal(uv_signal_t *handle, int signal_number UNUSED)
{
    supervisor *s = handle->loop->data;
    if (s->current)
        uv_process_kill(&s->current->process, s->stopping ? SIGKILL : SIGTERM);
    if (s->leaving)
        uv_process_kill(&s->leaving->process, SIGKILL);
    s->stopping = true;
    sd_notify(false, "STOPPING=1");
    uv_timer_stop(&s->pause);
    end_if_childless(s);
}

static int prepare(supervisor *s, const options *o, int argc, char **argv, fault *f)
{
    size_t size = sizeof s->program;
    int error = uv_exepath(s->program, &size);
    if (!error)
        error = uv_loop_init(&s->loop);
    s->arguments = calloc((size_t)argc + 2, sizeof *s->arguments);
    if (error || !s->arguments)
        return FAIL(f, EIGMUX_ENOMEM, "cannot start: %s", uv_strerror(error ? error : UV_ENOMEM));
    s->arguments[0] = argv[0];
    s->arguments[1] = OPTION_SERVING;
    memcpy(s->arguments + 2, argv + 1, ((size_t)argc - 1) * sizeof *argv);

    s->loop.data = s;
    for (int i = 0; i < 2; i++) {
        uv_signal_init(&s->loop, &s->signals[i]);
        uv_signal_start(&s->signals[i], on_signal, i == 0 ? SIGTERM : SIGINT);
    }
    uv_timer_init(&s->loop, &s->pause);
    uv_timer_start(&s->pause, start_child, 0, 0);
    s->watchdog.patience = o->watchdog > 0 ? o->watchdog : INFINITY;
    uv_timer_init(&s->loop, &s->clock);
    uv_timer_start(&s->clock, on_tick, options_tick_ms(o), options_tick_ms(o));
    return ledger_create(&s->ledger, &s->ledger_fd, f);
}

int supervisor_run(const options *o, int argc, char **argv)
{
    static supervisor s;
    fault f;
    if (prepare(&s, o, argc, argv, &f) != 0 || listener_open(&s.listener, o->socket, &f) != 0) {
        log_line(LOG_ERR, "%s", f.message);
        return EXIT_FAILURE;
    }
    uv_run(&s.loop, UV_RUN_DEFAULT);
    listener_close(&s.listener);
    return s.exit_status;
}
