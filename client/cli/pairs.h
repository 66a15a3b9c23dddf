/* A walk over a square matrix that meets each entry together with its mirror image. It is inlined
 * with its visitor, once for each type. */
#ifndef CLI_PAIRS_H
#define CLI_PAIRS_H

#include "client/cli/element.h"
#include "client/cli/matrix.h"
#include "client/cli/memory.h"

#include <string.h>
#include <sys/param.h>

/* A place in the lower triangle, diagonal included, and its mirror image. */
typedef struct pair {
    int64_t row, column;
    element lower, upper;
} pair;

typedef void pair_visitor(pair *p, void *context);

typedef struct walk {
    matrix m;
    int64_t part, parts; /* the share of the panels of columns */
    bool row_major;      /* how the entries are read; they are stored column-major */
    bool stores;         /* what the visitor leaves in a pair; on the diagonal, `lower` */
} walk;

/* A tile's mirror image is copied to where it stays in the cache whatever the matrix's order. */
enum { PAIRS_TILE = 32, PAIRS_PITCH = PAIRS_TILE + 1 };

#define PAIRS_INLINE __attribute__((always_inline)) static inline

static inline int64_t pairs_panels(const matrix *m)
{
    return (m->n + PAIRS_TILE - 1) / PAIRS_TILE;
}

PAIRS_INLINE void pairs_visit_tile(walk w, int64_t top, int64_t left, char *mirror,
                                   pair_visitor *visit, void *context)
{
    const eigmux_type type = w.m.type;
    const int64_t n = w.m.n, bytes = (int64_t)element_bytes(type);
    const int64_t rows = MIN(PAIRS_TILE, n - top), columns = MIN(PAIRS_TILE, n - left);
    char *lower = (char *)w.m.data + (top + left * n) * bytes;
    char *upper = (char *)w.m.data + (left + top * n) * bytes;
    for (int64_t r = 0; r < rows; r++)
        memcpy(mirror + r * PAIRS_PITCH * bytes, upper + r * n * bytes, columns * bytes);
    for (int64_t c = 0; c < columns; c++) {
        if (top + PAIRS_TILE + c < n) {
            memory_prefetch(upper + (PAIRS_TILE + c) * n * bytes, PAIRS_TILE * bytes);
            memory_prefetch(lower + (PAIRS_TILE + c * n) * bytes, PAIRS_TILE * bytes);
        }
        for (int64_t r = top == left ? c : 0; r < rows; r++) {
            element below = element_get(type, lower, r + c * n);
            element above = element_get(type, mirror, c + r * PAIRS_PITCH);
            pair p = {top + r, left + c, w.row_major ? above : below, w.row_major ? below : above};
            visit(&p, context);
            if (w.stores) {
                element_set(type, lower, r + c * n, p.lower);
                element_set(type, mirror, c + r * PAIRS_PITCH, p.upper);
            }
        }
    }
    for (int64_t r = 0; w.stores && r < rows; r++)
        memcpy(upper + r * n * bytes, mirror + r * PAIRS_PITCH * bytes,
               (top == left ? r : columns) * bytes);
}

PAIRS_INLINE void pairs_visit_as(eigmux_type type, walk w, void *mirror, pair_visitor *visit,
                                 void *context)
{
    w.m.type = type;
    for (int64_t left = w.part * PAIRS_TILE; left < w.m.n; left += w.parts * PAIRS_TILE)
        for (int64_t top = left; top < w.m.n; top += PAIRS_TILE)
            pairs_visit_tile(w, top, left, mirror, visit, context);
}

PAIRS_INLINE void pairs_visit(walk w, pair_visitor *visit, void *context)
{
    union {
        double f8[PAIRS_TILE * PAIRS_PITCH];
        float f4[PAIRS_TILE * PAIRS_PITCH];
        double complex c16[PAIRS_TILE * PAIRS_PITCH];
        float complex c8[PAIRS_TILE * PAIRS_PITCH];
    } mirror;
    if (w.m.type == EIGMUX_FLOAT64)
        pairs_visit_as(EIGMUX_FLOAT64, w, mirror.f8, visit, context);
    else if (w.m.type == EIGMUX_FLOAT32)
        pairs_visit_as(EIGMUX_FLOAT32, w, mirror.f4, visit, context);
    else if (w.m.type == EIGMUX_COMPLEX128)
        pairs_visit_as(EIGMUX_COMPLEX128, w, mirror.c16, visit, context);
    else
        pairs_visit_as(EIGMUX_COMPLEX64, w, mirror.c8, visit, context);
}

#endif
