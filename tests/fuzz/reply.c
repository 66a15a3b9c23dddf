/* The library's public calls, against a daemon that says whatever the input does. The first byte
 * chooses the calls. The rest is what their connections receive, with 0xc1, which is no MessagePack
 * value, between one connection's messages and the next's. No real socket is ever dialled. */
#include "tests/fuzz/fuzz.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client/eigmux.h"
#include "proto/frame.h"

enum { SEPARATOR = 0xc1, MOST_CONNECTIONS = 8, PACKET_BYTES = 4096 };
enum { INLINE_ORDER = 2, STAGED_ORDER = 48, MEMBERS = 3, LENGTH = 4 };

static struct {
    const uint8_t *next, *end;
    int ends[MOST_CONNECTIONS], connections;
} script;

/* A packet for each message, so that no reply is read before its request has been sent. */
static void say_lines(int fd)
{
    for (size_t length; script.next < script.end; script.next += length) {
        const size_t left = MIN((size_t)(script.end - script.next), (size_t)PACKET_BYTES);
        fault ignored;
        if (*script.next == SEPARATOR) {
            script.next++;
            break;
        }
        if (frame_measure(script.next, left, &length, &ignored) != 0 || length == 0)
            length = left;
        send(fd, script.next, length, MSG_DONTWAIT);
    }
    shutdown(fd, SHUT_WR);
}

/* The linker puts this in the place of connect(). */
int scripted_connect(int fd) __asm__("__wrap_connect");
int scripted_connect(int fd)
{
    int pair[2];
    if (script.next == script.end || script.connections == MOST_CONNECTIONS) {
        errno = ECONNREFUSED;
        return -1;
    }
    assert(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair) == 0 && dup3(pair[0], fd, O_CLOEXEC) == fd);
    close(pair[0]);
    say_lines(script.ends[script.connections++] = pair[1]);
    return 0;
}

/* Every reply is there already, and on a busy machine a yield would cost a whole time slice. */
bool never_poll(void) __asm__("__wrap_vigil_continue");
bool never_poll(void)
{
    return false;
}

static bool succeeded(int status)
{
    assert(status == 0 || eigmux_last_status() == status);
    assert(strlen(eigmux_last_route()) < EIGMUX_NAME_BYTES);
    return status == 0;
}

#define ENDS_WITHIN(text) (memchr(text, '\0', sizeof(text)) != NULL)

static void ask_for_reports(eigmux *mux)
{
    eigmux_status_info status = {.size = sizeof status};
    eigmux_device_info device = {.size = sizeof device};
    if (succeeded(eigmux_status(mux, &status))) {
        assert(ENDS_WITHIN(status.version) && ENDS_WITHIN(status.backend));
        assert(status.route_count >= 0 && status.route_count <= EIGMUX_MAX_ROUTES);
        for (int k = 0; k < status.route_count; k++)
            assert(ENDS_WITHIN(status.routes[k].name));
    }
    if (succeeded(eigmux_device(mux, 1, &device)))
        assert(ENDS_WITHIN(device.name));
}

static void list_clients(eigmux *mux)
{
    eigmux_client_info clients[2] = {{.size = sizeof *clients}};
    size_t count;
    if (succeeded(eigmux_clients(mux, clients, COUNT_OF(clients), &count)) && count > 1)
        assert(clients[0].id < clients[1].id && clients[1].size == sizeof *clients);
}

static void solve(eigmux *mux, int n)
{
    static const double zeros[STAGED_ORDER * STAGED_ORDER];
    const size_t values = n * sizeof(double), matrix = n * values;
    double *a = calloc(1, matrix), *b = calloc(1, matrix), *w = calloc(1, values);
    if (!succeeded(eigmux_dsygvd(mux, 1, 'V', 'L', n, a, n, b, n, w)))
        assert(!memcmp((void *)a, (const void *)zeros, matrix) &&
               !memcmp((void *)b, (const void *)zeros, matrix) &&
               !memcmp((void *)w, (const void *)zeros, values));
    free(a);
    free(b);
    free(w);
}

static void solve_inline(eigmux *mux)
{
    solve(mux, INLINE_ORDER);
}

static void solve_staged(eigmux *mux)
{
    solve(mux, STAGED_ORDER);
}

static void check_progress(void *context UNUSED, const char *stage, int percent)
{
    assert(strlen(stage) < EIGMUX_NAME_BYTES && percent >= 0 && percent <= 100);
}

static void submit_batches(eigmux *mux)
{
    double a[MEMBERS * INLINE_ORDER * INLINE_ORDER] = {0}, w[2][MEMBERS * INLINE_ORDER];
    int info[2][MEMBERS];
    eigmux_job *jobs[2];
    for (int k = 0; k < 2; k++) {
        eigmux_problem problem = {.size = sizeof problem,
                                  .n = INLINE_ORDER,
                                  .count = MEMBERS,
                                  .a.host = a,
                                  .w.host = w[k],
                                  .info = info[k],
                                  .on_progress = check_progress};
        succeeded(eigmux_submit(mux, &problem, &jobs[k]));
    }
    for (int k = 0; k < 2; k++)
        if (jobs[k])
            succeeded(eigmux_wait(jobs[k]));
}

static void add(eigmux *mux)
{
    int32_t a[LENGTH] = {0}, c[LENGTH];
    succeeded(eigmux_iadd(mux, LENGTH, a, a, c));
}

static void use_buffer(eigmux *mux)
{
    char bytes[LENGTH] = "";
    eigmux_buffer *buffer;
    if (!succeeded(eigmux_buffer_alloc(mux, LENGTH, &buffer)))
        return;
    succeeded(eigmux_buffer_upload(mux, buffer, 0, bytes, LENGTH));
    succeeded(eigmux_buffer_download(mux, buffer, 0, bytes, LENGTH));
    eigmux_buffer_free(buffer);
}

/* In the order of seeds.py. */
static void (*const CALLS[])(eigmux *) = {
    ask_for_reports, solve_inline, solve_staged, submit_batches, add, use_buffer, list_clients};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    script.next = data + 1;
    script.end = data + size;
    eigmux *mux = eigmux_connect("/nonexistent/scripted");
    if (mux) {
        CALLS[data[0] % COUNT_OF(CALLS)](mux);
        eigmux_close(mux);
    }
    while (script.connections > 0)
        close(script.ends[--script.connections]);
    return 0;
}
