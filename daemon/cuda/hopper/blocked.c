#include "daemon/cuda/hopper/blocked.h"

#include <sys/param.h>

enum { BLOCK = SWEEP_MAX_ROWS };
/* From this order on, forming only one triangle of a Hermitian result is worth its launches. */
enum { LEAST_HALVED_ORDER = 2049, STRIPS = 4, LEAST_STRIP = 1024 };

/* The part of each problem's matrix from an entry on. */
static view corner(const pencils *p, void *squares, int row, int column)
{
    const size_t entry = (size_t)column * (size_t)p->ld + (size_t)row;
    return (view){(char *)squares + entry * scalars[p->type].size, p->ld, (int64_t)p->ld * p->n};
}

static int run_sweep(backend_lane *lane, const sweep *s, fault *f)
{
    return cuda_lane_check(lane, sweep_run(s, lane->stream), "applying a triangular matrix", f);
}

/* From the block of rows at `first`, updates the rows that it bears on, in some columns. */
static int update_others(backend_lane *lane, const pencils *p, factor_use use, int first,
                         window rows, window columns, fault *f)
{
    const product others = {.type = p->type,
                            .sign = use.inverse ? -1 : 1,
                            .rows = rows.count,
                            .columns = columns.count,
                            .depth = MIN(BLOCK, p->n - first),
                            .count = p->count,
                            .a = corner(p, p->b, rows.first, first),
                            .b = corner(p, p->a, first, columns.first),
                            .c = corner(p, p->a, rows.first, columns.first)};
    return blas_multiply(lane, &others, f);
}

/* Strips of columns cover the triangle of those rows: the upper one below, and the lower above. */
static int update_triangle(backend_lane *lane, const pencils *p, factor_use use, int first,
                           window rows, fault *f)
{
    const int end = rows.first + rows.count;
    const int width = MAX(roundup(rows.count / STRIPS, BLOCK), LEAST_STRIP);
    for (int left = rows.first; left < end; left += width) {
        const window strip = {left, MIN(width, end - left)};
        const window part = use.adjoint ? (window){left, end - left}
                                        : (window){rows.first, left + strip.count - rows.first};
        TRY(update_others(lane, p, use, first, part, strip, f));
    }
    return 0;
}

static int apply_block(backend_lane *lane, const pencils *p, factor_use use, int first, fault *f)
{
    const int end = MIN(first + BLOCK, p->n);
    const window rows = use.adjoint ? (window){0, first} : (window){end, p->n - end};
    const window columns = !use.hermitian ? (window){0, use.columns}
                           : use.adjoint  ? (window){0, end}
                                          : (window){first, p->n - first};
    const sweep own = {.type = p->type,
                       .below = !use.adjoint,
                       .inverse = use.inverse,
                       .rows = end - first,
                       .columns = columns.count,
                       .count = p->count,
                       .f = corner(p, p->b, first, first),
                       .x = corner(p, p->a, first, columns.first)};
    if (use.inverse)
        TRY(run_sweep(lane, &own, f));
    TRY(use.hermitian ? update_triangle(lane, p, use, first, rows, f)
                      : update_others(lane, p, use, first, rows, columns, f));
    return use.inverse ? 0 : run_sweep(lane, &own, f);
}

/* Substitution reaches only the upper triangle by itself, so that is then turned over. */
int blocked_apply_factor(backend_lane *lane, const pencils *p, factor_use use, fault *f)
{
    const int blocks = howmany(p->n, BLOCK);
    use.hermitian &= p->n >= LEAST_HALVED_ORDER;
    for (int turn = 0; turn < blocks; turn++) {
        const int block = use.adjoint != use.inverse ? turn : blocks - 1 - turn;
        TRY(apply_block(lane, p, use, block * BLOCK, f));
    }
    return use.hermitian && use.inverse
               ? cuda_lane_check(lane, pencils_flip(p, lane->stream), "transposing", f)
               : 0;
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
    const view v = corner(p, r->v, first, first), x = corner(p, p->a, first, 0);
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
