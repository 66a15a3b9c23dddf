/* The scheduler in simulated time. Each client keeps some equal jobs in hand, for ever. */
#include "daemon/scheduler.h"
#include "tests/unit/unit.h"

#include <math.h>

enum { DEVICES = 2, USERS = 3, CLIENTS = 200, JOBS = 1024, MEMORY = 100 };

typedef struct client {
    int user, depth;
    double seconds, thinking; /* for each job, and after it */
    double joins;
    length length;
    int memory;
    bool alone;

    share shares[DEVICES];
    int done;
    double longest_wait;
} client;

typedef struct job {
    bid bid;
    client *client;
    int device;
    enum { THINKING, QUEUED, RUNNING } state;
    double submitted, due;
} job;

static struct world {
    double now;
    int devices, client_count, job_count;
    scheduler schedulers[DEVICES];
    share users[DEVICES][USERS];
    int running[DEVICES], loners[DEVICES], memory[DEVICES], done[DEVICES];
    client clients[CLIENTS];
    job jobs[JOBS];
} world;

static void create(int devices, const int *lanes)
{
    world = (struct world){.devices = devices};
    for (int d = 0; d < devices; d++) {
        scheduler_init(&world.schedulers[d], lanes[d]);
        for (int u = 0; u < USERS; u++)
            share_init(&world.users[d][u], &world.schedulers[d].root);
    }
}

static void create_one(int lanes)
{
    create(1, &lanes);
}

/* Returns the first. */
static client *add(int count, client plan)
{
    client *first = &world.clients[world.client_count];
    world.client_count += count;
    for (client *c = first; c < first + count; c++) {
        *c = plan;
        for (int d = 0; d < world.devices; d++)
            share_init(&c->shares[d], &world.users[d][c->user]);
        for (int i = 0; i < c->depth; i++)
            world.jobs[world.job_count++] = (job){.client = c, .due = c->joins};
    }
    return first;
}

static void submit(job *j)
{
    client *c = j->client;
    j->device = world.devices > 1 && scheduler_is_lighter(&world.schedulers[1], world.schedulers);
    j->bid = (bid){.share = &c->shares[j->device],
                   .cost = (int64_t)(c->seconds * 1e9),
                   .length = c->length,
                   .alone = c->alone};
    j->state = QUEUED;
    j->submitted = world.now;
    j->due = INFINITY;
    scheduler_submit(&world.schedulers[j->device], &j->bid, world.now);
}

static void occupy(const job *j, int change)
{
    world.running[j->device] += change;
    world.loners[j->device] += change * j->client->alone;
    world.memory[j->device] += change * j->client->memory;
}

static void finish(job *j)
{
    scheduler_finish(&world.schedulers[j->device], &j->bid, world.now);
    occupy(j, -1);
    j->client->done++;
    world.done[j->device]++;
    j->state = THINKING;
    j->due = world.now + j->client->thinking;
}

static void dispatch(int d)
{
    scheduler *s = &world.schedulers[d];
    int tries = 0;
    for (job *j; (j = (job *)scheduler_next(s, world.now));) {
        assert_true(j->state == QUEUED && ++tries <= 2 * JOBS);
        if (world.memory[d] + j->client->memory > MEMORY) {
            scheduler_defer(s, &j->bid, world.now);
            continue;
        }
        scheduler_admit(s, &j->bid, world.now);
        occupy(j, 1);
        assert_true(world.running[d] <= (world.loners[d] ? 1 : s->lanes));
        j->state = RUNNING;
        j->due = world.now + j->client->seconds;
        j->client->longest_wait = fmax(j->client->longest_wait, world.now - j->submitted);
    }
    assert_true(s->queued == 0 || world.running[d] > 0);
}

static void run_until(double end)
{
    for (;;) {
        job *next = world.jobs;
        for (job *j = next; j < world.jobs + world.job_count; j++)
            if (j->due < next->due)
                next = j;
        if (next->due > end)
            break;
        world.now = next->due;
        (next->state == RUNNING ? finish : submit)(next);
        dispatch(next->device);
    }
    world.now = end;
    for (job *j = world.jobs; j < world.jobs + world.job_count; j++)
        if (j->state == QUEUED)
            j->client->longest_wait = fmax(j->client->longest_wait, end - j->submitted);
}

static double part_of(const client *c)
{
    double all = 0;
    for (const client *each = world.clients; each < world.clients + world.client_count; each++)
        all += each->done * each->seconds;
    return c->done * c->seconds / all;
}

static void assert_near(double value, double expected)
{
    if (!(fabs(value - expected) <= 0.03 * expected))
        fail_msg("%g is not within 3%% of %g", value, expected);
}

CASE(one_connection_gets_as_much_as_another_user_s_fifteen)
{
    for (length of = 0; of < LENGTHS; of++) {
        create_one(16);
        client plan = {.depth = 32, .seconds = 3e-3, .thinking = 1e-4, .length = of};
        const client *one = add(1, plan);
        plan.user = 1;
        const client *many = add(15, plan);
        run_until(2);
        assert_near(part_of(one), 0.5);
        for (int i = 0; i < 15; i++)
            assert_near(part_of(&many[i]), 0.5 / 15);
    }
}

CASE(shares_are_of_time_and_not_of_jobs)
{
    create_one(4);
    const client *small = add(1, (client){.depth = 8, .seconds = 1e-3});
    const client *large = add(1, (client){.depth = 8, .seconds = 2e-2});
    const client *other = add(1, (client){.user = 1, .depth = 8, .seconds = 5e-3});
    run_until(10);
    assert_near(part_of(small), 0.25);
    assert_near(part_of(large), 0.25);
    assert_near(part_of(other), 0.5);
}

CASE(many_connections_take_turns)
{
    create_one(3);
    const client *all = add(CLIENTS, (client){.depth = 2, .seconds = 1e-3});
    run_until(4);
    for (int i = 0; i < CLIENTS; i++)
        assert_in_range(all[i].done, 59, 61);
}

CASE(time_on_an_idle_device_is_neither_owed_nor_saved)
{
    create_one(4);
    client *early = add(1, (client){.depth = 8, .seconds = 1e-2});
    add(1, (client){.user = 1, .depth = 8, .seconds = 1e-2, .joins = 100});
    run_until(100);
    early->done = 0;
    run_until(105);
    assert_near(part_of(early), 0.5);
}

CASE(a_short_job_never_waits_for_long_ones)
{
    create_one(16);
    const client *hog = add(1, (client){.depth = 64, .seconds = 0.7, .length = LENGTH_LONG});
    const client *brief = add(1, (client){.user = 1, .depth = 1, .seconds = 1e-3});
    run_until(7.1);
    assert_true(brief->longest_wait == 0);
    assert_int_equal(hog->done, 14 * 10);
}

CASE(a_job_that_needs_all_memory_does_not_starve)
{
    for (int user = 0; user < 2; user++) {
        create_one(8);
        const client *small = add(5, (client){.depth = 4, .seconds = 1e-3, .memory = 5});
        const client *middling =
            add(3, (client){.depth = 2, .seconds = 0.07, .length = LENGTH_LONG, .memory = 20});
        const client *large = add(1, (client){.user = user,
                                              .depth = 1,
                                              .seconds = 0.1,
                                              .thinking = 0.5,
                                              .length = LENGTH_LONG,
                                              .memory = MEMORY});
        run_until(5);
        assert_true(large->done >= 5 && large->longest_wait < 0.5);
        assert_true(small->longest_wait < 0.2 && middling->longest_wait < 1);
    }
}

CASE(a_user_s_short_jobs_do_not_starve_its_long_one)
{
    create_one(2);
    add(1, (client){.depth = 4, .seconds = 0.1, .thinking = 0.01, .length = LENGTH_LONG});
    add(1, (client){.user = 1, .depth = 4, .seconds = 1e-3});
    const client *large =
        add(1, (client){.user = 1, .depth = 1, .seconds = 0.1, .length = LENGTH_LONG});
    run_until(10);
    assert_true(large->longest_wait < 1.2);
}

CASE(a_suspect_runs_alone_and_others_run_between_long_ones)
{
    create_one(4);
    const client *other = add(3, (client){.depth = 2, .seconds = 1e-2});
    const client *suspect =
        add(1, (client){.user = 1, .depth = 3, .seconds = 1, .length = LENGTH_LONG, .alone = true});
    run_until(10);
    assert_true(suspect->done >= 9 && other->done >= 9);
}

CASE(each_device_gets_work_as_it_has_lanes)
{
    create(2, (int[]){2, 6});
    add(10, (client){.depth = 4, .seconds = 1e-2});
    run_until(10);
    assert_near(world.done[0], 2000);
    assert_near(world.done[1], 6000);
}

CASE(small_jobs_avoid_the_device_with_a_large_one)
{
    create(2, (int[]){4, 4});
    add(1, (client){.depth = 1, .seconds = 10, .length = LENGTH_LONG});
    add(3, (client){.user = 1, .depth = 1, .seconds = 1e-2, .joins = 1});
    run_until(5.005);
    assert_int_equal(world.done[0], 0);
    assert_int_equal(world.done[1], 1200);
    assert_near(scheduler_busy(&world.schedulers[0], world.now), 5);
    assert_near(scheduler_busy(&world.schedulers[1], world.now), 4);
}

static void withdraw_one(unsigned *seed)
{
    job *j = &world.jobs[rand_r(seed) % world.job_count];
    if (j->state != QUEUED)
        return;
    scheduler_withdraw(world.schedulers, &j->bid, world.now);
    j->state = THINKING;
    j->due = world.now;
    dispatch(0);
}

/* `dispatch` holds each step to the lanes, to running alone and to never standing idle. */
CASE(in_any_mix_every_client_is_served)
{
    for (unsigned trial = 0; trial < 100; trial++) {
        unsigned seed = trial;
        create_one(1 + rand_r(&seed) % 10);
        for (int i = 0; i < 8; i++) {
            const length of = (length)(rand_r(&seed) % 2);
            add(1, (client){.user = rand_r(&seed) % USERS,
                            .depth = 1 + rand_r(&seed) % 4,
                            .seconds = (1 + rand_r(&seed) % 9) * (of ? 1e-2 : 2e-3),
                            .thinking = rand_r(&seed) % 3 * 1e-3,
                            .length = of,
                            .memory = rand_r(&seed) % 2 ? rand_r(&seed) % (MEMORY + 1) : 1});
        }
        add(1, (client){.depth = 1, .seconds = 1e-2, .thinking = 0.5, .alone = true});
        for (int step = 1; step <= 20; step++) {
            run_until(step * 0.1);
            withdraw_one(&seed);
        }
        for (int i = 0; i < world.client_count; i++)
            world.clients[i].done = 0;
        run_until(12);
        for (int i = 0; i < world.client_count; i++)
            if (world.clients[i].done == 0)
                fail_msg("client %d of trial %u starved", i, trial);
    }
}

CASE(a_ranking_always_knows_its_least)
{
    rank ranks[50];
    bool inside[COUNT_OF(ranks)] = {false};
    ranking all = {0};
    for (unsigned step = 0, seed = 1; step < 20000; step++) {
        const bool takes_least = all.least && step % 3 == 0;
        rank *r = takes_least ? all.least : &ranks[(size_t)rand_r(&seed) % COUNT_OF(ranks)];
        if ((inside[r - ranks] ^= true))
            *r = (rank){.key = rand_r(&seed) % 20, .tiebreak = step};
        (inside[r - ranks] ? ranking_insert : ranking_remove)(&all, r);
        const rank *least = NULL;
        for (size_t i = 0; i < COUNT_OF(ranks); i++)
            if (inside[i] && (!least || rank_precedes(&ranks[i], least)))
                least = &ranks[i];
        assert_ptr_equal(all.least, least);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_connection_gets_as_much_as_another_user_s_fifteen),
        cmocka_unit_test(shares_are_of_time_and_not_of_jobs),
        cmocka_unit_test(many_connections_take_turns),
        cmocka_unit_test(time_on_an_idle_device_is_neither_owed_nor_saved),
        cmocka_unit_test(a_short_job_never_waits_for_long_ones),
        cmocka_unit_test(a_job_that_needs_all_memory_does_not_starve),
        cmocka_unit_test(a_user_s_short_jobs_do_not_starve_its_long_one),
        cmocka_unit_test(a_suspect_runs_alone_and_others_run_between_long_ones),
        cmocka_unit_test(each_device_gets_work_as_it_has_lanes),
        cmocka_unit_test(small_jobs_avoid_the_device_with_a_large_one),
        cmocka_unit_test(in_any_mix_every_client_is_served),
        cmocka_unit_test(a_ranking_always_knows_its_least),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
