#include "tests/bench/verdict.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "tests/bench/driver.h"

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

static bool needs_true_values(const task *t)
{
    return t->jobz == 'N' || t->range != 'A';
}

static figures figures_of(const pencil *p, const task *t, const solution *s,
                          const void *true_values)
{
    figures found = {0};
    if (task_has_factor(t))
        found.factor = accuracy_of_factor(p, t->uplo, s->factor, p->n);
    if (t->jobz == 'V')
        found.vectors = accuracy_of_pairs(p, s->w, s->vectors, 0, t->wanted);
    if (needs_true_values(t))
        found.values = error_of_values(p, t->wanted, s->w, true_values);
    return found;
}

static void ask_lapack(verdict *v, const pencil *p, const task *t)
{
    if (v->has_reference)
        return;
    solution s = driver_solve(p, t);
    free(v->reference_values);
    v->has_reference = true;
    v->reference = s.info == 0 ? figures_of(p, t, &s, s.w) : UNKNOWN;
    v->reference_values = duplicate(s.w, pencil_values_bytes(p));
    solution_free(&s);
}

static bool match(const pencil *p, figures found, figures reference)
{
    return found.values <= 1 && accuracy_matches(p, found.vectors, reference.vectors) &&
           accuracy_figure_matches(p, found.factor, reference.factor);
}

static bool are_good(verdict *v, const pencil *p, const task *t)
{
    if (match(p, v->found, UNKNOWN))
        return true;
    ask_lapack(v, p, t);
    return match(p, v->found, v->reference);
}

/* The first answer's values stand in for LAPACK's, so the two sides of a row check each other. */
static void reach_on_gpu(verdict *v, const pencil *p, const task *t, const solution *answer)
{
    v->found = gpu_figures(p, t, answer, v->reference_values);
    v->is_good = v->found.values <= 1 && accuracy_suffices(p, v->found.vectors) &&
                 accuracy_suffices(p, (accuracy){.residual = v->found.factor});
    if (!v->reference_values)
        v->reference_values = duplicate(answer->w, pencil_values_bytes(p));
}

void verdict_reach(verdict *v, const pencil *p, const task *t, const solution *answer)
{
    if (p->n > LARGEST_REFERENCE || v->prefers_gpu) {
        reach_on_gpu(v, p, t, answer);
        /* Where the values differ, the earlier answer may be the wrong one. */
        if (v->is_good || p->n > LARGEST_REFERENCE || v->found.values > 1)
            return;
    }
    if (needs_true_values(t))
        ask_lapack(v, p, t);
    v->found = figures_of(p, t, answer, v->reference_values);
    v->is_good = are_good(v, p, t);
}
