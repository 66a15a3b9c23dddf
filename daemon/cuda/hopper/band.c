#include "daemon/cuda/hopper/band.h"

#include "daemon/cuda/hopper/blocked.h"

#include <sys/param.h>

enum { REPORTED_ROWS = 1024 };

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

chain_needs band_needs(const request *r)
{
    const int n = (int)r->n;
    const size_t forth = MAX(lay_out(r->type, n, NULL).bytes, chase_scratch_bytes(r->type, n));
    return (chain_needs){CHASE_MARGIN, MAX(forth, diamonds_scratch_bytes(r->type, n))};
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

int band_reduce(const chain *c, fault *f)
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
            TRY(chain_report(c, what, AT_CHASE - (AT_CHASE - AT_BAND) * left * left * left, f));
        TRY(cuda_lane_check(lane, panel_factor(p, &c->reduction, &b.panel, lane->stream), what, f));
        TRY(update_rest(c, &b, f));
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
