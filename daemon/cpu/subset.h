/* Part of a spectrum, by LAPACK's stages. */
#ifndef DAEMON_CPU_SUBSET_H
#define DAEMON_CPU_SUBSET_H

#include "proto/request.h"

/* Packed arrays. `a` and `b` are n × n and zero outside the `uplo` triangle. */
typedef struct subset_arrays {
    void *a;       /* destroyed */
    void *b;       /* gets its factor; NULL for the standard problem */
    void *w;       /* has room for n values, and gets those that are found */
    void *vectors; /* has room for request_wanted columns */
    char *workspace;
} subset_arrays;

size_t subset_workspace(const request *r);
/* Returns INFO or EIGMUX_ENONFINITE. */
int subset_solve(const request *r, const subset_arrays *arrays, int32_t *found);

#endif
