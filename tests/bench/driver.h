/* LAPACK's dsyevd, or its dsygvx for the lowest eigenpairs, with the workspace that it asks for. */
#ifndef TESTS_BENCH_DRIVER_H
#define TESTS_BENCH_DRIVER_H

#include "tests/support/reference.h"

typedef struct driver {
    void *function;
    int n, wanted, lwork, liwork;
    double *z, *work;
    int *iwork, *ifail;
} driver;

/* dsyevd if the pencil has no B. `library` is a handle for dlsym, or RTLD_DEFAULT. */
driver driver_create(void *library, const pencil *p, int wanted);
void driver_free(driver *d);
/* The bare call, which overwrites p->a and p->b. Returns INFO. */
int driver_call(driver *d, const pencil *p, double *w);
/* Leaves dsygvx's vectors in p->a, where the other routines have theirs. */
void driver_move_vectors(const driver *d, const pencil *p);

/* The system's answer to a copy of the pencil. */
solution driver_solve(const pencil *p, int wanted);

#endif
