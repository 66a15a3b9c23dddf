/* The route of large problems. Reducing straight to tridiagonal form would read the matrix from
 * memory for every column, so it goes to a band first, by matrix products. */
#include "daemon/cuda/hopper/band.h"
#include "daemon/cuda/route.h"
#include "daemon/cuda/standard.h"

static bool serves(const backend_lane *lane, const request *r)
{
    return lane->runs_own_kernels && r->n > LEAF_MAX_ORDER &&
           panel_fits(r->type, (int)r->n, lane->multiprocessors) &&
           chase_fits((int)r->n, lane->multiprocessors);
}

static int measure(backend_lane *lane, const request *r, int *at_once, size_t *bytes, fault *f)
{
    *at_once = 1;
    return chain_measure(lane, r, 1, band_needs(lane, r), bytes, f);
}

static int solve_standard(chain *c, fault *f)
{
    backend_lane *lane = c->lane;
    const request *r = c->task->request;
    TRY(band_reduce(c, f));
    TRY(chain_report(c, "chasing bulges", AT_CHASE, f));
    TRY(cuda_lane_check(lane,
                        chase_run(&c->pencils, &c->reduction, lane->multiprocessors, lane->stream),
                        "chasing bulges", f));
    TRY(chain_report(c, "dividing and conquering", AT_CONQUEST, f));
    TRY(conquer_solve(lane, &c->conquest, &c->pencils, r->range == 'V' ? r : NULL, f));
    TRY(band_undo_chase(c, f));
    return chain_transform_back(c, f);
}

static int solve(backend_lane *lane, const task *t, int count, fault *f)
{
    chain c = chain_begin(lane, t, count, band_needs(lane, t->request), t->workspace);
    bool sound;
    TRY(chain_report(&c, "reducing to standard form", 0, f));
    TRY(standard_load(lane, &c.pencils, t, f));
    TRY(chain_reduce_to_standard(&c, f));
    TRY(standard_check(lane, &c.pencils, &sound, f));
    if (sound)
        TRY(solve_standard(&c, f));
    return standard_store(lane, &c.pencils, t, f);
}

const route twostage_route = {"twostage", serves, measure, solve};
