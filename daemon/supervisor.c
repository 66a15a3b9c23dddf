#include "daemon/supervisor.h"

#include "daemon/listener.h"
#include "daemon/log.h"
#include "daemon/server.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>
#include <uv.h>

/* A process that served for STEADY_MS is replaced at once. After each shorter life the pause
 * doubles, so that a crash loop does not hold the GPU. */
enum { STEADY_MS = 10000, FIRST_PAUSE_MS = 20, LONGEST_PAUSE_MS = 2000 };
/* So many processes in a row that never became ready show a cause that will not pass. */
enum { MOST_FAILED_STARTS = 8 };

typedef struct supervisor {
    uv_loop_t loop;
    uv_process_t child;
    uv_pipe_t lifeline;
    uv_timer_t pause;
    uv_signal_t signals[2];
    listener listener;
    char program[PATH_MAX];
    char **arguments;
    uint64_t started_ms, pause_ms;
    int open_handles; /* of the child and its lifeline */
    int starts_since_ready;
    bool running, was_ready, stopping;
    int exit_status;
} supervisor;

static void start_child(uv_timer_t *pause);

static void finish(supervisor *s, int exit_status)
{
    s->exit_status = exit_status;
    s->stopping = true;
    uv_stop(&s->loop);
}

static void on_closed(uv_handle_t *handle)
{
    supervisor *s = handle->loop->data;
    if (--s->open_handles > 0 || s->stopping)
        return;
    if (uv_now(&s->loop) - s->started_ms >= STEADY_MS)
        s->pause_ms = 0;
    uv_timer_start(&s->pause, start_child, s->pause_ms, 0);
    s->pause_ms = MIN(MAX(2 * s->pause_ms, (uint64_t)FIRST_PAUSE_MS), (uint64_t)LONGEST_PAUSE_MS);
}

static void on_child_exit(uv_process_t *child, int64_t status, int signal_number)
{
    supervisor *s = child->loop->data;
    s->running = false;
    if (signal_number && !(s->stopping && signal_number == SIGTERM))
        log_line("the serving process was ended by signal %d (%s)", signal_number,
                 strsignal(signal_number));
    if (s->stopping) {
        finish(s, status || (signal_number && signal_number != SIGTERM && signal_number != SIGINT));
    } else if (!s->was_ready) {
        finish(s, EXIT_FAILURE);
    } else if (s->starts_since_ready == MOST_FAILED_STARTS) {
        log_line("giving up: %d serving processes in a row did not start", MOST_FAILED_STARTS);
        finish(s, EXIT_FAILURE);
    } else {
        log_line("starting a new serving process");
    }
    uv_close((uv_handle_t *)child, on_closed);
    uv_close((uv_handle_t *)&s->lifeline, on_closed);
}

static void lend_byte(uv_handle_t *handle UNUSED, size_t wanted UNUSED, uv_buf_t *buffer)
{
    static char byte;
    *buffer = uv_buf_init(&byte, 1);
}

static void on_lifeline(uv_stream_t *lifeline, ssize_t size, const uv_buf_t *buffer UNUSED)
{
    supervisor *s = lifeline->loop->data;
    if (size <= 0)
        return;
    s->was_ready = true;
    s->starts_since_ready = 0;
    log_line("ready on %s (serving process %d)", s->listener.address.sun_path, s->child.pid);
    sd_notify(false, "READY=1");
}

static void start_child(uv_timer_t *pause)
{
    supervisor *s = pause->loop->data;
    uv_pipe_init(&s->loop, &s->lifeline, false);
    uv_stdio_container_t descriptors[] = {
        [STDIN_FILENO] = {.flags = UV_IGNORE},
        [STDOUT_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        [STDERR_FILENO] = {.flags = UV_INHERIT_FD, .data.fd = STDERR_FILENO},
        [SERVER_LISTENER_FD] = {.flags = UV_INHERIT_FD, .data.fd = s->listener.fd},
        [SERVER_LIFELINE_FD] = {.flags = UV_CREATE_PIPE | UV_READABLE_PIPE | UV_WRITABLE_PIPE,
                                .data.stream = (uv_stream_t *)&s->lifeline},
    };
    const uv_process_options_t how = {.exit_cb = on_child_exit,
                                      .file = s->program,
                                      .args = s->arguments,
                                      .stdio_count = COUNT_OF(descriptors),
                                      .stdio = descriptors};
    const int error = uv_spawn(&s->loop, &s->child, &how);
    if (error) {
        log_line("cannot start %s: %s", s->program, uv_strerror(error));
        finish(s, EXIT_FAILURE);
        return;
    }
    s->running = true;
    s->starts_since_ready++;
    s->open_handles = 2;
    s->started_ms = uv_now(&s->loop);
    uv_read_start((uv_stream_t *)&s->lifeline, lend_byte, on_lifeline);
}

/* The first signal lets the jobs finish. A second does not wait for them. */
static void on_signal(uv_signal_t *handle, int signal_number UNUSED)
{
    supervisor *s = handle->loop->data;
    if (s->running)
        uv_process_kill(&s->child, s->stopping ? SIGKILL : SIGTERM);
    else
        finish(s, EXIT_SUCCESS);
    s->stopping = true;
}

static int prepare(supervisor *s, int argc, char **argv, fault *f)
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
    return 0;
}

int supervisor_run(const options *o, int argc, char **argv)
{
    static supervisor s;
    fault f;
    if (prepare(&s, argc, argv, &f) != 0 || listener_open(&s.listener, o->socket, &f) != 0) {
        log_line("%s", f.message);
        return EXIT_FAILURE;
    }
    uv_run(&s.loop, UV_RUN_DEFAULT);
    listener_close(&s.listener);
    return s.exit_status;
}
