#include "client/transfer.h"
#include "tests/unit/unit.h"

#include <stdbool.h>

/* Copies a batch into a padded layout with `copy`, and looks at every element of the target. */
static void check_copy(shape s, void (*copy)(view to, view from, const shape *s))
{
    const int64_t ld = s.rows + 3, stride = ld * s.columns + 5;
    int32_t *from = calloc((size_t)shape_elements(&s), sizeof *from);
    int32_t *to = calloc((size_t)(stride * s.count), sizeof *to);
    for (int32_t i = 0; i < shape_elements(&s); i++)
        from[i] = i + 1;
    copy((view){(char *)to, ld, stride}, view_packed(from, &s), &s);
    int64_t wrong = 0;
    for (int64_t i = 0; i < stride * s.count; i++) {
        const int64_t member = i / stride, column = i % stride / ld, row = i % stride % ld;
        const bool copied = row < s.rows && column < s.columns &&
                            (s.part == 'A' || (s.part == 'L' ? row >= column : row <= column));
        wrong += to[i] != (copied ? (member * s.columns + column) * s.rows + row + 1 : 0);
    }
    free(from);
    free(to);
    assert_int_equal(wrong, 0);
}

static void copy_in_ranges(view to, view from, const shape *s)
{
    for (int64_t end = shape_elements(s); end > 0; end -= 5)
        layout_copy_range(to, from, s, end > 5 ? end - 5 : 0, end);
}

static void copy_on_threads(view to, view from, const shape *s)
{
    shape first = *s, rest = *s;
    first.count = 1;
    rest.count--;
    const transfer list[] = {
        {to, from, first},
        {view_member(to, s->element, 1), view_member(from, s->element, 1), rest}};
    transfer_all(list, 2);
}

CASE(copies_the_named_part_and_nothing_else)
{
    for (const char *part = "LUA"; *part; part++) {
        check_copy((shape){4, 7, 7, 3, *part}, layout_copy);
        check_copy((shape){4, 7, 7, 3, *part}, copy_in_ranges);
        check_copy((shape){4, 901, 901, 3, *part}, copy_on_threads);
    }
    check_copy((shape){4, 1000003, 1, 2, 'A'}, copy_on_threads);
}

CASE(extents_end_at_the_last_element_and_never_overflow)
{
    assert_int_equal(layout_extent(&(shape){8, 3, 3, 2, 'L'}, 5, 100), (100 + 2 * 5 + 3) * 8);
    assert_int_equal(layout_extent(&(shape){8, 0, 0, 2, 'L'}, 5, 100), 0);
    assert_int_equal(layout_extent(&(shape){8, 3, 3, 1, 'L'}, INT64_MAX / 2, 0), SIZE_MAX);
    assert_int_equal(layout_extent(&(shape){8, 3, 3, 5, 'L'}, 3, INT64_MAX / 2), SIZE_MAX);
    assert_int_equal(layout_extent(&(shape){16, (int64_t)1 << 60, 1, 1, 'A'}, 1, 1), SIZE_MAX);
}

enum { ARENA_BYTES = 4096 };

/* Draws a small array of matrices or of vectors somewhere in `arena`, and fills it with ones. */
static view draw_array(char *arena, shape *s, int64_t count, unsigned *seed)
{
    static char ones[ARENA_BYTES];
    memset(ones, 1, sizeof ones);
    const int64_t rows = 1 + rand_r(seed) % 3, columns = rand_r(seed) % 3 ? rows : 1;
    *s = (shape){(size_t)1 << rand_r(seed) % 2, rows, columns, count,
                 "ALU"[columns > 1 ? rand_r(seed) % 3 : 0]};
    const int64_t ld = rows + rand_r(seed) % 5;
    const view v = {arena + rand_r(seed) % 40, ld, (columns - 1) * ld + rows + rand_r(seed) % 20};
    layout_copy(v, view_packed(ones, s), s);
    return v;
}

CASE(arrays_overlap_exactly_when_they_share_a_byte)
{
    unsigned seed = 1;
    for (int trial = 0; trial < 20000; trial++) {
        char first[ARENA_BYTES] = {0}, second[ARENA_BYTES] = {0};
        shape one_shape, other_shape;
        const int64_t count = 1 + rand_r(&seed) % 8;
        const view one = draw_array(first, &one_shape, count, &seed);
        view other = draw_array(second, &other_shape, count, &seed);
        other.data = first + (other.data - second);
        bool shared = false;
        for (int i = 0; i < ARENA_BYTES; i++)
            shared |= first[i] && second[i];
        assert_int_equal(layout_overlap(one, &one_shape, other, &other_shape), shared);
    }
}

static bool members_cross(view one, shape one_shape, view other, shape other_shape)
{
    const int64_t count = one_shape.count;
    one_shape.count = other_shape.count = 1;
    bool cross = false;
    for (int64_t i = 0; i < count; i++)
        for (int64_t j = 0; j < count; j++)
            cross |=
                i != j && layout_overlap(view_member(one, one_shape.element, i), &one_shape,
                                         view_member(other, other_shape.element, j), &other_shape);
    return cross;
}

CASE(batches_cross_when_different_members_overlap)
{
    unsigned seed = 2;
    for (int trial = 0; trial < 50000; trial++) {
        char arena[ARENA_BYTES];
        shape one_shape, other_shape;
        const int64_t count = 2 + rand_r(&seed) % 4;
        const view one = draw_array(arena, &one_shape, count, &seed);
        const view other = draw_array(arena, &other_shape, count, &seed);
        const bool in_step =
            (size_t)one.stride * one_shape.element == (size_t)other.stride * other_shape.element;
        assert_int_equal(layout_crosses(one, &one_shape, other, &other_shape),
                         in_step ? members_cross(one, one_shape, other, other_shape)
                                 : layout_overlap(one, &one_shape, other, &other_shape));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_the_named_part_and_nothing_else),
        cmocka_unit_test(arrays_overlap_exactly_when_they_share_a_byte),
        cmocka_unit_test(batches_cross_when_different_members_overlap),
        cmocka_unit_test(extents_end_at_the_last_element_and_never_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
