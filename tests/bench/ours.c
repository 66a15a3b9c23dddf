/* eigmux, called as its users call it. */
#include "client/eigmux.h"
#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"
#include "tests/system/fortran/bridge.h"

bool served(int status)
{
    return status == 0 || fail("eigmux returned %d: %s", status, eigmux_last_error());
}

static void *allocate_shared(size_t bytes)
{
    void *array = eigmux_alloc(bytes);
    if (!array)
        fail("eigmux_alloc: %s", eigmux_last_error());
    return array;
}

const memory MEMORY_ALLOC = {.allocate = allocate_shared, .release = eigmux_free};

static void *allocate_buffer(size_t bytes)
{
    eigmux_buffer *buffer = NULL;
    return served(eigmux_buffer_alloc(NULL, bytes, &buffer)) ? buffer : NULL;
}

static void release_buffer(void *buffer)
{
    eigmux_buffer_free(buffer);
}

static bool upload(void *buffer, const void *host, size_t bytes)
{
    return served(eigmux_buffer_upload(NULL, buffer, 0, host, bytes));
}

static bool download(void *buffer, void *host, size_t bytes)
{
    return served(eigmux_buffer_download(NULL, buffer, 0, host, bytes));
}

const memory MEMORY_BUFFER = {allocate_buffer, release_buffer, upload, download};

static eigmux_array array_of(const side *s, int array)
{
    const int64_t ld = array != ARRAY_OUT && s->work->ld > s->work->n ? (int64_t)s->work->ld : 0;
    if (s->who->memory == &MEMORY_BUFFER)
        return (eigmux_array){.buffer = s->arrays[array], .ld = ld};
    return (eigmux_array){.host = s->arrays[array], .ld = ld};
}

eigmux_problem problem_of(const side *s)
{
    const task *t = &s->work->task;
    const eigmux_array absent = {0};
    return (eigmux_problem){.size = sizeof(eigmux_problem),
                            .type = s->work->type,
                            .itype = t->itype,
                            .jobz = t->jobz,
                            .uplo = t->uplo,
                            .n = (int64_t)s->work->n,
                            .count = s->work->count,
                            .a = array_of(s, ARRAY_A),
                            .b = t->is_standard ? absent : array_of(s, ARRAY_B),
                            .w = array_of(s, ARRAY_OUT),
                            .factor = task_has_factor(t) ? array_of(s, ARRAY_B) : absent,
                            .range = t->range,
                            .il = t->range == 'I' ? t->first + 1 : 0,
                            .iu = t->range == 'I' ? t->first + t->wanted : 0,
                            .vl = t->vl,
                            .vu = t->vu};
}

static bool solve_by(side *s, int (*call)(eigmux *, eigmux_problem *))
{
    int64_t found = 0;
    eigmux_problem problem = problem_of(s);
    problem.found = problem.range == 'V' ? &found : NULL;
    return served(call(NULL, &problem)) && workload_has_found(s->work, found);
}

static bool solve(side *s)
{
    return solve_by(s, eigmux_solve);
}

const method OUR_SOLVE = {.is_ours = true, .run = solve};

static int submit_and_wait(eigmux *mux, eigmux_problem *problem)
{
    eigmux_job *job;
    const int status = eigmux_submit(mux, problem, &job);
    return status ? status : eigmux_wait(job);
}

static bool solve_in_two_steps(side *s)
{
    return solve_by(s, submit_and_wait);
}

const method OUR_SUBMIT_AND_WAIT = {.is_ours = true, .run = solve_in_two_steps};

static bool solve_from_fortran(side *s)
{
    const task *t = &s->work->task;
    const int ld = (int)s->work->ld;
    return served(fortran_sygvd(s->work->type, t->itype, t->jobz, t->uplo, (int)s->work->n,
                                s->arrays[ARRAY_A], ld, s->arrays[ARRAY_B], ld,
                                s->arrays[ARRAY_OUT]));
}

const method OUR_FORTRAN_SOLVE = {.is_ours = true, .run = solve_from_fortran};

static bool solve_by_eigh(side *s)
{
    const task *t = &s->work->task;
    const int ld = (int)s->work->ld;
    void *a = s->arrays[ARRAY_A], *b = t->is_standard ? NULL : s->arrays[ARRAY_B];
    int64_t found = 0;
    return served(fortran_eigh(s->work->type, t->itype, t->uplo, (int)s->work->n, a, ld, b, ld,
                               s->arrays[ARRAY_OUT], t->jobz == 'V' ? a : NULL, ld, t->range,
                               t->first + 1, t->first + t->wanted, t->vl, t->vu, &found)) &&
           workload_has_found(s->work, found);
}

const method OUR_EIGH = {.is_ours = true, .run = solve_by_eigh};

static bool submit(side *s)
{
    eigmux_problem problem = problem_of(s);
    return served(eigmux_submit(NULL, &problem, s->state));
}

static bool await(side *s)
{
    eigmux_job **job = s->state;
    return served(eigmux_wait(*job));
}

const method OUR_SUBMIT = {
    .is_ours = true, .state_bytes = sizeof(eigmux_job *), .run = submit, .after = await};

static bool add(side *s)
{
    eigmux_array a = array_of(s, ARRAY_A), b = array_of(s, ARRAY_B), c = array_of(s, ARRAY_OUT);
    return served(eigmux_add(NULL, s->work->type, s->work->n, &a, &b, &c));
}

const method OUR_ADD = {.is_ours = true, .run = add};

static bool add_marked(side *s)
{
    const bool is_marked = s->calls > 0;
    int status = eigmux_dadd(NULL, is_marked ? s->work->n : 1, s->arrays[ARRAY_A],
                             s->arrays[ARRAY_B], s->arrays[ARRAY_OUT]);
    if (!is_marked)
        return served(status);
    return status == EIGMUX_EDEVICE || fail("the job that faults returned %d", status);
}

static bool has_no_result(side *s)
{
    (void)s;
    return true;
}

const method OUR_MARKED_ADD = {.is_ours = true, .run = add_marked, .check = has_no_result};
