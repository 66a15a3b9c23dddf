/* Peers on this process's own cores: the system's LAPACK, and a loop that adds. */
#include <lapack.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"
#include "tests/support/cores.h"
#include "tests/support/reference.h"

/* NULL where the system's LAPACK is not OpenBLAS. */
__attribute__((weak)) char *openblas_get_config(void);
__attribute__((weak)) int openblas_get_num_threads(void);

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
    state->work = reference_work_create(&state->arrays, s->work->jobz, SOLVE_UPLO);
    return true;
}

static bool lapack_run(side *s)
{
    lapack_state *state = s->state;
    pencil p = state->arrays;
    char *w = s->arrays[ARRAY_OUT];
    for (int member = 0; member < s->work->count; member++) {
        int info = reference_solve_in_place(&p, s->work->jobz, SOLVE_UPLO, w, &state->work);
        if (info != 0)
            return fail("LAPACK returned %d", info);
        p.a = (char *)p.a + pencil_matrix_bytes(&p);
        p.b = (char *)p.b + pencil_matrix_bytes(&p);
        w += pencil_values_bytes(&p);
    }
    return true;
}

static bool keep_one_thread(side *s)
{
    lapack_state *state = s->state;
    state->usual_threads = cores_give_blas(1);
    return true;
}

static bool restore_threads(side *s)
{
    const lapack_state *state = s->state;
    if (state->usual_threads)
        cores_give_blas(state->usual_threads);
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
