/* A pencil, random or stored, or a batch of random ones. A result is right if every member has
 * LAPACK's accuracy, or if it has the same bits as an earlier result that was right. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/matrix.h"
#include "tests/bench/failure.h"
#include "tests/bench/verdict.h"
#include "tests/bench/workload.h"
#include "tests/support/cores.h"

enum { KEPT_RESULTS = 4 }; /* enough for ours, cuSOLVER's, and LAPACK's on one and all cores */

typedef struct solve_workload {
    workload base;
    void *initial[ARRAYS];
    verdict *verdicts; /* one for each member */
    void *accepted[KEPT_RESULTS][ARRAYS];
    int accepted_count; /* the oldest is replaced once all places are taken */
} solve_workload;

static size_t member_bytes(const workload *work, int array)
{
    return work->arrays[array].bytes / work->count;
}

static void *member_of(const workload *work, int array, const void *all, int member)
{
    return (char *)all + member * member_bytes(work, array);
}

pencil workload_pencil(const workload *work, void *a, void *b)
{
    return (pencil){work->type, SOLVE_ITYPE, (int)work->n, a, work->is_standard ? NULL : b};
}

size_t workload_result_bytes(const workload *work, int array)
{
    if (array == ARRAY_B)
        return work->is_standard ? 0 : work->arrays[array].bytes;
    return work->arrays[array].bytes / work->n * work->wanted;
}

static pencil member_pencil(const workload *work, int member)
{
    return workload_pencil(work, member_of(work, ARRAY_A, work->arrays[ARRAY_A].initial, member),
                           member_of(work, ARRAY_B, work->arrays[ARRAY_B].initial, member));
}

typedef struct trial {
    solve_workload *solve;
    const void *const *results;
} trial;

static void judge_member(void *context, int member)
{
    const trial *t = context;
    const workload *work = &t->solve->base;
    pencil p = member_pencil(work, member);
    solution answer = {.w = member_of(work, ARRAY_OUT, t->results[ARRAY_OUT], member),
                       .vectors = member_of(work, ARRAY_A, t->results[ARRAY_A], member),
                       .factor = member_of(work, ARRAY_B, t->results[ARRAY_B], member)};
    verdict_reach(&t->solve->verdicts[member], &p, work->jobz, work->wanted, &answer);
}

static void report_figures(const workload *work, const char *whose, figures f)
{
    if (work->jobz == 'V')
        fail("%s: residual %.2g, orthogonality %.2g, error in B's factor %.2g", whose,
             f.vectors.residual, f.vectors.orthogonality, f.factor);
    if (work->jobz == 'N' || (size_t)work->wanted < work->n)
        fail("%s: error in the values %.2g times its bound, error in B's factor %.2g", whose,
             f.values, f.factor);
}

static bool is_accurate(solve_workload *solve, const void *const results[ARRAYS])
{
    workload *work = &solve->base;
    work->heavy_checks++;
    cores_share(work->count, judge_member, &(trial){solve, results});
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

static bool ascend(const workload *work, const void *values)
{
    for (int member = 0; member < work->count; member++) {
        pencil p = member_pencil(work, member);
        p.n = work->wanted;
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
        place[k] = duplicate(results[k], solve->base.arrays[k].bytes);
    }
}

static bool check(workload *work, const void *const results[ARRAYS], bool must_ascend)
{
    solve_workload *solve = (solve_workload *)work;
    if (must_ascend && !ascend(work, results[ARRAY_OUT]))
        return fail("the eigenvalues do not ascend");
    for (int kept = 0; kept < KEPT_RESULTS; kept++)
        if (are_same(work, solve->accepted[kept], results))
            return true;
    if (!is_accurate(solve, results))
        return false;
    remember(solve, results);
    return true;
}

static void destroy(workload *work)
{
    solve_workload *solve = (solve_workload *)work;
    for (int kept = 0; kept < KEPT_RESULTS; kept++)
        for (int k = 0; k < ARRAYS; k++)
            free(solve->accepted[kept][k]);
    for (int k = 0; k < ARRAYS; k++)
        free(solve->initial[k]);
    for (int member = 0; member < work->count; member++)
        free(solve->verdicts[member].reference_values);
    free(solve->verdicts);
    free(solve);
}

static bool stored_path(char path[PATH_MAX], const char *name, char which)
{
    const char *folder = getenv("EIGMUX_TEST_MATRICES");
    return folder && snprintf(path, PATH_MAX, "%s/%s_%c.npy", folder, name, which) < PATH_MAX;
}

bool pencil_is_stored(const char *name)
{
    char path[PATH_MAX];
    return stored_path(path, name, 'A') && access(path, F_OK) == 0;
}

static void *read_matrix(const workload_input *input, char which)
{
    char path[PATH_MAX] = "", message[MATRIX_MESSAGE_BYTES];
    matrix m = {0};
    void *entries = NULL;
    stored_path(path, input->pencil, which);
    if (!matrix_read(path, &m, message))
        fail("%s", message);
    else if (m.type != input->type || (size_t)m.n != input->n)
        fail("%s should be %s, of order %zu", path, SCALARS[input->type].name, input->n);
    else
        entries = duplicate(m.data, input->n * input->n * SCALARS[m.type].bytes);
    matrix_free(&m);
    return entries;
}

static bool set_member(const workload *work, int member, pencil source)
{
    pencil p = member_pencil(work, member);
    bool is_whole = source.a && source.b;
    if (is_whole) {
        memcpy(p.a, source.a, pencil_matrix_bytes(&p));
        memcpy(member_of(work, ARRAY_B, work->arrays[ARRAY_B].initial, member), source.b,
               pencil_matrix_bytes(&p));
    }
    pencil_free(&source);
    return is_whole;
}

typedef struct drawing {
    const workload *work;
    uint64_t seed;
} drawing;

static void draw_member(void *context, int member)
{
    const drawing *d = context;
    set_member(d->work, member,
               pencil_random(d->work->type, SOLVE_ITYPE, (int)d->work->n, d->seed + member));
}

static bool fill(const workload *work, const workload_input *input)
{
    if (input->pencil)
        return set_member(work, 0,
                          (pencil){.a = read_matrix(input, 'A'), .b = read_matrix(input, 'B')});
    cores_share(work->count, draw_member, &(drawing){work, input->seed});
    return true;
}

static workload *create(const workload_input *input, char jobz)
{
    const pencil shape = {.type = input->type, .n = (int)input->n};
    solve_workload *solve = zeroed(1, sizeof *solve);
    workload *work = &solve->base;
    *work = (workload){.type = input->type,
                       .n = input->n,
                       .count = input->count ? input->count : 1,
                       .jobz = jobz,
                       .wanted = (int)input->n,
                       .check = check,
                       .destroy = destroy};
    solve->verdicts = zeroed(work->count, sizeof *solve->verdicts);
    for (int k = 0; k < ARRAYS; k++) {
        size_t each = k == ARRAY_OUT ? pencil_values_bytes(&shape) : pencil_matrix_bytes(&shape);
        solve->initial[k] = zeroed(work->count, each);
        work->arrays[k] = (workload_array){work->count * each, solve->initial[k], true};
    }
    /* All bits set is a NaN in either precision. */
    memset(solve->initial[ARRAY_OUT], 0xff, work->arrays[ARRAY_OUT].bytes);
    if (fill(work, input))
        return work;
    destroy(work);
    return NULL;
}

static workload *create_with_vectors(const workload_input *input)
{
    return create(input, 'V');
}

static workload *create_without_vectors(const workload_input *input)
{
    return create(input, 'N');
}

static workload *create_standard(const workload_input *input)
{
    workload *work = create(input, 'V');
    if (work)
        work->is_standard = true;
    return work;
}

static workload *create_tenth(const workload_input *input)
{
    workload *work = create(input, 'V');
    if (work)
        work->wanted = (work->wanted + 9) / 10;
    return work;
}

#define ROUTINES                                                                                   \
    {                                                                                              \
        [EIGMUX_FLOAT64] = "dsygvd", [EIGMUX_FLOAT32] = "ssygvd", [EIGMUX_COMPLEX128] = "zhegvd",  \
        [EIGMUX_COMPLEX64] = "chegvd"                                                              \
    }

const operation SOLVE = {ROUTINES, create_with_vectors};
const operation SOLVE_VALUES = {ROUTINES, create_without_vectors};
const operation SOLVE_STANDARD = {{[EIGMUX_FLOAT64] = "dsyevd"}, create_standard};
const operation SOLVE_TENTH = {{[EIGMUX_FLOAT64] = "dsygvx"}, create_tenth};
