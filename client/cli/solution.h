/* An eigenproblem's matrices and its results. */
#ifndef CLI_SOLUTION_H
#define CLI_SOLUTION_H

#include "client/cli/matrix.h"
#include "client/eigmux.h"

/* The matrices have one type, and the values its real type. */
typedef struct solution {
    int itype;
    matrix a, b;    /* b.data is NULL in a standard problem */
    matrix vectors; /* a column for each value; no data if only the values were asked for */
    void *values;
} solution;

/* The call that fills it in. */
static inline eigmux_problem solution_problem(solution *s)
{
    return (eigmux_problem){
        .size = sizeof(eigmux_problem),
        .type = s->a.type,
        .itype = s->itype,
        .n = s->a.n,
        .a.host = s->a.data,
        .b.host = s->b.data,
        .w.host = s->values,
        .vectors.host = s->vectors.data,
        .found = &s->vectors.columns,
    };
}

static inline void solution_free_matrices(solution *s)
{
    matrix_free(&s->a);
    matrix_free(&s->b);
    matrix_free(&s->vectors);
}

#endif
