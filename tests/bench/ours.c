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
    if (s->who->memory == &MEMORY_BUFFER)
        return (eigmux_array){.buffer = s->arrays[array]};
    return (eigmux_array){.host = s->arrays[array]};
}

eigmux_problem problem_of(const side *s)
{
    const eigmux_array b = s->work->is_standard ? (eigmux_array){0} : array_of(s, ARRAY_B);
    const bool is_part = (size_t)s->work->wanted < s->work->n;
    return (eigmux_problem){.size = sizeof(eigmux_problem),
                            .type = s->work->type,
                            .itype = SOLVE_ITYPE,
                            .jobz = s->work->jobz,
                            .uplo = SOLVE_UPLO,
                            .n = (int64_t)s->work->n,
                            .count = s->work->count,
                            .a = array_of(s, ARRAY_A),
                            .b = b,
                            .w = array_of(s, ARRAY_OUT),
                            .factor = b,
                            .range = is_part ? 'I' : 'A',
                            .il = is_part,
                            .iu = is_part ? s->work->wanted : 0};
}

static bool solve(side *s)
{
    eigmux_problem problem = problem_of(s);
    return served(eigmux_solve(NULL, &problem));
}

const method OUR_SOLVE = {.is_ours = true, .run = solve};

static bool solve_from_fortran(side *s)
{
    int n = (int)s->work->n;
    return served(fortran_sygvd(s->work->type, SOLVE_ITYPE, s->work->jobz, SOLVE_UPLO, n,
                                s->arrays[ARRAY_A], n, s->arrays[ARRAY_B], n,
                                s->arrays[ARRAY_OUT]));
}

const method OUR_FORTRAN_SOLVE = {.is_ours = true, .run = solve_from_fortran};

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
