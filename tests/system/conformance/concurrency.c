/* Threads with connections of their own, and forked children. */
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/system/conformance/harness/subject.h"
#include "tests/system/conformance/harness/sum.h"

static void solve_and_add(int k)
{
    subject s = subject_of("concurrent", variant_pencil(k, 3 + k * 29 % 68));
    subject_verify(&s, &(call){.via = interface_in_turn(k + k / INTERFACE_COUNT, true),
                               .jobz = 'V',
                               .uplo = variant_uplo(k)});
    subject_free(&s);
    sum_verify(&(sum){.type = SUM_TYPES[k % SUM_TYPE_COUNT],
                      .n = 1 + k * 7919 % 50000,
                      .places = {k % PLACES, k / 2 % PLACES, k / 4 % PLACES}});
}

static void work(void *rounds, int thread)
{
    int count = *(int *)rounds;
    for (int round = 0; round < count; round++)
        solve_and_add(thread * count + round);
}

static void threads_with_mux_null(void)
{
    in_threads(by_form(8, 8, 4), work, &(int){by_form(40, 12, 2)});
}

static void fail_in_own_way(void *unused, int thread)
{
    (void)unused;
    double x = 1;
    expect(eigmux_last_status() == 0 && !*eigmux_last_route(), "a new thread has a history");
    for (int round = 0; round < 1000; round++)
        expect_failure(eigmux_dsygvd(NULL, 1, thread ? 'X' : 'V', 'X', 1, &x, 1, &x, 1, &x),
                       thread ? -2 : -3, thread ? "jobz" : "uplo");
}

static void each_thread_has_its_own_last_error(void)
{
    expect_serving();
    expect_failure(eigmux_set_device(NULL, -2), EIGMUX_EINVAL, "device");
    in_threads(2, fail_in_own_way, NULL);
    expect_failure(eigmux_last_status(), EIGMUX_EINVAL, "device");
}

static void run_child(eigmux_buffer *inherited)
{
    /* cmocka's handler would go on to run the parent's other cases here. */
    signal(SIGSEGV, SIG_DFL);
    signal(SIGBUS, SIG_DFL);
    describe("the child");
    int32_t x = 1;
    eigmux_array array = {.buffer = inherited};
    expect_failure(eigmux_buffer_upload(NULL, inherited, 0, &x, sizeof x), EIGMUX_ELOST, "");
    expect_failure(eigmux_buffer_download(NULL, inherited, 0, &x, sizeof x), EIGMUX_ELOST, "");
    expect_failure(eigmux_add(NULL, EIGMUX_INT32, 1, &array, &array, &array), EIGMUX_ELOST, "");
    eigmux_buffer_free(inherited);
    work(&(int){by_form(12, 12, 3)}, 1);
    eigmux_close(NULL);
    _exit(recorded_failures() != 0);
}

static void a_forked_child_is_on_its_own(void)
{
    block kept[PLACES];
    for (place where = 0; where < PLACES; where++) {
        kept[where] = block_create(where, 1000, 0);
        block_store(&kept[where]);
    }
    work(&(int){3}, 0);
    pid_t child = fork();
    if (child == 0)
        run_child(kept[DEVICE].buffer);
    work(&(int){by_form(12, 12, 1)}, 2);

    describe("the parent");
    int status = -1;
    expect(child > 0 && waitpid(child, &status, 0) == child && status == 0,
           "the child ended with status %#x", status);
    for (place where = 0; where < PLACES; where++) {
        block_fetch(&kept[where]);
        block_expect_wanted(&kept[where], "an array from before the fork");
        block_free(&kept[where]);
    }
    expect_serving();
}

GROUP(concurrency, CASE(threads_with_mux_null), CASE(each_thread_has_its_own_last_error),
      CASE(a_forked_child_is_on_its_own))
