#include "tests/bench/sweep/summary.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/bench/report.h"

enum { SMALLEST_WITH_TARGET = 128 };

static const double LEAST_RATIO = 1.5, LEAST_MEAN = 2.5, MOST_INVERSION = 1.25;

double summary_target(const sweep_case *c)
{
    const bool is_library = c->interface == BY_C || c->interface == BY_FORTRAN ||
                            c->interface == BY_EIGH || c->interface == BY_DROP_IN;
    const bool is_dense_solve = !c->is_add && !c->is_rung && !c->is_sparse;
    const bool counts = is_library && is_dense_solve && c->manner != IN_FRESH_PROCESS &&
                        c->input.n >= SMALLEST_WITH_TARGET;
    return counts ? LEAST_RATIO : 0;
}

static double ratio_of(const sweep_case *c)
{
    return report_ratio(&c->result);
}

static int by_ratio(const void *left, const void *right)
{
    return (ratio_of(left) > ratio_of(right)) - (ratio_of(left) < ratio_of(right));
}

static const char *met(bool is_met)
{
    return is_met ? "yes" : "NO";
}

static void print_ranking(const sweep_case sorted[], int count)
{
    printf("\nBy ratio, from the worst. A star marks the rows with a target.\n");
    for (const sweep_case *c = sorted; c < sorted + count; c++)
        if (ratio_of(c) > 0)
            printf("%8.3f %c %-14s %s%s\n", ratio_of(c), summary_target(c) > 0 ? '*' : ' ',
                   c->result.fastest_peer, c->name, c->has_failed ? " FAILED" : "");
}

static void print_targets(const sweep_case sorted[], int count)
{
    const sweep_case *worst = NULL;
    double logarithms = 0;
    int rows = 0;
    for (const sweep_case *c = sorted; c < sorted + count; c++)
        if (summary_target(c) > 0 && ratio_of(c) > 0) {
            worst = worst ? worst : c;
            logarithms += log(ratio_of(c));
            rows++;
        }
    if (!worst)
        return;
    const double mean = exp(logarithms / rows);
    printf("\nWorst ratio: %.3f, of %s. Target %.1f: %s.\n", ratio_of(worst), worst->name,
           LEAST_RATIO, met(ratio_of(worst) >= LEAST_RATIO));
    printf("Geometric mean: %.3f, of %d rows. Target %.1f: %s.\n", mean, rows, LEAST_MEAN,
           met(mean >= LEAST_MEAN));
}

static bool is_timed_rung(const sweep_case *c, eigmux_type type, char jobz)
{
    return c->is_rung && c->input.type == type && c->task.jobz == jobz && c->result.ours.calls > 0;
}

static void print_ladder(const sweep_case cases[], int count, eigmux_type type, char jobz)
{
    size_t smaller = 0, larger = 0;
    double worst = 0;
    for (const sweep_case *x = cases; x < cases + count; x++)
        for (const sweep_case *y = cases; y < cases + count; y++)
            if (is_timed_rung(x, type, jobz) && is_timed_rung(y, type, jobz) &&
                x->input.n < y->input.n && x->result.ours.median / y->result.ours.median > worst) {
                worst = x->result.ours.median / y->result.ours.median;
                smaller = x->input.n;
                larger = y->input.n;
            }
    if (worst > 0)
        printf(
            "Ladder of %s%s: n = %zu takes %.3f times as long as n = %zu. Target under %.2f: %s.\n",
            SCALARS[type].name, jobz == 'N' ? " values" : "", smaller, worst, larger,
            MOST_INVERSION, met(worst < MOST_INVERSION));
}

void summary_print(sweep_case cases[], int count)
{
    qsort(cases, count, sizeof *cases, by_ratio);
    print_ranking(cases, count);
    print_targets(cases, count);
    putchar('\n');
    for (int type = 0; type < PENCIL_TYPES; type++) {
        print_ladder(cases, count, (eigmux_type)type, 'V');
        print_ladder(cases, count, (eigmux_type)type, 'N');
    }
}
