/* Who is blamed for a crash, and who waits, in simulated time. */
#include "daemon/blame.h"
#include "tests/unit/unit.h"

enum { OWNER = 100, CULPRIT, BYSTANDER };

static casebook book;

static mark job_of(uid_t uid, pid_t pid, int64_t tag, bool proven)
{
    const request r = {.method = METHOD_SOLVE, .n = 64, .tag = tag};
    history h = {0};
    const mark first = blame_mark(uid, pid, OWNER, &r, &h);
    if (proven)
        blame_remember(&h, &first);
    return blame_mark(uid, pid, OWNER, &r, &h);
}

static const mark *fault_under(const mark *running, int count, double now)
{
    return blame_review(&book, &(crash){running, count, running, true}, now);
}

static double start_of(mark job, double now)
{
    const double time = blame_judge(&book, &job, false, now).not_before;
    return time > now ? time : now;
}

/* It faults beside another job, and then alone. */
static void convict(mark job, double now)
{
    assert_null(fault_under((mark[]){job_of(BYSTANDER, 1, (int64_t)now, true), job}, 2, now - 1));
    assert_false(blame_judge(&book, &job, false, now - 1).guilty);
    assert_non_null(fault_under(&job, 1, now));
    assert_true(blame_judge(&book, &job, false, now).guilty);
}

CASE(only_what_was_running_reruns_alone_and_only_once)
{
    book = (casebook){0};
    mark rerun = job_of(BYSTANDER, 1, 1, true), later = job_of(BYSTANDER, 1, 2, true);
    mark copy = job_of(CULPRIT, 1, 1, true);
    fault_under(&rerun, 1, 10);
    blame_judge(&book, &later, false, 10);
    blame_judge(&book, &copy, false, 10);
    blame_judge(&book, &rerun, false, 10);
    assert_true(rerun.alone && !later.alone && !copy.alone);
    blame_acquit(&book, &rerun);
    blame_judge(&book, &rerun, false, 11);
    assert_false(rerun.alone);
}

CASE(a_bystander_goes_first_though_its_lane_met_the_error_first)
{
    book = (casebook){0};
    const mark running[] = {job_of(BYSTANDER, 1, 1, true), job_of(CULPRIT, 2, 1, false)};
    fault_under(running, 2, 10);
    assert_true(start_of(job_of(BYSTANDER, 3, 1, false), 10) == 10);
    mark long_job = job_of(BYSTANDER, 4, 1, false);
    const double long_start = blame_judge(&book, &long_job, true, 10).not_before;
    assert_true(start_of(running[0], 10) < long_start && long_start < start_of(running[1], 10));
}

CASE(an_offender_goes_last_though_its_job_is_proven)
{
    book = (casebook){0};
    convict(job_of(CULPRIT, 2, 1, true), 10);
    const mark running[] = {job_of(BYSTANDER, 1, 1, false), job_of(CULPRIT, 2, 2, true)};
    fault_under(running, 2, 20);
    assert_true(start_of(running[0], 20) + 0.1 < start_of(running[1], 20));
}

CASE(the_pause_grows_holds_the_user_alone_and_is_forgotten)
{
    book = (casebook){0};
    const double pauses[] = {1, 4, 16, 64, 256, 256};
    double now = 0;
    for (size_t i = 0; i < COUNT_OF(pauses); i++) {
        convict(job_of(CULPRIT, (pid_t)i, 1, false), now += 300);
        assert_true(start_of(job_of(CULPRIT, 99, 9, true), now) == now + pauses[i]);
        assert_true(start_of(job_of(BYSTANDER, 1, (int64_t)now, true), now) == now);
    }
    convict(job_of(CULPRIT, 2, 2, false), now += 1000);
    assert_true(start_of(job_of(CULPRIT, 99, 9, true), now) == now + 1);
}

CASE(the_daemon_s_own_user_is_paused_process_by_process)
{
    book = (casebook){0};
    convict(job_of(OWNER, 2, 1, false), 10);
    assert_true(start_of(job_of(OWNER, 2, 2, true), 10) == 11);
    assert_true(start_of(job_of(OWNER, 3, 2, true), 10) == 10);
}

CASE(a_user_that_never_resends_is_paused_all_the_same)
{
    book = (casebook){0};
    for (int turn = 1; turn <= 4; turn++) {
        mark running[] = {job_of(BYSTANDER, 1, turn, true), job_of(CULPRIT, turn, 0, false)};
        fault_under(running, 2, turn);
        blame_judge(&book, running, false, turn);
        blame_acquit(&book, running);
    }
    assert_true(start_of(job_of(CULPRIT, 99, 0, false), 4) == 5);
    assert_true(start_of(job_of(BYSTANDER, 1, 99, true), 4) == 4);
}

CASE(a_suspect_is_convicted_beside_another_device_s_job_only_if_it_met_the_error)
{
    book = (casebook){0};
    mark rerun = job_of(CULPRIT, 2, 1, false), elsewhere = job_of(BYSTANDER, 1, 1, true);
    fault_under(&rerun, 1, 10);
    blame_judge(&book, &rerun, false, 10);
    assert_null(fault_under((mark[]){elsewhere, rerun}, 2, 11));
    blame_judge(&book, &rerun, false, 11);
    assert_non_null(fault_under((mark[]){rerun, elsewhere}, 2, 12));
}

CASE(it_takes_three_kills_from_outside_to_convict)
{
    book = (casebook){0};
    mark job = job_of(CULPRIT, 2, 1, false);
    for (int alone = 0; alone <= 3; alone++) {
        assert_false(blame_judge(&book, &job, false, alone).guilty);
        blame_review(&book, &(crash){&job, 1, NULL, false}, alone + 1);
    }
    assert_true(blame_judge(&book, &job, false, 4).guilty);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_was_running_reruns_alone_and_only_once),
        cmocka_unit_test(a_bystander_goes_first_though_its_lane_met_the_error_first),
        cmocka_unit_test(an_offender_goes_last_though_its_job_is_proven),
        cmocka_unit_test(the_pause_grows_holds_the_user_alone_and_is_forgotten),
        cmocka_unit_test(the_daemon_s_own_user_is_paused_process_by_process),
        cmocka_unit_test(a_user_that_never_resends_is_paused_all_the_same),
        cmocka_unit_test(
            a_suspect_is_convicted_beside_another_device_s_job_only_if_it_met_the_error),
        cmocka_unit_test(it_takes_three_kills_from_outside_to_convict),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
