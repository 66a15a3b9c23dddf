/* Batches, device buffers, jobs and adds, by way of fortran_calls.f90. */
#include "tests/bench/contenders.h"

enum {
    STEP_BATCHED,
    STEP_EIGH,
    STEP_SUBMIT,
    STEP_ALLOCATE,
    STEP_UPLOAD,
    STEP_EIGH_ON_BUFFERS,
    STEP_DOWNLOAD
};

typedef struct fortran_job {
    void *a, *b, *w;
    int type, n, count, itype;
    char uplo;
} fortran_job;

int fortran_step(int step, const fortran_job *job);
void fortran_free_buffers(void);
int fortran_add(size_t n, const double *a, const double *b, double *c);

static bool take(int step, const side *s)
{
    const workload *work = s->work;
    const fortran_job job = {s->arrays[ARRAY_A], s->arrays[ARRAY_B], s->arrays[ARRAY_OUT],
                             work->type,         (int)work->n,       work->count,
                             work->task.itype,   work->task.uplo};
    return served(fortran_step(step, &job));
}

static bool solve_batched(side *s)
{
    return take(STEP_BATCHED, s);
}

static bool solve_by_eigh(side *s)
{
    return take(STEP_EIGH, s);
}

static bool submit_and_wait(side *s)
{
    return take(STEP_SUBMIT, s);
}

static bool allocate_buffers(side *s)
{
    return take(STEP_ALLOCATE, s);
}

static bool upload(side *s)
{
    return take(STEP_UPLOAD, s);
}

static bool solve_on_buffers(side *s)
{
    return take(STEP_EIGH_ON_BUFFERS, s);
}

static bool download(side *s)
{
    return take(STEP_DOWNLOAD, s);
}

static void free_buffers(side *s)
{
    (void)s;
    fortran_free_buffers();
}

static bool add(side *s)
{
    return served(
        fortran_add(s->work->n, s->arrays[ARRAY_A], s->arrays[ARRAY_B], s->arrays[ARRAY_OUT]));
}

const method OUR_FORTRAN_BATCH = {.is_ours = true, .run = solve_batched};
const method OUR_EIGH_BATCH = {.is_ours = true, .run = solve_by_eigh};
const method OUR_FORTRAN_SUBMIT = {.is_ours = true, .run = submit_and_wait};
const method OUR_FORTRAN_ADD = {.is_ours = true, .run = add};
const method OUR_EIGH_ON_BUFFERS = {.is_ours = true,
                                    .open = allocate_buffers,
                                    .before = upload,
                                    .run = solve_on_buffers,
                                    .after = download,
                                    .close = free_buffers};
