/* Jobs in flight: eigmux_submit, eigmux_wait and eigmux_close. */
#include <stdlib.h>
#include <string.h>

#include "tests/system/conformance/harness/batch.h"

typedef struct flight {
    subject subject;
    interface via;
    staged staged;
    eigmux_job *job;
    int wanted;
} flight;

typedef struct fleet {
    flight *flights;
    int count;
    bool closed; /* the connection was, so that a job may have been canceled */
} fleet;

static void prepare(flight *f, int k, int n)
{
    f->subject = subject_of("in flight", variant_pencil(k, n));
    f->wanted = k % 7 == 5 ? spoil_minor(&f->subject.pencil, 2) : 0;
    f->via = interface_general(k / 2 % PLACES);
    f->via.vectors_apart = k % 5 < 2;
    call c = {.via = &f->via, .jobz = 'V', .uplo = variant_uplo(k), .pad = k % 3};
    f->staged = call_stage(&c, &f->subject.pencil);
}

static fleet launch(eigmux *mux, int count)
{
    static const int sizes[] = {70, 3, 24, 9, 50};
    fleet all = {zeroed(count, sizeof(flight)), count, false};
    for (int k = 0; k < count; k++)
        prepare(&all.flights[k], k, sizes[k % COUNT_OF(sizes)]);
    for (int k = 0; k < count; k++) {
        flight *f = &all.flights[k];
        expect_success(eigmux_submit(mux, &f->staged.problem, &f->job));
        /* The library must have its own copy. */
        memset(&f->staged.problem, 0xff, sizeof f->staged.problem);
    }
    return all;
}

static void land(const fleet *all, int k)
{
    flight *f = &all->flights[k];
    call c = f->staged.call;
    call_describe(&c, f->subject.name, &f->subject.pencil);
    int status = f->job ? eigmux_wait(f->job) : EIGMUX_EINVAL;
    bool canceled = all->closed && status == EIGMUX_ECANCELED;
    expect_failure(status, canceled ? status : f->wanted, "");
    answer a = call_gather(&f->staged, status);
    if (status == 0)
        subject_judge(&f->subject, &c, a.members);
    answer_free(&a);
    subject_free(&f->subject);
}

static void many_waited_for_in_order(void)
{
    fleet all = launch(NULL, by_form(300, 100, 6));
    for (int k = 0; k < all.count; k++)
        land(&all, k);
    free(all.flights);
}

static void waited_for_in_reverse_with_a_solve_between(void)
{
    fleet all = launch(NULL, by_form(30, 30, 6));
    expect_serving();
    for (int k = all.count - 1; k >= 0; k--)
        land(&all, k);
    free(all.flights);
}

enum { WAITERS = 3 };

static void land_share(void *context, int thread)
{
    const fleet *all = context;
    for (int k = thread; k < all->count; k += WAITERS)
        land(all, k);
}

static void waited_for_by_other_threads(void)
{
    fleet all = launch(NULL, by_form(60, 30, 6));
    in_threads(WAITERS, land_share, &all);
    free(all.flights);
}

static void launch_and_leave(void *all, int thread)
{
    ((fleet *)all)[thread] = launch(NULL, by_form(12, 12, 3));
}

static void land_after_close(fleet *all)
{
    all->closed = true;
    for (int k = 0; k < all->count; k++)
        land(all, k);
    free(all->flights);
    expect_serving();
}

/* Each job has then either run or been canceled, and a canceled one has written nothing. */
static void closed_with_jobs_in_flight(void)
{
    eigmux *mux = eigmux_connect(NULL);
    if (!expect(mux, "%s", eigmux_last_error()))
        return;
    fleet all = launch(mux, by_form(60, 30, 8));
    eigmux_close(mux);
    eigmux_status_info status = daemon_status();
    expect_equal(status.jobs_running + status.jobs_queued, 0);
    land_after_close(&all);
}

static void a_thread_ends_with_jobs_in_flight(void)
{
    fleet all = {0};
    in_threads(1, launch_and_leave, &all);
    land_after_close(&all);
}

static void a_refused_submit_gives_no_job(void)
{
    eigmux_problem problem = {.size = sizeof problem, .n = -1};
    eigmux_job *job = (eigmux_job *)&problem;
    expect_failure(eigmux_submit(NULL, &problem, &job), -4, "n is");
    expect(!job, "there is a job");
}

GROUP(jobs, CASE(many_waited_for_in_order), CASE(waited_for_in_reverse_with_a_solve_between),
      CASE(waited_for_by_other_threads), CASE(closed_with_jobs_in_flight),
      CASE(a_thread_ends_with_jobs_in_flight), CASE(a_refused_submit_gives_no_job))
