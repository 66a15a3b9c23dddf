/* A pencil, random or stored. A result is right if it has LAPACK's accuracy, or the same bits as an
 * earlier result that has. */
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "client/cli/matrix.h"
#include "tests/bench/failure.h"
#include "tests/bench/workload.h"
#include "tests/support/accuracy.h"
#include "tests/support/reference.h"

enum {
    LARGEST_REFERENCE = 2048, /* above this order, LAPACK is too slow to ask */
    KEPT_RESULTS = 4          /* enough for ours, cuSOLVER's, and LAPACK's on one and all cores */
};

typedef struct figures {
    accuracy vectors;
    double factor;
} figures;

typedef struct solve_workload {
    workload base;
    pencil pencil;
    void *unset_values;
    bool has_reference;
    figures reference;
    void *accepted[KEPT_RESULTS][ARRAYS];
    int accepted_count; /* the oldest is replaced once all places are taken */
} solve_workload;

static figures figures_of(const pencil *p, const void *vectors, const void *factor, const void *w)
{
    return (figures){accuracy_measure(p, w, vectors, p->n),
                     accuracy_of_factor(p, SOLVE_UPLO, factor, p->n)};
}

static figures figures_of_lapack(const pencil *p)
{
    solution s = reference_solve(p, SOLVE_JOBZ, SOLVE_UPLO);
    figures found = {{NAN, NAN}, NAN};
    if (s.info == 0)
        found = figures_of(p, s.vectors, s.factor, s.w);
    solution_free(&s);
    return found;
}

static bool are_good(solve_workload *solve, figures found)
{
    const pencil *p = &solve->pencil;
    if (p->n > LARGEST_REFERENCE)
        return accuracy_suffices(p, found.vectors) &&
               accuracy_suffices(p, (accuracy){.residual = found.factor});
    if (!solve->has_reference)
        solve->reference = figures_of_lapack(p);
    solve->has_reference = true;
    return accuracy_matches(p, found.vectors, solve->reference.vectors) &&
           accuracy_figure_matches(p, found.factor, solve->reference.factor);
}

static void report_figures(const char *whose, figures f)
{
    fail("%s: residual %.2g, orthogonality %.2g, error in B's factor %.2g", whose,
         f.vectors.residual, f.vectors.orthogonality, f.factor);
}

static bool is_accurate(solve_workload *solve, const void *const results[ARRAYS])
{
    solve->base.heavy_checks++;
    figures found =
        figures_of(&solve->pencil, results[ARRAY_A], results[ARRAY_B], results[ARRAY_OUT]);
    if (are_good(solve, found))
        return true;
    if (solve->has_reference)
        report_figures("reference", solve->reference);
    report_figures("inaccurate", found);
    return false;
}

static bool are_same(const workload *work, void *const kept[ARRAYS],
                     const void *const results[ARRAYS])
{
    for (int k = 0; k < ARRAYS; k++)
        if (!kept[k] || memcmp(kept[k], results[k], work->arrays[k].bytes) != 0)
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
    if (must_ascend && !accuracy_ascends(&solve->pencil, results[ARRAY_OUT]))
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
    pencil_free(&solve->pencil);
    free(solve->unset_values);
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

static pencil pencil_of(const workload_input *input)
{
    int n = (int)input->n;
    if (!input->pencil)
        return pencil_random(input->type, SOLVE_ITYPE, n, input->seed);
    return (pencil){input->type, SOLVE_ITYPE, n, read_matrix(input, 'A'), read_matrix(input, 'B')};
}

static workload *create(const workload_input *input)
{
    pencil p = pencil_of(input);
    if (!p.a || !p.b) {
        pencil_free(&p);
        return NULL;
    }
    size_t matrix_bytes = pencil_matrix_bytes(&p), values_bytes = pencil_values_bytes(&p);
    solve_workload *solve = zeroed(1, sizeof *solve);
    solve->pencil = p;
    /* All bits set is a NaN in either precision. */
    solve->unset_values = memset(zeroed(values_bytes, 1), 0xff, values_bytes);
    solve->base = (workload){.type = input->type,
                             .n = input->n,
                             .arrays = {{matrix_bytes, p.a, true},
                                        {matrix_bytes, p.b, true},
                                        {values_bytes, solve->unset_values, true}},
                             .check = check,
                             .destroy = destroy};
    return &solve->base;
}

const operation SOLVE = {{[EIGMUX_FLOAT64] = "dsygvd",
                          [EIGMUX_FLOAT32] = "ssygvd",
                          [EIGMUX_COMPLEX128] = "zhegvd",
                          [EIGMUX_COMPLEX64] = "chegvd"},
                         create};
