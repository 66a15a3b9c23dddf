#include "daemon/cuda/hopper/blocked.h"

#include "daemon/cuda/blas.h"

#include <sys/param.h>

enum { BLOCK = SWEEP_MAX_ROWS };

view blocked_corner(const pencils *p, void *squares, int row, int column)
{
    const size_t entry = (size_t)column * (size_t)p->ld + (size_t)row;
    return (view){(char *)squares + entry * scalars[p->type].size, p->ld, (int64_t)p->ld * p->n};
}

static int run_sweep(backend_lane *lane, const sweep *s, fault *f)
{
    return cuda_lane_check(lane, sweep_run(s, lane->stream), "applying a triangular matrix", f);
}

static int apply_block(backend_lane *lane, const pencils *p, int columns, bool below, bool inverse,
                       int first, fault *f)
{
    const int size = MIN(BLOCK, p->n - first), rest = below ? first + size : 0;
    const sweep own = {.type = p->type,
                       .below = below,
                       .inverse = inverse,
                       .rows = size,
                       .columns = columns,
                       .count = p->count,
                       .f = blocked_corner(p, p->b, first, first),
                       .x = blocked_corner(p, p->a, first, 0)};
    const product others = {.type = p->type,
                            .sign = inverse ? -1 : 1,
                            .rows = below ? p->n - rest : first,
                            .columns = columns,
                            .depth = size,
                            .count = p->count,
                            .a = blocked_corner(p, p->b, rest, first),
                            .b = own.x,
                            .c = blocked_corner(p, p->a, rest, 0)};
    if (inverse)
        TRY(run_sweep(lane, &own, f));
    TRY(blas_multiply(lane, &others, f));
    return inverse ? 0 : run_sweep(lane, &own, f);
}

int blocked_apply_factor(backend_lane *lane, const pencils *p, int columns, bool adjoint,
                         bool inverse, fault *f)
{
    const int blocks = howmany(p->n, BLOCK);
    for (int turn = 0; turn < blocks; turn++) {
        const int block = adjoint != inverse ? turn : blocks - 1 - turn;
        TRY(apply_block(lane, p, columns, !adjoint, inverse, block * BLOCK, f));
    }
    return 0;
}

/* Every block's Vᴴ V, and after them one block's Vᴴ X. */
static shape reflect_room(const pencils *p)
{
    return (shape){scalars[p->type].size, MIN(BLOCK, p->ld), 2 * (int64_t)p->n, p->count, 'A'};
}

static view room_from(const pencils *p, char *room, int column)
{
    const shape layout = reflect_room(p);
    return view_packed(room + (size_t)(column * layout.rows) * layout.element, &layout);
}

size_t blocked_reflect_bytes(const pencils *p)
{
    const shape room = reflect_room(p);
    return shape_bytes(&room);
}

/* A block of reflectors is I − V S⁻¹ Vᴴ, where S has Vᴴ V above its diagonal and the 1/τ on it
 * (Joffrain and others, ACM Trans. Math. Softw. 32, 2006). */
static int reflect_block(backend_lane *lane, const pencils *p, const reduction *r, char *room,
                         int first, fault *f)
{
    const int size = MIN(BLOCK, p->n - 1 - first), rows = p->n - first, columns = p->vectors.count;
    const view v = blocked_corner(p, r->v, first, first), x = blocked_corner(p, p->a, first, 0);
    const view s = room_from(p, room, first), w = room_from(p, room, p->n);
    const view tau = {(char *)r->tau + (size_t)first * scalars[p->type].size, p->ld, p->ld};

    TRY(blas_multiply(lane, &(product){p->type, LEFT, 0, size, columns, rows, p->count, v, x, w},
                      f));
    TRY(run_sweep(lane, &(sweep){p->type, false, true, size, columns, p->count, s, w, tau}, f));
    return blas_multiply(
        lane, &(product){p->type, NEITHER, -1, rows, columns, size, p->count, v, w, x}, f);
}

int blocked_reflect(backend_lane *lane, const pencils *p, const reduction *r, char *room, fault *f)
{
    TRY(cuda_lane_check(lane, reflectors_gram(p, r, room_from(p, room, 0), lane->stream),
                        "reflecting", f));
    for (int block = howmany(p->n - 1, BLOCK) - 1; block >= 0; block--)
        TRY(reflect_block(lane, p, r, room, block * BLOCK, f));
    return 0;
}
