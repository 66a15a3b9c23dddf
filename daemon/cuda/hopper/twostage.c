/* The route of large problems. Reducing straight to tridiagonal form would read the matrix from
 * memory for every column, so it goes to a band first, by matrix products. */
#include "daemon/cuda/kernels/hopper/twostage.h"
#include "daemon/cuda/blas.h"
#include "daemon/cuda/hopper/blocked.h"
#include "daemon/cuda/hopper/chain.h"
#include "daemon/cuda/route.h"
#include "daemon/cuda/standard.h"

#include <sys/param.h>

/* V, W and V again lie side by side, so that one product makes V Wᴴ + W Vᴴ. */
typedef struct banding {
    panel panel;
    void *w, *m;
    size_t bytes;
} banding;

static banding lay_out(eigmux_type type, int n, char *base)
{
    const size_t element = scalars[type].size, tall = (size_t)roundup(n, 32) * BAND * element;
    banding b = {0};
    b.panel.v = layout_carve(base, &b.bytes, tall);
    b.w = layout_carve(base, &b.bytes, tall);
    b.panel.v_again = layout_carve(base, &b.bytes, tall);
    b.panel.half_v = layout_carve(base, &b.bytes, tall);
    b.panel.u = layout_carve(base, &b.bytes, tall);
    b.m = layout_carve(base, &b.bytes, element * BAND * BAND);
    b.panel.mailboxes = layout_carve(base, &b.bytes, panel_mailbox_bytes(type, n));
    return b;
}

static bool serves(const backend_lane *lane, const request *r)
{
    return lane->runs_own_kernels && r->n > LEAF_MAX_ORDER &&
           panel_fits(r->type, (int)r->n, lane->multiprocessors) &&
           chase_fits((int)r->n, lane->multiprocessors);
}

static chain_needs needs_of(const request *r)
{
    const int n = (int)r->n;
    const size_t forth = MAX(lay_out(r->type, n, NULL).bytes, chase_scratch_bytes(r->type, n));
    return (chain_needs){CHASE_MARGIN, MAX(forth, diamonds_scratch_bytes(r->type, n))};
}

static int measure(backend_lane *lane, const request *r, int *at_once, size_t *bytes, fault *f)
{
    *at_once = 1;
    return chain_measure(lane, r, 1, needs_of(r), bytes, f);
}

/* Smaller problems are over before a client could hear of their progress. */
enum { REPORTED_ORDER = 8193, REPORTED_ROWS = 1024 };
/* About how much of a solve is done as each stage begins, in percent. */
enum { AT_BAND = 15, AT_CHASE = 45, AT_CONQUEST = 50, AT_BACK = 58, AT_BLOCKS = 80 };

/* The GPU is behind the host, so this waits for it. */
static int report(const chain *c, const char *stage, double percent, fault *f)
{
    if (c->pencils.n < REPORTED_ORDER)
        return 0;
    TRY(cuda_lane_finish(c->lane, cudaSuccess, "solving", f));
    task_report(c->task, stage, (int)percent);
    return 0;
}

/* The rest of the matrix becomes Qᴴ A Q = A − V Wᴴ − W Vᴴ, where W = A U − ½ V Uᴴ A U. */
static int update_rest(const chain *c, const banding *b, fault *f)
{
    const pencils *p = &c->pencils;
    const int top = b->panel.column + BAND, rows = p->n - top;
    const view a = blocked_corner(p, p->a, top, top), m = {b->m, BAND, 0};
    const view u = {b->panel.u, p->ld, 0}, v = {b->panel.v, p->ld, 0}, w = {b->w, p->ld, 0};
    const view half_v = {b->panel.half_v, p->ld, 0};
    const product products[] = {
        {p->type, NEITHER, 0, rows, BAND, rows, 1, a, u, w},
        {p->type, LEFT, 0, BAND, BAND, rows, 1, u, w, m},
        {p->type, NEITHER, -1, rows, BAND, BAND, 1, half_v, m, w},
        {p->type, RIGHT, -1, rows, rows, 2 * BAND, 1, v, w, a},
    };
    for (size_t i = 0; i < COUNT_OF(products); i++)
        TRY(blas_multiply(c->lane, &products[i], f));
    return 0;
}

static int reduce_to_band(const chain *c, fault *f)
{
    backend_lane *lane = c->lane;
    const pencils *p = &c->pencils;
    const char *what = "reducing to a band";
    banding b = lay_out(p->type, p->n, c->reduction.scratch);
    TRY(cuda_lane_check(lane, panel_scale(p, lane->stream), what, f));
    TRY(cuda_lane_check(
        lane,
        cudaMemsetAsync(b.panel.mailboxes, 0, panel_mailbox_bytes(p->type, p->n), lane->stream),
        what, f));
    for (; b.panel.column + BAND + 1 < p->n; b.panel.column += BAND) {
        const double left = 1 - (double)b.panel.column / p->n;
        if (b.panel.column % REPORTED_ROWS == 0)
            TRY(report(c, what, AT_CHASE - (AT_CHASE - AT_BAND) * left * left * left, f));
        TRY(cuda_lane_check(lane, panel_factor(p, &c->reduction, &b.panel, lane->stream), what, f));
        TRY(update_rest(c, &b, f));
    }
    return 0;
}

static int undo_chase(const chain *c, fault *f)
{
    const pencils *p = &c->pencils;
    const char *what = "transforming back";
    for (int pass = howmany(p->n - 1, PASS_SWEEPS) - 1; p->vectors.count > 0 && pass >= 0; pass--) {
        const int first = pass * PASS_SWEEPS;
        const double done = 1 - (double)first / p->n;
        if (first % REPORTED_ROWS < PASS_SWEEPS)
            TRY(report(c, what, AT_BACK + (AT_BLOCKS - AT_BACK) * done * done, f));
        TRY(cuda_lane_check(c->lane, diamonds_apply(p, &c->reduction, first, c->lane->stream), what,
                            f));
    }
    return 0;
}

static int solve_standard(chain *c, fault *f)
{
    backend_lane *lane = c->lane;
    const request *r = c->task->request;
    TRY(reduce_to_band(c, f));
    TRY(report(c, "chasing bulges", AT_CHASE, f));
    TRY(cuda_lane_check(lane,
                        chase_run(&c->pencils, &c->reduction, lane->multiprocessors, lane->stream),
                        "chasing bulges", f));
    TRY(report(c, "dividing and conquering", AT_CONQUEST, f));
    TRY(conquer_solve(lane, &c->conquest, &c->pencils, r->range == 'V' ? r : NULL, f));
    TRY(undo_chase(c, f));
    return chain_transform_back(c, f);
}

static int solve(backend_lane *lane, const task *t, int count, fault *f)
{
    chain c = chain_begin(lane, t, count, needs_of(t->request), t->workspace);
    bool sound;
    TRY(report(&c, "reducing to standard form", 0, f));
    TRY(standard_load(lane, &c.pencils, t, f));
    TRY(chain_reduce_to_standard(&c, f));
    TRY(standard_check(lane, &c.pencils, &sound, f));
    if (sound)
        TRY(solve_standard(&c, f));
    return standard_store(lane, &c.pencils, t, f);
}

const route twostage_route = {"twostage", serves, measure, solve};
