/* How an array lies in memory, and copies between two layouts of the same shape. */
#ifndef PROTO_LAYOUT_H
#define PROTO_LAYOUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* `count` column-major matrices. A vector has one column. */
typedef struct shape {
    size_t element; /* bytes */
    int64_t rows, columns, count;
    char part; /* what is read or written: 'L' or 'U' with the diagonal, or 'A' for all */
} shape;

/* `ld` and `stride` are in elements. An absent array has no `data`. */
typedef struct view {
    char *data;
    int64_t ld, stride;
} view;

static inline int64_t shape_elements(const shape *s)
{
    return s->rows * s->columns * s->count;
}

static inline size_t shape_bytes(const shape *s)
{
    return (size_t)shape_elements(s) * s->element;
}

static inline view view_packed(void *data, const shape *s)
{
    const view packed = {(char *)data, s->rows, s->rows * s->columns};
    return packed;
}

static inline view view_member(view batch, size_t element, int64_t member)
{
    if (batch.data)
        batch.data += (size_t)(member * batch.stride) * element;
    return batch;
}

/* Rounds up to the 256 bytes that suit both vector units and the GPU's transactions. */
static inline size_t layout_aligned(size_t bytes)
{
    return (bytes + 255) & ~(size_t)255;
}

/* Takes the next aligned part of a workspace. With a NULL `base` it only adds to `used`. */
static inline void *layout_carve(char *base, size_t *used, size_t bytes)
{
    void *part = base ? base + *used : NULL;
    *used += layout_aligned(bytes);
    return part;
}

/* Bytes from an array's first element to just past its last; SIZE_MAX if no memory is so large. */
size_t layout_extent(const shape *s, int64_t ld, int64_t stride);

/* Whether two arrays share a byte of their `part`s. Each has an extent, and its own columns and
 * members lie apart. */
bool layout_overlap(view one, const shape *one_shape, view other, const shape *other_shape);
/* Whether a member of one batch shares a byte with a different member of another as long. Any
 * overlap counts where their members are not equally far apart. */
bool layout_crosses(view one, const shape *one_shape, view other, const shape *other_shape);

void layout_copy(view to, view from, const shape *s);
/* Copies only the elements whose index in the packed layout is in [begin, end). */
void layout_copy_range(view to, view from, const shape *s, int64_t begin, int64_t end);

#endif
