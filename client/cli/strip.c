/* So thin a product takes as long as reading the matrix. BLAS would read it once more for the norm
 * and once to repack it, and would need a double-precision copy of a single-precision matrix. */
#include "client/cli/strip.h"

#include "client/cli/memory.h"
#include "client/cli/parallel.h"

#include <string.h>
#include <sys/param.h>

/* A tile's sums stay in registers, and its numbers in the first cache. */
enum { TILE_COLUMNS = 4, TILE_ROWS = 128 };

#define INLINE __attribute__((always_inline)) static inline
#ifdef __x86_64__
#define FOR_EACH_PROCESSOR __attribute__((target_clones("fma", "default")))
#else
#define FOR_EACH_PROCESSOR
#endif

typedef struct product {
    const matrix *m;
    const strip *from, *to;
    int count;
    bool wants_norm;
    double norms[PARALLEL_MAX_PARTS];
} product;

strip strip_alloc(eigmux_type type, int64_t n)
{
    bool is_complex = element_is_complex(type);
    return (strip){is_complex,
                   memory_zeroed((size_t)(is_complex ? 2 * n : n), sizeof(double[STRIP_LANES]))};
}

/* TILE_ROWS real or imaginary parts as doubles, of which those past `count` are zero. They are put
 * in `room`, unless the matrix holds them so. */
INLINE const double *load_numbers(const matrix *m, int64_t first, int64_t count, double *room)
{
    const eigmux_type real = element_type(false, element_is_single(m->type));
    const size_t bytes = element_bytes(real);
    const void *from = (const char *)m->data + first * bytes;
    if (count < TILE_ROWS) {
        for (int k = 0; k < TILE_ROWS; k++)
            room[k] = k < count ? creal(element_get(real, from, k)) : 0;
        return room;
    }
    memory_prefetch((const char *)from + TILE_ROWS * bytes, TILE_ROWS * bytes);
    if (real == EIGMUX_FLOAT64)
        return from;
    for (int k = 0; k < TILE_ROWS; k++)
        room[k] = ((const float *)from)[k];
    return room;
}

INLINE double sum_moduli(const double numbers[TILE_ROWS], bool is_complex)
{
    double sums[STRIP_LANES] = {0}, sum = 0;
    for (const double *x = numbers; is_complex && x < numbers + TILE_ROWS; x += 2L * STRIP_LANES)
#pragma GCC unroll STRIP_LANES
        for (int64_t k = 0; k < STRIP_LANES; k++)
            sums[k] += sqrt(x[2 * k] * x[2 * k] + x[2 * k + 1] * x[2 * k + 1]);
    for (const double *x = numbers; !is_complex && x < numbers + TILE_ROWS; x += STRIP_LANES)
#pragma GCC unroll STRIP_LANES
        for (int k = 0; k < STRIP_LANES; k++)
            sums[k] += fabs(x[k]);
    for (int k = 0; k < STRIP_LANES; k++)
        sum += sums[k];
    return sum;
}

INLINE void add_tile(const double *tile[TILE_COLUMNS], double (*rows)[STRIP_LANES], int64_t count,
                     double sums[TILE_COLUMNS][STRIP_LANES])
{
    double kept[TILE_COLUMNS][STRIP_LANES];
    memcpy(kept, sums, sizeof kept);
    for (int64_t row = 0; row < count; row++) {
        __asm__ volatile(""); /* so that the lanes are vectorized, and not the rows */
#pragma GCC unroll TILE_COLUMNS
        for (int column = 0; column < TILE_COLUMNS; column++)
#pragma GCC unroll STRIP_LANES
            for (int lane = 0; lane < STRIP_LANES; lane++)
                kept[column][lane] += tile[column][row] * rows[row][lane];
    }
    memcpy(sums, kept, sizeof kept);
}

/* Returns the largest of these columns' norms. */
FOR_EACH_PROCESSOR static double multiply_columns(const product *p, int64_t left)
{
    const matrix *m = p->m;
    const bool is_complex = element_is_complex(m->type);
    const int64_t height = is_complex ? 2 * m->n : m->n;
    const int64_t columns = MIN(TILE_COLUMNS, m->columns - left);
    double room[TILE_COLUMNS][TILE_ROWS], norms[TILE_COLUMNS] = {0};
    double sums[STRIP_MAX_COUNT][TILE_COLUMNS][STRIP_LANES];
    memset(sums, 0, (size_t)p->count * sizeof *sums);
    for (int64_t top = 0; top < height; top += TILE_ROWS) {
        const int64_t rows = MIN(TILE_ROWS, height - top);
        const double *tile[TILE_COLUMNS];
        for (int64_t c = 0; c < TILE_COLUMNS; c++)
            tile[c] = load_numbers(m, (left + MIN(c, columns - 1)) * height + top, rows, room[c]);
        for (int64_t c = 0; p->wants_norm && c < columns; c++)
            norms[c] += sum_moduli(tile[c], is_complex);
        for (int k = 0; k < p->count; k++)
            add_tile(tile, p->from[k].rows + top, rows, sums[k]);
    }
    double norm = 0;
    for (int64_t c = 0; c < columns; c++) {
        norm = larger_or_nan(norm, norms[c]);
        for (int k = 0; k < p->count; k++)
            for (int vector = 0; vector < strip_width(m->type); vector++)
                strip_set(p->to[k], left + c, vector,
                          strip_get((strip){is_complex, &sums[k][c]}, 0, vector));
    }
    return norm;
}

static void multiply_part(void *context, int part, int parts)
{
    product *p = context;
    const int64_t tiles = howmany(p->m->columns, TILE_COLUMNS);
    double norm = 0;
    for (int64_t k = tiles * part / parts; k < tiles * (part + 1) / parts; k++)
        norm = larger_or_nan(norm, multiply_columns(p, k * TILE_COLUMNS));
    p->norms[part] = norm;
}

void strip_multiply(const matrix *m, const strip *from, const strip *to, int count, double *norm)
{
    product p = {.m = m, .from = from, .to = to, .count = count, .wants_norm = norm != NULL};
    int parts = parallel_parts(matrix_bytes(m));
    parallel_run(parts, multiply_part, &p);
    for (int part = 1; part < parts; part++)
        p.norms[0] = larger_or_nan(p.norms[0], p.norms[part]);
    if (norm)
        *norm = p.norms[0];
}
