#include "proto/vigil.h"
#include "tests/unit/unit.h"

#include <math.h>
#include <sys/param.h>

CASE(polls_only_between_its_beginning_and_its_end)
{
    assert_false(vigil_continue(&(vigil){0}));
    assert_true(vigil_continue(&(vigil){.ends = INFINITY}));
    vigil v = {0};
    const double before = vigil_now();
    vigil_begin(&v);
    assert_true(v.ends > before);
}

CASE(a_barred_one_sleeps_at_once)
{
    vigil v = {.barred_until = INFINITY};
    vigil_begin(&v);
    assert_false(vigil_continue(&v));
}

/* Returns for how long it is then barred. */
static double yield_for(vigil *v, double seconds)
{
    const double before = MAX(v->yielded, v->barred_until);
    vigil_note_yield(v, before, before + seconds);
    return MAX(v->barred_until - v->yielded, 0);
}

CASE(a_hiccup_bars_briefly_and_a_taken_core_for_long)
{
    vigil v = {0};
    assert_true(yield_for(&v, 1e-6) == 0);
    const double first = yield_for(&v, 3e-3);
    assert_true(first > 0 && first < 1e-3);
    for (int i = 0; i < 4; i++)
        yield_for(&v, 3e-3);
    assert_true(fabs(yield_for(&v, 3e-3) - 0.1) < 1e-9);
    for (int i = 0; i < 1000; i++)
        assert_true(yield_for(&v, 1e-6) == 0);
    assert_true(fabs(yield_for(&v, 3e-3) - first) < 1e-9);
}

CASE(a_busy_thread_yields_unless_it_has_just_done_so_or_is_barred)
{
    vigil due = {0}, recent = {.yielded = INFINITY}, barred = {.barred_until = INFINITY};
    for (int i = 0; i < 100 && due.yielded == 0; i++) /* a stall may end the vigil at once */
        vigil_renew(&due);
    vigil_renew(&recent);
    vigil_renew(&barred);
    assert_true(due.yielded > 0 && recent.yielded == INFINITY && barred.yielded == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(polls_only_between_its_beginning_and_its_end),
        cmocka_unit_test(a_barred_one_sleeps_at_once),
        cmocka_unit_test(a_hiccup_bars_briefly_and_a_taken_core_for_long),
        cmocka_unit_test(a_busy_thread_yields_unless_it_has_just_done_so_or_is_barred),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
