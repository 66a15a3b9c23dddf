/* A pencil, drawn or stored, or a batch of drawn ones. A result is right if every member has
 * LAPACK's accuracy, or if it has the same bits as an earlier result that was right. */
#include <stdlib.h>
#include <string.h>

#include "tests/bench/failure.h"
#include "tests/bench/stored.h"
#include "tests/bench/verdict.h"
#include "tests/bench/workload.h"
#include "tests/support/cores.h"

enum {
    KEPT_RESULTS = 6,         /* enough for ours and each peer's */
    LARGEST_KEPT = 4096,      /* in the sweep, whose larger rows have too few calls to gain */
    LARGEST_ON_ONE_CORE = 256 /* BLAS threads would spin for longer than such a check takes */
};

typedef struct solve_workload {
    workload base;
    void *packed[ARRAYS]; /* the inputs, without their padding */
    void *padded[ARRAYS]; /* NULL where there is none */
    verdict *verdicts;    /* one for each member */
    void *accepted[KEPT_RESULTS][ARRAYS];
    int accepted_count; /* the oldest is replaced once all places are taken */
} solve_workload;

/* Without padding. The standard problem's B is a stub. */
static size_t member_bytes(const workload *work, int array)
{
    const pencil shape = {.type = work->type, .n = (int)work->n};
    if (array == ARRAY_B && work->task.is_standard)
        return SCALARS[work->type].bytes;
    return array == ARRAY_OUT ? pencil_values_bytes(&shape) : pencil_matrix_bytes(&shape);
}

static void *member_of(const workload *work, int array, const void *all, int member)
{
    return (char *)all + member * member_bytes(work, array);
}

size_t workload_result_bytes(const workload *work, int array)
{
    if (array == ARRAY_B)
        return task_has_factor(&work->task) ? work->arrays[array].bytes : 0;
    if (array == ARRAY_A && work->task.jobz == 'N')
        return 0;
    return work->arrays[array].bytes / work->n * work->task.wanted;
}

bool workload_has_found(const workload *work, int64_t found)
{
    return work->task.range != 'V' || found == work->task.wanted ||
           fail("the range has %d eigenvalues, but %d were found", work->task.wanted, (int)found);
}

static pencil member_pencil(const solve_workload *solve, int member)
{
    const workload *work = &solve->base;
    void *b = member_of(work, ARRAY_B, solve->packed[ARRAY_B], member);
    return (pencil){work->type, work->task.itype, (int)work->n,
                    member_of(work, ARRAY_A, solve->packed[ARRAY_A], member),
                    work->task.is_standard ? NULL : b};
}

/* A copy of some columns of a matrix with another leading dimension, to pass to free(). */
static void *respace(const workload *work, const void *matrix, size_t columns, size_t from_ld,
                     size_t to_ld)
{
    const size_t entry = SCALARS[work->type].bytes, used = work->n * entry, step = to_ld * entry;
    char *copy = zeroed(columns, step);
    cores_copy(copy, step, matrix, from_ld * entry, used, columns);
    for (size_t j = 0; j < columns; j++)
        memset(copy + j * step + used, 0xff, step - used);
    return copy;
}

typedef struct trial {
    solve_workload *solve;
    const void *results[ARRAYS]; /* packed */
} trial;

static void judge_member(void *context, int member)
{
    const trial *t = context;
    const workload *work = &t->solve->base;
    pencil p = member_pencil(t->solve, member);
    solution answer = {.w = member_of(work, ARRAY_OUT, t->results[ARRAY_OUT], member),
                       .vectors = member_of(work, ARRAY_A, t->results[ARRAY_A], member),
                       .factor = member_of(work, ARRAY_B, t->results[ARRAY_B], member)};
    verdict_reach(&t->solve->verdicts[member], &p, &work->task, &answer);
}

static void judge_members(solve_workload *solve, const void *const results[ARRAYS])
{
    const workload *work = &solve->base;
    trial t = {.solve = solve};
    void *copies[ARRAYS] = {NULL};
    for (int k = 0; k < ARRAYS; k++) {
        const size_t columns =
            workload_result_bytes(work, k) / (work->ld * SCALARS[work->type].bytes);
        if (solve->padded[k])
            copies[k] = respace(work, results[k], columns, work->ld, work->n);
        t.results[k] = copies[k] ? copies[k] : results[k];
    }
    const int threads = work->n <= LARGEST_ON_ONE_CORE ? cores_give_blas(1) : 0;
    cores_share(work->count, judge_member, &t);
    if (threads)
        cores_give_blas(threads);
    for (int k = 0; k < ARRAYS; k++)
        free(copies[k]);
}

static void report_figures(const workload *work, const char *whose, figures f)
{
    if (work->task.jobz == 'V')
        fail("%s: residual %.2g, orthogonality %.2g, error in B's factor %.2g", whose,
             f.vectors.residual, f.vectors.orthogonality, f.factor);
    if (work->task.jobz == 'N' || work->task.range != 'A' || f.values > 1)
        fail("%s: error in the values %.2g times its bound, error in B's factor %.2g", whose,
             f.values, f.factor);
}

static bool is_accurate(solve_workload *solve, const void *const results[ARRAYS])
{
    workload *work = &solve->base;
    work->heavy_checks++;
    judge_members(solve, results);
    for (int member = 0; member < work->count; member++) {
        const verdict *v = &solve->verdicts[member];
        if (v->is_good)
            continue;
        if (v->has_reference)
            report_figures(work, "reference", v->reference);
        report_figures(work, "inaccurate", v->found);
        return work->count == 1 ? false : fail("that was member %d", member);
    }
    return true;
}

static bool ascend(const solve_workload *solve, const void *values)
{
    const workload *work = &solve->base;
    for (int member = 0; member < work->count; member++) {
        pencil p = member_pencil(solve, member);
        p.n = work->task.wanted;
        if (!accuracy_ascends(&p, member_of(work, ARRAY_OUT, values, member)))
            return false;
    }
    return true;
}

static bool are_same(const workload *work, void *const kept[ARRAYS],
                     const void *const results[ARRAYS])
{
    for (int k = 0; k < ARRAYS; k++)
        if (!kept[k] || memcmp(kept[k], results[k], workload_result_bytes(work, k)) != 0)
            return false;
    return true;
}

static void remember(solve_workload *solve, const void *const results[ARRAYS])
{
    void **place = solve->accepted[solve->accepted_count++ % KEPT_RESULTS];
    for (int k = 0; k < ARRAYS; k++) {
        free(place[k]);
        place[k] = duplicate(results[k], workload_result_bytes(&solve->base, k));
    }
}

static bool check(workload *work, const void *const results[ARRAYS], bool must_ascend)
{
    solve_workload *solve = (solve_workload *)work;
    if (must_ascend && !ascend(solve, results[ARRAY_OUT]))
        return fail("the eigenvalues do not ascend");
    for (int kept = 0; kept < KEPT_RESULTS; kept++)
        if (are_same(work, solve->accepted[kept], results))
            return true;
    if (!is_accurate(solve, results))
        return false;
    if (work->n <= LARGEST_KEPT || !solve->verdicts->prefers_gpu)
        remember(solve, results);
    return true;
}

static void destroy(workload *work)
{
    solve_workload *solve = (solve_workload *)work;
    for (int kept = 0; kept < KEPT_RESULTS; kept++)
        for (int k = 0; k < ARRAYS; k++)
            free(solve->accepted[kept][k]);
    for (int k = 0; k < ARRAYS; k++) {
        free(solve->packed[k]);
        free(solve->padded[k]);
    }
    for (int member = 0; member < work->count; member++)
        free(solve->verdicts[member].reference_values);
    free(solve->verdicts);
    free(solve);
}

typedef struct drawing {
    const solve_workload *solve;
    const workload_input *input;
} drawing;

static void draw_member(void *context, int member)
{
    const drawing *d = context;
    const pencil p = member_pencil(d->solve, member);
    spectrum_draw(d->input->spectrum, &p, d->input->seed + member);
}

static bool fill(const solve_workload *solve, const workload_input *input)
{
    const workload *work = &solve->base;
    const pencil p = member_pencil(solve, 0);
    /* All bits set is a NaN in either precision. */
    memset(solve->packed[ARRAY_OUT], 0xff, work->count * member_bytes(work, ARRAY_OUT));
    if (input->pencil)
        return stored_read(input->pencil, &p);
    cores_share(work->count, draw_member, &(drawing){solve, input});
    return true;
}

static void publish(solve_workload *solve, int array)
{
    workload *work = &solve->base;
    const bool is_matrix = array == ARRAY_A || (array == ARRAY_B && !work->task.is_standard);
    const size_t bytes = work->count * member_bytes(work, array);
    work->arrays[array] = (workload_array){bytes, solve->packed[array], true};
    if (!is_matrix || work->ld == work->n)
        return;
    solve->padded[array] =
        respace(work, solve->packed[array], work->count * work->n, work->n, work->ld);
    work->arrays[array] = (workload_array){bytes / work->n * work->ld, solve->padded[array], true};
}

workload *workload_of_task(const workload_input *input, task t)
{
    solve_workload *solve = zeroed(1, sizeof *solve);
    workload *work = &solve->base;
    *work = (workload){.type = input->type,
                       .n = input->n,
                       .ld = input->n + input->padding,
                       .count = input->count ? input->count : 1,
                       .task = t,
                       .pencil = input->pencil,
                       .check = check,
                       .destroy = destroy};
    solve->verdicts = zeroed(work->count, sizeof *solve->verdicts);
    solve->verdicts->prefers_gpu = input->prefers_gpu;
    for (int k = 0; k < ARRAYS; k++)
        solve->packed[k] = zeroed(work->count, member_bytes(work, k));
    if (!fill(solve, input)) {
        destroy(work);
        return NULL;
    }
    for (int k = 0; k < ARRAYS; k++)
        publish(solve, k);
    return work;
}

static task usual_task(const workload_input *input)
{
    return (task){.itype = 1, .jobz = 'V', .uplo = 'L', .range = 'A', .wanted = (int)input->n};
}

static workload *create_with_vectors(const workload_input *input)
{
    return workload_of_task(input, usual_task(input));
}

static workload *create_without_vectors(const workload_input *input)
{
    task t = usual_task(input);
    t.jobz = 'N';
    return workload_of_task(input, t);
}

static workload *create_standard(const workload_input *input)
{
    task t = usual_task(input);
    t.is_standard = true;
    return workload_of_task(input, t);
}

static workload *create_tenth(const workload_input *input)
{
    task t = usual_task(input);
    t.range = 'I';
    t.wanted = (t.wanted + 9) / 10;
    return workload_of_task(input, t);
}

#define ROUTINES                                                                                   \
    {                                                                                              \
        [EIGMUX_FLOAT64] = "dsygvd", [EIGMUX_FLOAT32] = "ssygvd", [EIGMUX_COMPLEX128] = "zhegvd",  \
        [EIGMUX_COMPLEX64] = "chegvd"                                                              \
    }

const operation SOLVE = {ROUTINES, create_with_vectors};
const operation SOLVE_VALUES = {ROUTINES, create_without_vectors};
const operation SOLVE_STANDARD = {
    {[EIGMUX_FLOAT64] = "dsyevd", [EIGMUX_COMPLEX64] = "cheevd", [EIGMUX_COMPLEX128] = "zheevd"},
    create_standard};
const operation SOLVE_TENTH = {
    {[EIGMUX_FLOAT64] = "dsygvx", [EIGMUX_COMPLEX64] = "chegvx", [EIGMUX_COMPLEX128] = "zhegvx"},
    create_tenth};
