/* A program in fresh/, timed from its spawn to its exit. It reads the pencil from a file in memory
 * and leaves its results there. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"
#include "tests/bench/service.h"

typedef struct fresh_state {
    char program[PATH_MAX], order[24], file_path[32];
    char variable[PATH_MAX + 16]; /* for its environment, or empty */
    int file;                     /* the program inherits it */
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

static bool open_c(side *s)
{
    return open_program(s, "fresh-c");
}

static bool open_eigh(side *s)
{
    return open_program(s, "fresh-eigh");
}

static bool open_lapack_on_one_core(side *s)
{
    fresh_state *state = s->state;
    snprintf(state->variable, sizeof state->variable, ONE_BLAS_THREAD);
    return open_lapack(s);
}

static bool open_drop_in(side *s)
{
    fresh_state *state = s->state;
    char library[PATH_MAX];
    program_path(library, "../lib/libeigmux-lapack.so");
    snprintf(state->variable, sizeof state->variable, "LD_PRELOAD=%s", library);
    return open_lapack(s);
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
    return program_run(arguments, state->variable[0] ? state->variable : NULL, -1, -1);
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
const method OUR_FRESH_C = {.is_ours = true, .open = open_c, FRESH_STEPS};
const method OUR_FRESH_EIGH = {.is_ours = true, .open = open_eigh, FRESH_STEPS};
const method OUR_FRESH_DROP_IN = {
    .is_ours = true, .may_use_no_daemon = true, .open = open_drop_in, FRESH_STEPS};
const method FRESH_CUSOLVER_PROCESS = {.open = open_cusolver, FRESH_STEPS};
const method FRESH_LAPACK_PROCESS = {.open = open_lapack, FRESH_STEPS};
const method FRESH_LAPACK_ON_ONE_CORE = {.open = open_lapack_on_one_core, FRESH_STEPS};
