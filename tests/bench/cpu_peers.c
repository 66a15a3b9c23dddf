/* Peers on this process's own cores: the system's LAPACK, and a loop that adds. */
#include <lapack.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"
#include "tests/support/reference.h"

/* NULL where the system's LAPACK is not OpenBLAS. */
__attribute__((weak)) char *openblas_get_config(void);
__attribute__((weak)) int openblas_get_num_threads(void);
__attribute__((weak)) void openblas_set_num_threads(int threads);

typedef struct lapack_state {
    pencil arrays;
    reference_work work;
    int usual_threads; /* 0 unless they have been taken away */
} lapack_state;

void lapack_describe(char *text, size_t bytes)
{
    int major, minor, patch;
    LAPACK_ilaver(&major, &minor, &patch);
    if (openblas_get_config)
        snprintf(text, bytes, "%d.%d.%d, %s, %d threads", major, minor, patch,
                 openblas_get_config(), openblas_get_num_threads());
    else
        snprintf(text, bytes, "%d.%d.%d, not OpenBLAS: its threads are left as they are", major,
                 minor, patch);
}

static void *allocate_ordinary(size_t bytes)
{
    return zeroed(bytes, 1);
}

const memory MEMORY_ORDINARY = {.allocate = allocate_ordinary, .release = free};

static bool lapack_open(side *s)
{
    lapack_state *state = s->state;
    state->arrays = (pencil){s->work->type, SOLVE_ITYPE, (int)s->work->n, s->arrays[ARRAY_A],
                             s->arrays[ARRAY_B]};
    state->work = reference_work_create(&state->arrays, SOLVE_JOBZ, SOLVE_UPLO);
    return true;
}

static bool lapack_run(side *s)
{
    lapack_state *state = s->state;
    int info = reference_solve_in_place(&state->arrays, SOLVE_JOBZ, SOLVE_UPLO,
                                        s->arrays[ARRAY_OUT], &state->work);
    return info == 0 || fail("LAPACK returned %d", info);
}

static bool keep_one_thread(side *s)
{
    lapack_state *state = s->state;
    if (openblas_set_num_threads) {
        state->usual_threads = openblas_get_num_threads();
        openblas_set_num_threads(1);
    }
    return true;
}

static bool restore_threads(side *s)
{
    const lapack_state *state = s->state;
    if (state->usual_threads)
        openblas_set_num_threads(state->usual_threads);
    return true;
}

static void lapack_close(side *s)
{
    lapack_state *state = s->state;
    restore_threads(s);
    reference_work_free(&state->work);
}

const method LAPACK_ON_ALL_CORES = {.state_bytes = sizeof(lapack_state),
                                    .open = lapack_open,
                                    .run = lapack_run,
                                    .close = lapack_close};

const method LAPACK_ON_ONE_CORE = {.state_bytes = sizeof(lapack_state),
                                   .open = lapack_open,
                                   .before = keep_one_thread,
                                   .run = lapack_run,
                                   .after = restore_threads,
                                   .close = lapack_close};

static bool add(side *s)
{
    add_in_loop(s->work->type, s->work->n, s->arrays[ARRAY_A], s->arrays[ARRAY_B],
                s->arrays[ARRAY_OUT]);
    return true;
}

const method ADD_LOOP = {.run = add};
