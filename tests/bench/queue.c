/* A client that always has jobs submitted. They all read the side's A and B, and each writes to a
 * place of its own. A call waits for the oldest and submits another. */
#include <cblas.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "client/eigmux.h"
#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"
#include "tests/support/scalar.h"

enum { LONG_QUEUE = 32, LARGEST_FULL_CHECK = 4096, SAMPLED_PAIRS = 8 };

typedef struct place {
    eigmux_job *job;
    void *vectors, *values;
} place;

typedef struct queue {
    place places[LONG_QUEUE + 1]; /* a ring, with one to spare for the result being checked */
    int length, finished;
    void *right_vectors, *right_values;
} queue;

static size_t bytes_of(const side *s, int array)
{
    return s->work->arrays[array].bytes;
}

static bool submit(side *s, place *p, void *factor)
{
    eigmux_problem problem = problem_of(s);
    problem.vectors.host = p->vectors;
    problem.w.host = memset(p->values, 0xff, bytes_of(s, ARRAY_OUT));
    problem.factor.host = factor;
    return served(eigmux_submit(NULL, &problem, &p->job));
}

static bool await(place *p)
{
    eigmux_job *job = p->job;
    p->job = NULL;
    return !job || served(eigmux_wait(job));
}

/* For float64, where the full check would take longer than the row. A's entries are below 1 and B
 * is near the identity, so n stands in for the norms of the matrices. */
static bool sample_is_right(const side *s, const place *p)
{
    const int n = (int)s->work->n;
    const double *values = p->values;
    double *y = zeroed(n, sizeof *y), bound = 3 * sqrt(n) * DBL_EPSILON;
    bool is_right = true;
    for (int k = 0; k < SAMPLED_PAIRS; k++) {
        size_t j = (size_t)k * (n - 1) / (SAMPLED_PAIRS - 1);
        const double *x = (const double *)p->vectors + j * n;
        cblas_dsymv(CblasColMajor, CblasLower, n, 1, s->arrays[ARRAY_B], n, x, 1, 0, y, 1);
        is_right &= fabs(cblas_ddot(n, x, 1, y, 1) - 1) < bound;
        cblas_dsymv(CblasColMajor, CblasLower, n, 1, s->arrays[ARRAY_A], n, x, 1, -values[j], y, 1);
        is_right &= cblas_dasum(n, y, 1) < bound * n * cblas_dasum(n, x, 1);
    }
    free(y);
    return is_right || fail("a sampled eigenpair is inaccurate");
}

static bool learn_answer(side *s, place *p)
{
    if (s->work->n > LARGEST_FULL_CHECK)
        return submit(s, p, NULL) && await(p) && sample_is_right(s, p);
    void *factor = duplicate(s->arrays[ARRAY_B], bytes_of(s, ARRAY_B));
    bool is_right = submit(s, p, factor) && await(p) &&
                    s->work->check(s->work, (const void *[]){p->vectors, factor, p->values}, true);
    free(factor);
    return is_right;
}

static bool open_queue(side *s, int submitted)
{
    queue *q = s->state;
    q->length = submitted + 1;
    for (place *p = q->places; p < q->places + q->length; p++) {
        p->vectors = MEMORY_ALLOC.allocate(bytes_of(s, ARRAY_A));
        p->values = MEMORY_ALLOC.allocate(bytes_of(s, ARRAY_OUT));
        if (!p->vectors || !p->values)
            return false;
    }
    if (!learn_answer(s, q->places))
        return false;
    q->right_vectors = duplicate(q->places->vectors, bytes_of(s, ARRAY_A));
    q->right_values = duplicate(q->places->values, bytes_of(s, ARRAY_OUT));
    for (int k = 1; k < q->length; k++)
        if (!submit(s, &q->places[k], NULL))
            return false;
    return true;
}

static bool open_long(side *s)
{
    return open_queue(s, LONG_QUEUE);
}

static bool open_short(side *s)
{
    return open_queue(s, 1);
}

static bool advance(side *s)
{
    queue *q = s->state;
    place *spare = &q->places[q->finished];
    q->finished = (q->finished + 1) % q->length;
    return await(&q->places[q->finished]) && submit(s, spare, NULL);
}

static bool check(side *s)
{
    const queue *q = s->state;
    const place *p = &q->places[q->finished];
    return (memcmp(p->values, q->right_values, bytes_of(s, ARRAY_OUT)) == 0 &&
            memcmp(p->vectors, q->right_vectors, bytes_of(s, ARRAY_A)) == 0) ||
           fail("a result differs from the first");
}

static void close_queue(side *s)
{
    queue *q = s->state;
    eigmux_close(NULL); /* cancels the jobs that have not begun */
    for (place *p = q->places; p < q->places + q->length; p++) {
        if (p->job)
            eigmux_wait(p->job);
        eigmux_free(p->vectors);
        eigmux_free(p->values);
    }
    free(q->right_vectors);
    free(q->right_values);
}

#define QUEUE_STEPS                                                                                \
    .is_ours = true, .keeps_inputs = true, .state_bytes = sizeof(queue), .run = advance,           \
    .check = check, .close = close_queue

const method OUR_LONG_QUEUE = {.open = open_long, QUEUE_STEPS};
const method OUR_SHORT_QUEUE = {.open = open_short, QUEUE_STEPS};
