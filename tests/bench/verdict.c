#include "tests/bench/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/bench/driver.h"
#include "tests/bench/workload.h"

enum { LARGEST_REFERENCE = 2048 }; /* above this order, LAPACK is too slow to ask */

static const figures UNKNOWN = {{NAN, NAN}, NAN, NAN};

static double error_of_values(const pencil *p, int wanted, const void *w, const void *true_values)
{
    void *spliced = duplicate(true_values, pencil_values_bytes(p));
    memcpy(spliced, w, pencil_values_bytes(p) / p->n * wanted);
    const double error = accuracy_of_values(p, spliced, true_values);
    free(spliced);
    return error;
}

static figures figures_of(const pencil *p, char jobz, int wanted, const solution *s,
                          const void *true_values)
{
    figures found = {.factor = p->b ? accuracy_of_factor(p, SOLVE_UPLO, s->factor, p->n) : 0};
    if (jobz == 'V')
        found.vectors = accuracy_of_pairs(p, s->w, s->vectors, 0, wanted);
    if (jobz == 'N' || wanted < p->n)
        found.values = error_of_values(p, wanted, s->w, true_values);
    return found;
}

static void ask_lapack(verdict *v, const pencil *p, char jobz, int wanted)
{
    if (v->has_reference)
        return;
    solution s = wanted < p->n ? driver_solve(p, wanted) : reference_solve(p, jobz, SOLVE_UPLO);
    v->has_reference = true;
    v->reference = s.info == 0 ? figures_of(p, jobz, wanted, &s, s.w) : UNKNOWN;
    v->reference_values = duplicate(s.w, pencil_values_bytes(p));
    solution_free(&s);
}

static bool match(const pencil *p, figures found, figures reference)
{
    return found.values <= 1 && accuracy_matches(p, found.vectors, reference.vectors) &&
           accuracy_figure_matches(p, found.factor, reference.factor);
}

static bool are_good(verdict *v, const pencil *p, char jobz, int wanted)
{
    if (match(p, v->found, UNKNOWN))
        return true;
    ask_lapack(v, p, jobz, wanted);
    return match(p, v->found, v->reference);
}

/* The first answer's values stand in for LAPACK's, so the two sides of a row check each other. */
static void reach_on_gpu(verdict *v, const pencil *p, char jobz, int wanted, const solution *answer)
{
    v->found = gpu_figures(p, jobz, wanted, answer, v->reference_values);
    v->is_good = v->found.values <= 1 && accuracy_suffices(p, v->found.vectors) &&
                 accuracy_suffices(p, (accuracy){.residual = v->found.factor});
    if (!v->reference_values)
        v->reference_values = duplicate(answer->w, pencil_values_bytes(p));
}

void verdict_reach(verdict *v, const pencil *p, char jobz, int wanted, const solution *answer)
{
    if (p->n > LARGEST_REFERENCE && p->b && SCALARS[p->type].real == EIGMUX_FLOAT64) {
        reach_on_gpu(v, p, jobz, wanted, answer);
        return;
    }
    if (jobz == 'N' || wanted < p->n)
        ask_lapack(v, p, jobz, wanted);
    v->found = figures_of(p, jobz, wanted, answer, v->reference_values);
    v->is_good = are_good(v, p, jobz, wanted);
}
