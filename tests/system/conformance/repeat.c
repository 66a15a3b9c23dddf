/* The same request gives the same bits, whatever its layout and whatever ran before it. */
#include <math.h>
#include <string.h>

#include "tests/system/conformance/harness/spectra.h"
#include "tests/system/conformance/harness/subject.h"

static bool same_bits(const void *x, const void *y, size_t bytes)
{
    return !x || !y || memcmp(x, y, bytes) == 0;
}

/* `auto` may send host arrays and device buffers by different routes, which need not agree. */
static void expect_same_answer(const call *c, const pencil *p, const answer *first)
{
    call_describe(c, "repeated", p);
    answer again = call_solve(c, p);
    const solution *x = first->members, *y = again.members;
    if (expect_success(again.status) && strcmp(first->route, again.route) == 0) {
        expect(same_bits(x->w, y->w, pencil_values_bytes(p)), "the values differ");
        expect(same_bits(x->vectors, y->vectors, pencil_matrix_bytes(p)), "the vectors differ");
        expect(same_bits(x->factor, y->factor, pencil_matrix_bytes(p)), "the factors differ");
    }
    answer_free(&again);
}

static answer first_answer(const call *c, subject *s)
{
    call_describe(c, s->name, &s->pencil);
    answer first = call_solve(c, &s->pencil);
    subject_judge(s, c, first.members);
    return first;
}

static void whatever_the_placement_and_layout(void)
{
    static const int sizes[] = {37, 5, 70, 150};
    for (int k = 0; k < by_form(VARIANTS, 12, 2); k++) {
        subject s = subject_of("first", variant_pencil(k, sizes[k / 6]));
        call c = {
            .via = &INTERFACES[VIA_C], .jobz = k % 5 == 1 ? 'N' : 'V', .uplo = variant_uplo(k)};
        answer first = first_answer(&c, &s);
        for (int turn = 0; turn < by_form(2, 2, 1) * INTERFACE_COUNT; turn++) {
            c.via = interface_in_turn(turn, true);
            c.pad = turn % 5;
            c.skew = turn % 7;
            c.filler = turn % FILLERS;
            expect_same_answer(&c, &s.pencil, &first);
        }
        answer_free(&first);
        subject_free(&s);
    }
}

/* Leaves huge numbers, then NaN, in workspaces and staging areas, at another type's offsets. */
static void soil(const call *c, int k, int n)
{
    pencil p = variant_pencil(k + 1, n);
    call other = {.via = c->via, .jobz = 'V', .uplo = call_is_upper(c) ? 'L' : 'U'};
    call_describe(&other, "soiling", &p);
    make_huge(&p);
    answer huge = call_solve(&other, &p);
    expect_success(huge.status);
    for (int j = 0; j < n; j++)
        for (int i = j; i < n; i++)
            pencil_set(&p, p.a, i, j, NAN);
    answer invalid = call_solve(&other, &p);
    expect_equal(invalid.status, EIGMUX_ENONFINITE);
    answer_free(&invalid);
    answer_free(&huge);
    pencil_free(&p);
}

static void after_a_call_that_left_the_workspace_dirty(void)
{
    for (int k = 0; k < by_form(VARIANTS, 8, 3); k++) {
        subject s = subject_of("first", variant_pencil(k, k % 5 ? 45 : 7));
        call c = {.via = interface_in_turn(k, true), .jobz = 'V', .uplo = variant_uplo(k)};
        answer first = first_answer(&c, &s);
        /* Several times, since a job may go to any lane. */
        for (int round = 0; round < by_form(4, 2, 1); round++) {
            soil(&c, k + round, s.pencil.n + 9 * round + 1);
            expect_same_answer(&c, &s.pencil, &first);
        }
        answer_free(&first);
        subject_free(&s);
    }
}

GROUP(repeat, CASE(whatever_the_placement_and_layout),
      CASE(after_a_call_that_left_the_workspace_dirty))
