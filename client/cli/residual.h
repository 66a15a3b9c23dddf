/* How well a computed solution satisfies its equation. */
#ifndef CLI_RESIDUAL_H
#define CLI_RESIDUAL_H

#include "client/cli/matrix.h"

/* The matrices have one type, and the values its real type. */
typedef struct solution {
    int itype;
    matrix a, b; /* b.data is NULL in a standard problem */
    matrix vectors;
    void *values;
} solution;

/* The scaled residual of docs/command.md, worked out in double. It widens and rescales the three
 * matrices in place, so they are of no use afterwards. Fails for lack of memory. */
bool residual_consume(solution *s, double *residual);

#endif
