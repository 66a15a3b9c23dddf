#include "tests/bench/sweep/bounds.h"

#include <complex.h>
#include <math.h>
#include <stdlib.h>

#include "tests/bench/contenders.h"

static bool find_eigenvalues(const workload *work, double *values)
{
    const eigmux_type real = SCALARS[work->type].real;
    const int64_t ld = (int64_t)work->ld;
    void *w = zeroed(work->n, SCALARS[real].bytes);
    eigmux_problem problem = {.size = sizeof problem,
                              .type = work->type,
                              .itype = work->task.itype,
                              .n = (int64_t)work->n,
                              .a = {.host = (void *)work->arrays[ARRAY_A].initial, .ld = ld},
                              .w = {.host = w}};
    if (!work->task.is_standard)
        problem.b = (eigmux_array){.host = (void *)work->arrays[ARRAY_B].initial, .ld = ld};
    const bool ok = served(eigmux_solve(NULL, &problem));
    for (size_t k = 0; k < work->n; k++)
        values[k] = creal(scalar_get(real, w, k));
    free(w);
    return ok;
}

bool bounds_place(workload *work)
{
    const int n = (int)work->n;
    task *t = &work->task;
    double *w = zeroed(n, sizeof *w);
    const bool ok = find_eigenvalues(work, w);
    const double radius = fmax(fabs(w[0]), fabs(w[n - 1]));
    const double clear = fmax(1000 * SCALARS[work->type].epsilon, 1e-6) * radius;
    int first = t->first, end = t->first + t->wanted;
    while (first > 0 && w[first] - w[first - 1] <= clear)
        first--;
    while (end < n && w[end] - w[end - 1] <= clear)
        end++;
    t->first = first;
    t->wanted = end - first;
    t->vl = first > 0 ? (w[first - 1] + w[first]) / 2 : -2 * radius;
    t->vu = end < n ? (w[end - 1] + w[end]) / 2 : 2 * radius;
    free(w);
    return ok;
}
