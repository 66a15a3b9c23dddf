/* A program in fresh/, timed from its spawn to its exit. It reads the pencil from a file in memory
 * and leaves its results there. */
#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"
#include "tests/bench/service.h"

typedef struct fresh_state {
    char program[PATH_MAX], order[24], file_path[32];
    int file; /* the program inherits it */
} fresh_state;

static bool open_program(side *s, const char *name)
{
    fresh_state *state = s->state;
    program_path(state->program, name);
    state->file = memfd_create("pencil", 0);
    snprintf(state->order, sizeof state->order, "%zu", s->work->n);
    snprintf(state->file_path, sizeof state->file_path, "/proc/self/fd/%d", state->file);
    return state->file >= 0 || fail("memfd_create: %s", strerror(errno));
}

static bool open_eigmux(side *s)
{
    return open_program(s, "fresh-eigmux");
}

static bool open_cusolver(side *s)
{
    return open_program(s, "fresh-cusolver");
}

static bool open_lapack(side *s)
{
    return open_program(s, "fresh-lapack");
}

static bool transfer(side *s, ssize_t (*move)(int, const struct iovec *, int, off_t))
{
    const fresh_state *state = s->state;
    struct iovec parts[ARRAYS];
    size_t total = 0;
    for (int k = 0; k < ARRAYS; k++) {
        parts[k] = (struct iovec){s->arrays[k], s->work->arrays[k].bytes};
        total += parts[k].iov_len;
    }
    return move(state->file, parts, ARRAYS, 0) == (ssize_t)total ||
           fail("the file of %s was not written or read in full", state->program);
}

static bool write_inputs(side *s)
{
    return transfer(s, pwritev);
}

static bool read_results(side *s)
{
    return transfer(s, preadv);
}

static bool run_to_exit(side *s)
{
    fresh_state *state = s->state;
    char *arguments[] = {state->program, state->order, state->file_path, NULL};
    pid_t pid;
    int error = posix_spawn(&pid, state->program, NULL, NULL, arguments, environ);
    if (error)
        return fail("cannot start %s: %s", state->program, strerror(error));
    int status = -1;
    waitpid(pid, &status, 0);
    return status == 0 || fail("%s ended with wait status %#x", state->program, status);
}

static void close_file(side *s)
{
    const fresh_state *state = s->state;
    if (state->file > 0)
        close(state->file);
}

#define FRESH_STEPS                                                                                \
    .state_bytes = sizeof(fresh_state), .before = write_inputs, .run = run_to_exit,                \
    .after = read_results, .close = close_file

const method OUR_FRESH_PROCESS = {.is_ours = true, .open = open_eigmux, FRESH_STEPS};
const method FRESH_CUSOLVER_PROCESS = {.open = open_cusolver, FRESH_STEPS};
const method FRESH_LAPACK_PROCESS = {.open = open_lapack, FRESH_STEPS};
