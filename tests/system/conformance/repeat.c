/* The same request gives the same bits, whatever its layout and whatever runs before or beside it.
 */
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "tests/system/conformance/harness/spectra.h"
#include "tests/system/conformance/harness/subject.h"

static bool same_bits(const void *x, const void *y, size_t bytes)
{
    return !x || !y || memcmp(x, y, bytes) == 0;
}

/* `auto` may send host arrays and device buffers by different routes, which need not agree. */
static void expect_same(const pencil *p, const answer *first, answer again)
{
    const solution *x = first->members, *y = again.members;
    if (expect_success(again.status) && strcmp(first->route, again.route) == 0) {
        expect(same_bits(x->w, y->w, pencil_values_bytes(p)), "the values differ");
        expect(same_bits(x->vectors, y->vectors, pencil_matrix_bytes(p)), "the vectors differ");
        expect(same_bits(x->factor, y->factor, pencil_matrix_bytes(p)), "the factors differ");
    }
    answer_free(&again);
}

static void expect_same_answer(const call *c, const pencil *p, const answer *first)
{
    call_describe(c, "repeated", p);
    expect_same(p, first, call_solve(c, p));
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
        subject s = subject_of("first", variant_pencil(k, k % 5 == 0 ? 7 : k % 5 == 2 ? 75 : 45));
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

enum { CROWD = 8, CROWD_ROUNDS = 4 };

typedef struct crowd {
    pthread_barrier_t staged;
    subject subjects[CROWD];
    call calls[CROWD];
    answer alone[CROWD];
} crowd;

/* Staging takes longer than solving, so without the barrier the solves would seldom overlap. */
static void solve_in_crowd(void *context, int k)
{
    crowd *all = context;
    const call *c = &all->calls[k];
    const pencil *p = &all->subjects[k].pencil;
    call_describe(c, "beside others", p);
    for (int round = 0; round < CROWD_ROUNDS; round++) {
        staged s = call_stage(c, p);
        pthread_barrier_wait(&all->staged);
        expect_same(p, &all->alone[k], call_gather(&s, c->via->invoke(&s.problem)));
    }
    subject_judge(&all->subjects[k], c, all->alone[k].members);
    answer_free(&all->alone[k]);
    subject_free(&all->subjects[k]);
}

static void beside_other_large_solves(void)
{
    skip_unless_full_on_gpu();
    crowd all;
    for (int k = 0; k < CROWD; k++) {
        pencil p = pencil_random(k % PENCIL_TYPES, 1, k < PENCIL_TYPES ? 600 : 1100, k);
        all.subjects[k] = subject_of("alone", p);
        all.calls[k] = (call){.via = &INTERFACES[k % 3 ? VIA_BUFFERS : VIA_C_SHARED],
                              .jobz = 'V',
                              .uplo = variant_uplo(k)};
        call_describe(&all.calls[k], "alone", &p);
        all.alone[k] = call_solve(&all.calls[k], &p);
    }
    pthread_barrier_init(&all.staged, NULL, CROWD);
    in_threads(CROWD, solve_in_crowd, &all);
    pthread_barrier_destroy(&all.staged);
}

GROUP(repeat, CASE(whatever_the_placement_and_layout),
      CASE(after_a_call_that_left_the_workspace_dirty), CASE(beside_other_large_solves))
