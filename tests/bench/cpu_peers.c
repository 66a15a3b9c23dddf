/* This process's own cores: their memory, the name of their LAPACK, and a loop that adds. */
#include <lapack.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/contenders.h"

/* NULL where the system's LAPACK is not OpenBLAS. */
__attribute__((weak)) char *openblas_get_config(void);
__attribute__((weak)) int openblas_get_num_threads(void);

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

static bool add(side *s)
{
    add_in_loop(s->work->type, s->work->n, s->arrays[ARRAY_A], s->arrays[ARRAY_B],
                s->arrays[ARRAY_OUT]);
    return true;
}

const method ADD_LOOP = {.run = add};
