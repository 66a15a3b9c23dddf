/* The LAPACK routine that fits a task, with the workspace that it asks for: ?sygvd, ?syevd or their
 * complex forms for the whole spectrum, and those that end in x for a part of it. */
#ifndef TESTS_BENCH_DRIVER_H
#define TESTS_BENCH_DRIVER_H

#include "tests/bench/task.h"
#include "tests/support/reference.h"

enum { ROUTINE_BYTES = 8 };

typedef struct driver {
    void *function;
    eigmux_type type;
    task task;
    int n, ld, found;
    reference_work work;
    void *z;
    int *ifail;
} driver;

void driver_name(char name[ROUTINE_BYTES], eigmux_type type, const task *t);

/* `library` is a handle for dlsym, or RTLD_DEFAULT. */
driver driver_create(void *library, eigmux_type type, const task *t, int n, int ld);
void driver_free(driver *d);
/* The bare call, which overwrites a and b. Returns INFO. */
int driver_call(driver *d, void *a, void *b, void *w);
/* Leaves a subset's vectors in a, where the other routines have theirs. */
void driver_move_vectors(const driver *d, void *a);

/* The system's answer to a copy of the pencil. */
solution driver_solve(const pencil *p, const task *t);

#endif
