/* A case of the sweep: a call, the way that it is made, and its input. */
#ifndef TESTS_BENCH_SWEEP_CASE_H
#define TESTS_BENCH_SWEEP_CASE_H

#include "tests/bench/measure.h"

typedef enum interface {
    BY_C,
    BY_FORTRAN, /* the LAPACK-shaped routines */
    BY_EIGH,    /* eigmux_eigh, and the module's other calls */
    BY_DROP_IN,
    BY_NPY, /* eigmux solve */
    BY_MTX,
    BY_INLINE,
    INTERFACES
} interface;

typedef enum manner {
    ON_ORDINARY,
    ON_ALLOC,
    ON_DEVICE,
    SUBMITTED,
    IN_FRESH_PROCESS,
    MANNERS
} manner;

typedef struct sweep_case {
    char name[128];
    interface interface;
    manner manner;
    bool is_add, is_rung; /* a rung of the ladder is set against the others */
    bool is_sparse;
    workload_input input;
    task task; /* a range by value is near `first` and `wanted`, and has no bounds yet */
    /* Once it has run: */
    bool has_failed;
    measurement result;
} sweep_case;

/* draw.c. The cases depend on the arguments alone, and go from small to large. Returns an array to
 * pass to free(). */
sweep_case *cases_draw(uint64_t seed, bool is_quick, int *count);

/* name.c */
void case_name(sweep_case *c);

/* lineup.c: ours, and each peer that could be the fastest. */
lineup case_lineup(const sweep_case *c, bool has_gpu);

#endif
