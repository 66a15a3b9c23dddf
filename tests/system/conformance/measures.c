/* The suite's own measures pass LAPACK's answers, and fail answers that are slightly wrong. */
#include <math.h>

#include "tests/system/conformance/harness/spectra.h"
#include "tests/system/conformance/harness/subject.h"

enum { ORDER = 12 };

static void scale_entries(eigmux_type type, void *array, int first, int count, double factor)
{
    for (int k = first; k < first + count; k++)
        scalar_set(type, array, k, factor * scalar_get(type, array, k));
}

static void expect_verdict(const pencil *p, const solution *s, bool passes, const char *what)
{
    accuracy figures = accuracy_measure(p, s->w, s->vectors, p->n);
    bool passed = accuracy_matches(p, figures, accuracy_of_lapack(p, 'L'));
    expect(passed == passes && (passes || !accuracy_suffices(p, figures)),
           "%s gets residual %g and orthogonality %g", what, figures.residual,
           figures.orthogonality);
}

/* Gives `damage` LAPACK's answer to each type and itype, with A as it is, huge and tiny. */
static void for_each_answer(void (*damage)(const pencil *p, solution *s, double factor))
{
    static void (*const scalings[])(pencil *) = {NULL, make_huge, make_tiny};
    for (int k = 0; k < 12 * COUNT_OF(scalings); k++)
        for (int invalid = 0; invalid < 2; invalid++) {
            pencil p = variant_pencil(k, ORDER);
            if (scalings[k / 12])
                scalings[k / 12](&p);
            double factor = invalid ? NAN : 1 + 10000 * SCALARS[p.type].epsilon;
            describe("%s, itype %d, scaling %d, factor %g", SCALARS[p.type].name, p.itype, k / 12,
                     factor);
            solution s = reference_solve(&p, 'V', 'L');
            damage(&p, &s, factor);
            solution_free(&s);
            pencil_free(&p);
        }
}

static void damage_value(const pencil *p, solution *s, double factor)
{
    solution values = reference_solve(p, 'N', 'L');
    expect_verdict(p, s, true, "LAPACK's answer");
    expect(accuracy_of_values(p, values.w, s->w) <= 1, "LAPACK's values fail");
    scale_entries(SCALARS[p->type].real, s->w, 0, 1, factor);
    expect_verdict(p, s, false, "a wrong eigenvalue");
    expect(!(accuracy_of_values(p, s->w, values.w) <= 1), "wrong values pass");
    solution_free(&values);
}

static void damage_vector(const pencil *p, solution *s, double factor)
{
    scale_entries(p->type, s->vectors, 3 * ORDER, ORDER, factor);
    expect_verdict(p, s, false, "a vector of the wrong length");
}

static void damage_factor(const pencil *p, solution *s, double factor)
{
    expect(accuracy_figure_matches(p, accuracy_of_factor(p, 'L', s->factor, ORDER), NAN),
           "LAPACK's factor fails");
    scale_entries(p->type, s->factor, 0, 1, factor);
    expect(!accuracy_figure_matches(p, accuracy_of_factor(p, 'L', s->factor, ORDER), INFINITY),
           "a wrong factor passes");
}

static void a_wrong_eigenvalue_fails(void)
{
    for_each_answer(damage_value);
}

static void a_wrong_vector_fails(void)
{
    for_each_answer(damage_vector);
}

static void a_wrong_factor_fails(void)
{
    for_each_answer(damage_factor);
}

/* The rule is meant for large orders: at small ones LAPACK itself can miss it. */
static void lapack_meets_the_rule_that_needs_no_reference(void)
{
    for (int k = 0; k < PENCIL_TYPES; k++) {
        pencil p = variant_pencil(k, 150);
        expect(accuracy_suffices(&p, accuracy_of_lapack(&p, 'U')), "%s fails",
               SCALARS[p.type].name);
        pencil_free(&p);
    }
}

static void ascent_is_exact(void)
{
    const pencil p = {.type = EIGMUX_FLOAT64, .n = 3};
    expect(accuracy_ascends(&p, (double[]){-1, 2, 2}), "equal values fail");
    expect(!accuracy_ascends(&p, (double[]){-1, nextafter(2, 3), 2}), "a descent passes");
    expect(!accuracy_ascends(&p, (double[]){-1, NAN, 2}), "NaN passes");
    expect(!accuracy_ascends(&p, (double[]){-1, 2, INFINITY}), "Inf passes");
}

GROUP(measures, CASE(a_wrong_eigenvalue_fails), CASE(a_wrong_vector_fails),
      CASE(a_wrong_factor_fails), CASE(lapack_meets_the_rule_that_needs_no_reference),
      CASE(ascent_is_exact))
