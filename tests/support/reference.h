/* The system's LAPACK, called in this process: ?sygvd, ?hegvd, ?syevd and ?heevd. */
#ifndef TESTS_SUPPORT_REFERENCE_H
#define TESTS_SUPPORT_REFERENCE_H

#include "tests/support/pencil.h"

/* Packed arrays that the solution owns. */
typedef struct solution {
    int info;
    void *w;
    void *vectors; /* meaningless after jobz 'N' */
    void *factor;  /* B with its factor in the `uplo` triangle; NULL for the standard problem */
    int found;     /* of a subset, whose other values and columns are zeros */
} solution;

/* Copies of A and B, where a solve in place leaves the vectors and the factor. */
solution solution_before(const pencil *p);
/* Solves a copy of the pencil. */
solution reference_solve(const pencil *p, char jobz, char uplo);
void solution_free(solution *s);

/* For timing LAPACK without its allocations: the workspace that it asks for. */
typedef struct reference_work {
    void *work, *rwork;
    int *iwork;
    int lwork, lrwork, liwork;
} reference_work;

reference_work reference_work_create(const pencil *p, char jobz, char uplo);
/* The same in two steps, for any routine: what to query it with, and then what it asked for. */
reference_work reference_work_query(void);
void reference_work_grant(reference_work *work, eigmux_type type, int n);
void reference_work_free(reference_work *work);
/* The bare call, which overwrites p->a and p->b. Returns INFO. */
int reference_solve_in_place(const pencil *p, char jobz, char uplo, void *w, reference_work *work);

#endif
