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

typedef struct interval {
    int64_t begin, end;
} interval;

static interval rows_of(const shape *s, int64_t column)
{
    return (interval){s->part == 'L' ? column : 0, s->part == 'U' ? column + 1 : s->rows};
}

/* The bytes of a column, counted from the array's start. `index` runs on through the members. */
static interval bytes_of(view v, const shape *s, int64_t index)
{
    const int64_t column = index % s->columns, element = (int64_t)s->element;
    const int64_t top = index / s->columns * v.stride + column * v.ld;
    const interval rows = rows_of(s, column);
    return (interval){(top + rows.begin) * element, (top + rows.end) * element};
}

static bool touches(view v, const shape *s, interval bytes)
{
    const int64_t at = bytes.begin / (int64_t)s->element;
    int64_t index = at / v.stride * s->columns + MIN(at % v.stride / v.ld, s->columns - 1);
    while (index < s->count * s->columns && bytes_of(v, s, index).end <= bytes.begin)
        index++;
    return index < s->count * s->columns && bytes_of(v, s, index).begin < bytes.end;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

/* After so many members of `late`, the two arrays lie against each other as they did at first. */
static int64_t period(view early, const shape *early_shape, view late, const shape *late_shape)
{
    if (early_shape->count == 1 || late_shape->count == 1)
        return late_shape->count;
    const int64_t step = early.stride * (int64_t)early_shape->element;
    return step / common_divisor(step, late.stride * (int64_t)late_shape->element);
}

bool layout_overlap(view one, const shape *one_shape, view other, const shape *other_shape)
{
    if ((uintptr_t)one.data > (uintptr_t)other.data)
        return layout_overlap(other, other_shape, one, one_shape);
    const size_t distance = (uintptr_t)other.data - (uintptr_t)one.data;
    if (distance >= layout_extent(one_shape, one.ld, one.stride) || !shape_elements(other_shape))
        return false;
    const int64_t members = period(one, one_shape, other, other_shape), shift = (int64_t)distance;
    for (int64_t i = 0; i < MIN(members, other_shape->count) * other_shape->columns; i++) {
        const interval column = bytes_of(other, other_shape, i);
        if (touches(one, one_shape, (interval){column.begin + shift, column.end + shift}))
            return true;
    }
    return false;
}

bool layout_crosses(view one, const shape *one_shape, view other, const shape *other_shape)
{
    if ((uintptr_t)one.data > (uintptr_t)other.data)
        return layout_crosses(other, other_shape, one, one_shape);
    const size_t step = (size_t)one.stride * one_shape->element;
    if (step == 0 || step != (size_t)other.stride * other_shape->element)
        return layout_overlap(one, one_shape, other, other_shape);
    /* The first member of `other` can touch only two of `one`, and the rest lie alike. */
    shape early = *one_shape, late = *other_shape;
    early.count = late.count = 1;
    const int64_t below = (int64_t)(((uintptr_t)other.data - (uintptr_t)one.data) / step);
    for (int64_t member = MAX(below, 1); member < MIN(below + 2, one_shape->count); member++)
        if (layout_overlap(view_member(one, early.element, member), &early, other, &late))
            return true;
    return false;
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
        const interval rows = rows_of(s, column);
        const int64_t first = MAX(rows.begin, begin - top), last = MIN(rows.end, end - top);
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
