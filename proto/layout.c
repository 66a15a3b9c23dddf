#include "proto/layout.h"

#include <string.h>
#include <sys/param.h>

/* Above any address space, and low enough that sums of a few extents cannot overflow. */
static const int64_t EXTENT_LIMIT = (int64_t)1 << 56;

size_t layout_extent(const shape *s, int64_t ld, int64_t stride)
{
    if (s->rows == 0 || s->columns == 0 || s->count == 0)
        return 0;
    int64_t members, columns, extent;
    if (__builtin_mul_overflow(s->count - 1, stride, &members) ||
        __builtin_mul_overflow(s->columns - 1, ld, &columns) ||
        __builtin_add_overflow(members, columns, &extent) ||
        __builtin_add_overflow(extent, s->rows, &extent) ||
        __builtin_mul_overflow(extent, s->element, &extent) || extent > EXTENT_LIMIT)
        return SIZE_MAX;
    return (size_t)extent;
}

static char *element_at(view v, const shape *s, int64_t member, int64_t column, int64_t row)
{
    return v.data + (size_t)(member * v.stride + column * v.ld + row) * s->element;
}

void layout_copy_range(view to, view from, const shape *s, int64_t begin, int64_t end)
{
    if (begin >= end)
        return;
    int64_t member = begin / s->rows / s->columns, column = begin / s->rows % s->columns;
    for (int64_t top = begin - begin % s->rows; top < end; top += s->rows) {
        const int64_t first = MAX(s->part == 'L' ? column : 0, begin - top);
        const int64_t last = MIN(s->part == 'U' ? column + 1 : s->rows, end - top);
        if (first < last)
            memcpy(element_at(to, s, member, column, first),
                   element_at(from, s, member, column, first), (size_t)(last - first) * s->element);
        if (++column == s->columns) {
            column = 0;
            member++;
        }
    }
}

void layout_copy(view to, view from, const shape *s)
{
    layout_copy_range(to, from, s, 0, shape_elements(s));
}
