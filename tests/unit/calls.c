/* Calls that end before any daemon is reached. */
#include "client/eigmux.h"
#include "client/last.h"
#include "tests/unit/unit.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

typedef struct canceled_call {
    int status, state_after;
} canceled_call;

static void *solve_while_canceled(void *argument)
{
    canceled_call *call = argument;
    double a = 1, b = 1, w;
    pthread_cancel(pthread_self());
    call->status = eigmux_dsygvd(NULL, 1, 'V', 'L', 1, &a, 1, &b, 1, &w);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &call->state_after);
    return NULL;
}

CASE(a_canceled_thread_finishes_its_call)
{
    canceled_call call = {0};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, solve_while_canceled, &call), 0);
    pthread_join(thread, NULL);
    assert_int_equal(call.status, EIGMUX_ENODAEMON);
    assert_int_equal(call.state_after, PTHREAD_CANCEL_ENABLE);
}

static void assert_unserved(int status, int expected)
{
    assert_int_equal(status, expected);
    assert_string_equal(eigmux_last_route(), "");
    last_keep_route("lapack");
}

CASE(an_early_failure_has_no_route)
{
    double a[4] = {1, 0, 0, 1}, w[2];
    eigmux_job *job;
    last_keep_route("lapack");
    assert_unserved(eigmux_solve(NULL, NULL), EIGMUX_EINVAL);
    assert_unserved(eigmux_submit(NULL, NULL, &job), EIGMUX_EINVAL);
    assert_unserved(eigmux_wait(NULL), EIGMUX_EINVAL);
    assert_unserved(eigmux_dsygvd(NULL, 1, 'V', 'L', 2, a, 2, a, 2, w), EIGMUX_EINVAL);
    assert_string_equal(eigmux_last_error(), "the outputs vectors and factor overlap");
}

int main(void)
{
    char folder[] = "/tmp/eigmux-test-XXXXXX", path[sizeof folder + 2];
    if (!mkdtemp(folder))
        return EXIT_FAILURE;
    snprintf(path, sizeof path, "%s/s", folder);
    setenv("EIGMUX_SOCKET", path, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_canceled_thread_finishes_its_call),
        cmocka_unit_test(an_early_failure_has_no_route),
    };
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(folder);
    return failed;
}
