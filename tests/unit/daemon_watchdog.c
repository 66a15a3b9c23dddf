/* The watchdog in simulated time, with a patience of 30 ticks. */
#include "daemon/watchdog.h"
#include "tests/unit/unit.h"

static ledger shared;
static watchdog dog;

static void begin(int posts, const double *allowances)
{
    memset(&shared, 0, sizeof shared);
    dog = (watchdog){.patience = 30};
    shared.post_count = posts;
    for (int i = 0; i < posts; i++) {
        shared.posts[i].turn = 1;
        shared.posts[i].allowance = allowances[i];
    }
}

/* Post 0 takes a new job every `period` ticks, or never for 0. Gives 0 if nothing is found. */
static int ticks_until(finding expected, int period)
{
    for (int tick = 1; tick <= 1000; tick++) {
        shared.heartbeat += expected != FINDING_FROZEN;
        shared.posts[0].turn += period && tick % period == 0 ? 2 : 0;
        const finding found = watchdog_tick(&dog, &shared, 1);
        if (found != FINDING_NONE) {
            assert_int_equal(found, expected);
            return tick;
        }
    }
    return 0;
}

CASE(a_silent_loop_is_frozen_and_its_jobs_are_not_accused)
{
    begin(1, (double[]){0});
    assert_int_equal(ticks_until(FINDING_FROZEN, 0), 30);
    assert_int_equal(shared.accused, 0);
}

CASE(a_job_has_hung_after_its_allowance_and_the_patience)
{
    begin(1, (double[]){100});
    assert_int_equal(ticks_until(FINDING_HUNG, 0), 131);
    begin(1, (double[]){100});
    assert_int_equal(ticks_until(FINDING_HUNG, 120), 0);
}

CASE(a_small_job_may_wait_for_a_large_one_which_shares_the_device)
{
    begin(2, (double[]){0, 100});
    assert_int_equal(ticks_until(FINDING_HUNG, 0), 231);
    assert_int_equal(shared.accused, 2);
}

CASE(a_stream_of_large_jobs_does_not_hide_a_hung_small_one)
{
    begin(2, (double[]){100, 0});
    assert_in_range(ticks_until(FINDING_HUNG, 10), 30, 310);
    assert_int_equal(shared.accused, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_silent_loop_is_frozen_and_its_jobs_are_not_accused),
        cmocka_unit_test(a_job_has_hung_after_its_allowance_and_the_patience),
        cmocka_unit_test(a_small_job_may_wait_for_a_large_one_which_shares_the_device),
        cmocka_unit_test(a_stream_of_large_jobs_does_not_hide_a_hung_small_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
