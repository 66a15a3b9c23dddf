#include "proto/vigil.h"
#include "tests/unit/unit.h"

#include <math.h>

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(polls_only_between_its_beginning_and_its_end),
        cmocka_unit_test(a_barred_one_sleeps_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
