#include "daemon/cuda/hopper/conquer.h"

#include "daemon/cuda/blas.h"

#include <sys/param.h>

/* Above this order the last level goes in strips, so that its matrices need little room. */
enum { WHOLE_ORDER = 2304, STRIPS = 8, LEAST_STRIP = 512 };

static int order_of(const division *dc)
{
    return dc->leaf << dc->levels;
}

/* An even leaf keeps every block aligned for cuBLAS's faster kernels. */
static division divide(int n)
{
    division dc = {0};
    while (howmany(n, 1 << dc.levels) > LEAF_MAX_ORDER)
        dc.levels++;
    dc.leaf = roundup(howmany(n, 1 << dc.levels), 2);
    return dc;
}

static size_t columns_bytes(const conquest *q, int count, int columns)
{
    return layout_aligned((size_t)count * (size_t)order_of(&q->division) * (size_t)columns *
                          sizeof(double));
}

static bool is_whole(const conquest *q)
{
    return q->strip == order_of(&q->division);
}

/* The room has two matrices that the levels take turns in, and then a strip's update. The other
 * updates are in p->a. */
static int first_columns(const conquest *q)
{
    return MAX(q->strip, order_of(&q->division) / 4);
}

conquest conquer_plan(const request *r, int count)
{
    conquest q = {.division = divide((int)r->n)};
    const int order = order_of(&q.division);
    q.state_bytes = (size_t)count * (size_t)order * division_state_bytes();
    if (r->jobz != 'V')
        return q;
    q.strip = order <= WHOLE_ORDER ? order : MAX(roundup(order / STRIPS, 128), LEAST_STRIP);
    q.borrowed_bytes = columns_bytes(&q, count, is_whole(&q) ? order : order / 2);
    q.room_bytes = columns_bytes(&q, count, first_columns(&q)) +
                   columns_bytes(&q, count, order / 2) +
                   columns_bytes(&q, count, is_whole(&q) ? 0 : q.strip);
    return q;
}

static double *vectors_of(const conquest *q, const pencils *p, int level)
{
    const bool is_first = (q->division.levels - level) % 2 == 0;
    return q->strip
               ? (double *)(q->room + (is_first ? 0 : columns_bytes(q, p->count, first_columns(q))))
               : NULL;
}

static double *update_of(const conquest *q, const pencils *p, int level)
{
    const bool is_strip = q->strip && !is_whole(q) && level == q->division.levels;
    return is_strip ? (double *)(q->room + q->room_bytes - columns_bytes(q, p->count, q->strip))
                    : p->a;
}

static int check(backend_lane *lane, cudaError_t launched, fault *f)
{
    return cuda_lane_check(lane, launched, "dividing and conquering", f);
}

/* Each half of each block is one product, and the halves of all problems are evenly spaced. */
static int form(backend_lane *lane, const conquest *q, const pencils *p, int level, window wanted,
                fault *f)
{
    const division *dc = &q->division;
    const int half = dc->leaf << (level - 1), rows = p->count * order_of(dc);
    const product halves = {.type = EIGMUX_FLOAT64,
                            .rows = half,
                            .columns = wanted.count,
                            .depth = half,
                            .count = rows / half,
                            .a = {(char *)vectors_of(q, p, level - 1), rows, half},
                            .b = {(char *)update_of(q, p, level), rows, half},
                            .c = {(char *)vectors_of(q, p, level), rows, half}};
    TRY(check(lane, division_form(p, dc, level, update_of(q, p, level), wanted, lane->stream), f));
    return blas_multiply(lane, &halves, f);
}

static int deliver(backend_lane *lane, const conquest *q, const pencils *p, window wanted, fault *f)
{
    const division *dc = &q->division;
    TRY(form(lane, q, p, dc->levels, wanted, f));
    return check(lane, division_deliver(p, dc, vectors_of(q, p, dc->levels), wanted, lane->stream),
                 f);
}

static int narrow(backend_lane *lane, const conquest *q, pencils *p, const request *r, fault *f)
{
    TRY(deliver(lane, q, p, (window){0}, f));
    TRY(cuda_lane_finish(lane, pencils_select(p, r, &lane->mail->selected, lane->stream),
                         "selecting", f));
    p->vectors = lane->mail->selected;
    return 0;
}

int conquer_solve(backend_lane *lane, const conquest *q, pencils *p, const request *by_value,
                  fault *f)
{
    const division *dc = &q->division;
    TRY(check(lane, division_solve_leaves(p, dc, vectors_of(q, p, 0), lane->stream), f));
    for (int level = 1; level <= dc->levels; level++) {
        TRY(check(lane, division_merge(p, dc, level, lane->stream), f));
        if (level < dc->levels)
            TRY(form(lane, q, p, level, (window){0, q->strip ? dc->leaf << level : 0}, f));
    }
    if (by_value && q->strip)
        TRY(narrow(lane, q, p, by_value, f));
    int done = 0;
    do {
        const window strip = {p->vectors.first + done, MIN(q->strip, p->vectors.count - done)};
        TRY(deliver(lane, q, p, strip, f));
        done += strip.count;
    } while (done < p->vectors.count);
    return 0;
}
