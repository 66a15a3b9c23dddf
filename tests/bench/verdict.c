#include "tests/bench/verdict.h"

#include <math.h>

#include "tests/bench/workload.h"

enum { LARGEST_REFERENCE = 2048 }; /* above this order, LAPACK is too slow to ask */

static const figures UNKNOWN = {{NAN, NAN}, NAN, NAN};

static figures figures_of(const pencil *p, char jobz, const solution *s, const void *true_values)
{
    figures found = {.factor = accuracy_of_factor(p, SOLVE_UPLO, s->factor, p->n)};
    if (jobz == 'V')
        found.vectors = accuracy_measure(p, s->w, s->vectors, p->n);
    else
        found.values = accuracy_of_values(p, s->w, true_values);
    return found;
}

static void ask_lapack(verdict *v, const pencil *p, char jobz)
{
    if (v->has_reference)
        return;
    solution s = reference_solve(p, jobz, SOLVE_UPLO);
    v->has_reference = true;
    v->reference = s.info == 0 ? figures_of(p, jobz, &s, s.w) : UNKNOWN;
    v->reference_values = duplicate(s.w, pencil_values_bytes(p));
    solution_free(&s);
}

static bool match(const pencil *p, figures found, figures reference)
{
    return found.values <= 1 && accuracy_matches(p, found.vectors, reference.vectors) &&
           accuracy_figure_matches(p, found.factor, reference.factor);
}

static bool are_good(verdict *v, const pencil *p, char jobz)
{
    if (match(p, v->found, UNKNOWN))
        return true;
    if (jobz == 'V' && p->n > LARGEST_REFERENCE)
        return accuracy_suffices(p, v->found.vectors) &&
               accuracy_suffices(p, (accuracy){.residual = v->found.factor});
    ask_lapack(v, p, jobz);
    return match(p, v->found, v->reference);
}

void verdict_reach(verdict *v, const pencil *p, char jobz, const solution *answer)
{
    if (jobz == 'N')
        ask_lapack(v, p, jobz);
    v->found = figures_of(p, jobz, answer, v->reference_values);
    v->is_good = are_good(v, p, jobz);
}
