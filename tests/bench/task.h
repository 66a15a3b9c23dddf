/* What a solve is asked for, apart from its matrices. */
#ifndef TESTS_BENCH_TASK_H
#define TESTS_BENCH_TASK_H

#include <stdbool.h>

typedef struct task {
    int itype;
    char jobz, uplo, range;
    bool is_standard;  /* B is not used */
    bool omits_factor; /* B may hold anything afterwards */
    /* The eigenpairs in the range, from 0. They come first in the results, and the rest may hold
     * anything. */
    int first, wanted;
    double vl, vu; /* of range 'V' */
} task;

static inline bool task_has_factor(const task *t)
{
    return !t->is_standard && !t->omits_factor;
}

static inline bool task_is_whole(const task *t)
{
    return t->jobz == 'V' && t->range == 'A';
}

#endif
