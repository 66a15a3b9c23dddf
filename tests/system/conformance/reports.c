/* The device list, the choice of device, and the daemon's counts. */
#include <signal.h>
#include <string.h>

#include "tests/system/conformance/harness/batch.h"
#include "tests/system/conformance/harness/route.h"
#include "tests/system/conformance/harness/sum.h"

static int device_count(void)
{
    int count = 0;
    expect_success(eigmux_device_count(NULL, &count));
    return count;
}

/* The least that any GPU of compute capability 7.5 or more has. */
static void expect_gpu(const eigmux_device_info *d)
{
    expect(d->compute_major * 10 + d->compute_minor >= 75, "the compute capability is too low");
    expect_equal(d->threads_per_block, 1024);
    expect(d->threads_per_multiprocessor >= 1024, "a multiprocessor has too few threads");
    for (int axis = 0; axis < 3; axis++) {
        expect_equal(d->max_grid[axis], axis == 0 ? INT32_MAX : 65535);
        expect_equal(d->max_block[axis], axis == 2 ? 64 : 1024);
    }
}

static void expect_cpu(const eigmux_device_info *d)
{
    expect_equal(d->compute_major | d->compute_minor, 0);
    expect_equal(d->threads_per_block | d->threads_per_multiprocessor, 0);
    for (int axis = 0; axis < 3; axis++)
        expect_equal(d->max_grid[axis] | d->max_block[axis], 0);
}

static void each_device_is_described(void)
{
    int count = device_count();
    expect(daemon_has_gpu() ? count >= 1 : count == 1, "there are %d devices", count);
    expect_equal(daemon_status().devices, count);
    for (int device = 0; device < count; device++) {
        describe("device %d", device);
        eigmux_device_info d = daemon_device(device);
        expect(d.name[0] && d.multiprocessors > 0, "it has no name or no multiprocessors");
        expect(0 < d.free_bytes && d.free_bytes <= d.total_bytes, "%lld of %lld bytes are free",
               (long long)d.free_bytes, (long long)d.total_bytes);
        (daemon_has_gpu() ? expect_gpu : expect_cpu)(&d);
    }
}

static void each_device_can_be_chosen(void)
{
    subject s = subject_of("chosen device", variant_pencil(0, 20));
    call c = {.via = &INTERFACES[VIA_BUFFERS], .jobz = 'V', .uplo = 'L'};
    for (int device = 0; device < device_count(); device++) {
        expect_success(eigmux_set_device(NULL, device));
        staged st = call_stage(&c, &s.pencil);
        expect_success(eigmux_set_device(NULL, EIGMUX_ANY_DEVICE));
        st.problem.device = EIGMUX_ON_DEVICE(device);
        answer a = call_gather(&st, eigmux_solve(NULL, &st.problem));
        subject_judge(&s, &c, a.members);
        answer_free(&a);
    }
    subject_free(&s);
}

static void a_bad_index_is_refused(void)
{
    eigmux_device_info info = {.size = sizeof info};
    int past = device_count();
    expect_failure(eigmux_device(NULL, past, &info), EIGMUX_EINVAL, "device");
    expect_failure(eigmux_device(NULL, -1, &info), EIGMUX_EINVAL, "device");
    expect_failure(eigmux_set_device(NULL, past), EIGMUX_EINVAL, "device");
    expect_failure(eigmux_set_device(NULL, -2), EIGMUX_EINVAL, "device");
    expect_serving();
}

static void a_report_needs_its_size(void)
{
    expect_failure(eigmux_device(NULL, 0, &(eigmux_device_info){0}), EIGMUX_EINVAL, "size");
    expect_failure(eigmux_status(NULL, &(eigmux_status_info){0}), EIGMUX_EINVAL, "size");
}

static void status_names_the_daemon(void)
{
    eigmux_status_info status = daemon_status(), again = daemon_status();
    expect(strcmp(status.version, EIGMUX_VERSION) == 0, "the version is %s", status.version);
    expect(daemon_has_gpu() || strcmp(status.backend, "cpu") == 0, "the back end is %s",
           status.backend);
    expect(status.pid > 0 && kill((pid_t)status.pid, 0) == 0, "there is no such process");
    expect_equal(again.epoch, status.epoch);
    expect(status.connections >= 1, "there are %lld connections", (long long)status.connections);
}

/* Of every route if `route` is NULL. */
static int64_t jobs_of(const eigmux_status_info *status, const char *route)
{
    int64_t jobs = 0;
    for (int k = 0; k < status->route_count; k++)
        if (!route || strcmp(status->routes[k].name, route) == 0)
            jobs += status->routes[k].jobs;
    return jobs;
}

static void status_counts_jobs_by_route(void)
{
    const char *solver = device_solve_route(EIGMUX_FLOAT64, 4, true);
    const char *adder = daemon_has_gpu() ? "add-cuda" : "add-cpu";
    call c = {.via = &INTERFACES[VIA_BUFFERS], .jobz = 'V', .uplo = 'L'};
    eigmux_status_info before = daemon_status();
    for (int k = 0; k < 3; k++) {
        batch b = batch_random(k, 4, 1 + k);
        if (k == 0)
            b.wanted[0] = spoil_minor(b.members, 1);
        batch_verify(&b, c);
    }
    for (int k = 0; k < 2; k++)
        sum_verify(&(sum){.type = SUM_TYPES[k], .n = 10, .places = {DEVICE, DEVICE, DEVICE}});

    describe("three solves, of which one failed, and two adds");
    eigmux_status_info after = daemon_status();
    expect_equal(after.jobs_done - before.jobs_done, 5);
    expect_equal(after.jobs_failed - before.jobs_failed, 1);
    expect_equal(jobs_of(&after, solver) - jobs_of(&before, solver), 3);
    expect_equal(jobs_of(&after, adder) - jobs_of(&before, adder), 2);
    expect_equal(jobs_of(&after, NULL), after.jobs_done);
    expect_equal(after.jobs_running + after.jobs_queued, 0);
}

static void status_counts_memory(void)
{
    enum { BYTES = 3 << 20 };
    int32_t *shared = eigmux_alloc(BYTES);
    eigmux_buffer *buffer = NULL;
    expect_success(eigmux_buffer_alloc(NULL, BYTES, &buffer));
    expect_success(eigmux_buffer_download(NULL, buffer, 0, shared, BYTES));
    eigmux_status_info held = daemon_status();
    expect(held.buffer_bytes >= BYTES && held.region_bytes >= BYTES,
           "buffers have %lld bytes and regions %lld", (long long)held.buffer_bytes,
           (long long)held.region_bytes);
    eigmux_buffer_free(buffer);
    eigmux_free(shared);
    expect_released(held.buffer_bytes + held.region_bytes - BYTES);
}

GROUP(reports, CASE(each_device_is_described), CASE(each_device_can_be_chosen),
      CASE(a_bad_index_is_refused), CASE(a_report_needs_its_size), CASE(status_names_the_daemon),
      CASE(status_counts_jobs_by_route), CASE(status_counts_memory))
