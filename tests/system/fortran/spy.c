/* Stands between the module and libeigmux, to tell copies.f90 what libeigmux was handed. */
#include "client/eigmux.h"

#include <dlfcn.h>
#include <stdbool.h>

const void *spy_arrays[4];
int64_t spy_length;
/* While set, an add is only noted: this lets one be too long to be worth running. */
bool spy_holds_adds;

int eigmux_solve(eigmux *mux, eigmux_problem *problem)
{
    spy_arrays[0] = problem->a.host;
    spy_arrays[1] = problem->b.host;
    spy_arrays[2] = problem->w.host;
    spy_arrays[3] = problem->vectors.host;
    __typeof__(eigmux_solve) *real = dlsym(RTLD_NEXT, "eigmux_solve");
    return real(mux, problem);
}

int eigmux_add(eigmux *mux, eigmux_type type, size_t n, const eigmux_array *a,
               const eigmux_array *b, const eigmux_array *c)
{
    spy_arrays[0] = a->host;
    spy_arrays[1] = b->host;
    spy_arrays[2] = c->host;
    spy_length = (int64_t)n;
    __typeof__(eigmux_add) *real = dlsym(RTLD_NEXT, "eigmux_add");
    return spy_holds_adds ? 0 : real(mux, type, n, a, b, c);
}
