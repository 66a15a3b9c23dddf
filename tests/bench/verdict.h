/* Whether the answer to one pencil has LAPACK's accuracy. It calls no fail(), so that the members
 * of a batch can be judged at once. */
#ifndef TESTS_BENCH_VERDICT_H
#define TESTS_BENCH_VERDICT_H

#include "tests/bench/task.h"
#include "tests/support/accuracy.h"
#include "tests/support/reference.h"

typedef struct figures {
    accuracy vectors;
    double factor;
    double values; /* without vectors, or of a subset: their error, as a multiple of its bound */
} figures;

/* Zero at first. It keeps what LAPACK said from one answer to the next. */
typedef struct verdict {
    bool prefers_gpu; /* LAPACK is asked only about an answer that the GPU rejects */
    bool is_good, has_reference;
    figures found, reference;
    void *reference_values; /* to pass to free() */
} verdict;

/* cuda/judge.c. `true_values` may be NULL. */
figures gpu_figures(const pencil *p, const task *t, const solution *s, const void *true_values)
    __attribute__((weak));

/* Fewer than all eigenpairs are compared with those of ?sygvx or its like. */
void verdict_reach(verdict *v, const pencil *p, const task *t, const solution *answer);

#endif
