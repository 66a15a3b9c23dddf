/* How well a computed solution satisfies its equation. */
#ifndef CLI_RESIDUAL_H
#define CLI_RESIDUAL_H

#include "client/cli/matrix.h"

/* The matrices have one type, and the values its real type. */
typedef struct solution {
    int itype;
    matrix a, b;    /* b.data is NULL in a standard problem */
    matrix vectors; /* a column for each value; no data if only the values were asked for */
    void *values;
} solution;

/* Of more eigenpairs than this, only this many are measured: those that a probe finds worst. */
enum { RESIDUAL_COLUMNS = 64 };

/* The scaled residual of docs/command.md, worked out in double. It widens and rescales the three
 * matrices in place, so they are of no use afterwards. Fails for lack of memory. */
bool residual_consume(solution *s, double *residual);

#endif
