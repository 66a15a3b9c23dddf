#include "daemon/cuda/hopper/band.h"

#include <sys/param.h>

enum { REPORTED_ROWS = 1024 };

chain_needs band_needs(const backend_lane *lane, const request *r)
{
    const int n = (int)r->n;
    const size_t forth = MAX(panel_scratch_bytes(r->type, n, lane->multiprocessors),
                             chase_scratch_bytes(r->type, n));
    return (chain_needs){CHASE_MARGIN, MAX(forth, diamonds_scratch_bytes(r->type, n))};
}

int band_reduce(const chain *c, fault *f)
{
    backend_lane *lane = c->lane;
    const pencils *p = &c->pencils;
    const reduction *r = &c->reduction;
    const int units = lane->multiprocessors;
    const char *what = "reducing to a band";
    TRY(cuda_lane_check(lane, panel_begin(p, r, units, lane->stream), what, f));
    for (int column = 0; column + BAND < p->n; column += BAND) {
        const double left = 1 - (double)column / p->n;
        if (column % REPORTED_ROWS == 0)
            TRY(chain_report(c, what, AT_CHASE - (AT_CHASE - AT_BAND) * left * left * left, f));
        TRY(cuda_lane_check(lane, panel_factor(p, r, column, units, lane->stream), what, f));
        TRY(cuda_lane_check(lane, rest_update(p, r, column, units, lane->stream), what, f));
    }
    return 0;
}

int band_undo_chase(const chain *c, fault *f)
{
    const pencils *p = &c->pencils;
    const char *what = "transforming back";
    const int waves = diamonds_waves(p);
    for (int wave = 0; wave < waves; wave++) {
        const double done = (double)wave / waves;
        if (wave % (REPORTED_ROWS / PASS_SWEEPS) == 0)
            TRY(chain_report(c, what, AT_BACK + (AT_BLOCKS - AT_BACK) * done * done, f));
        TRY(cuda_lane_check(c->lane, diamonds_apply(p, &c->reduction, wave, c->lane->stream), what,
                            f));
    }
    return 0;
}
