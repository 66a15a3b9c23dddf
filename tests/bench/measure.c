#include "tests/bench/measure.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "client/eigmux.h"
#include "tests/bench/contenders.h"
#include "tests/bench/failure.h"

enum { BLOCKS = 3, CALLS_IN_BLOCK = 2000 };

typedef struct effort {
    int blocks;
    int least_calls;      /* in a block */
    double block_seconds; /* after which a block that has those calls ends */
    double side_seconds;  /* of timed calls, after which a slow side makes no more */
} effort;

static const effort EFFORTS[] = {[PACE_FULL] = {BLOCKS, 2, 0.04, 2.5},
                                 [PACE_BRIEF] = {2, 1, 0.02, 0.75},
                                 [PACE_QUICK] = {2, 2, 0.008, 0.1}};

typedef struct series {
    side *side;
    double seconds[BLOCKS * CALLS_IN_BLOCK], total_seconds;
    int count;
    bool is_wrong;
} series;

typedef struct match {
    const effort *effort;
    double gap;
    pid_t daemon;
    series ours, peers[MOST_PEERS];
} match;

static double cpu_seconds(pid_t pid)
{
    clockid_t clock;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return 0;
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

/* Waits until this process and the daemon are idle: BLAS threads spin on after their work. */
static void settle(pid_t daemon)
{
    const double window = 0.005, idle_share = 0.2, patience = 0.5;
    double deadline = seconds_now() + patience, used;
    do {
        used = -(cpu_seconds(getpid()) + cpu_seconds(daemon));
        usleep((useconds_t)(window * 1e6));
        used += cpu_seconds(getpid()) + cpu_seconds(daemon);
    } while (used > idle_share * window && seconds_now() < deadline);
}

/* A call that is not counted: it pays for waking threads and for the GPU's change of context. */
static bool warm_up(const match *m, side *s)
{
    double ignored;
    settle(m->daemon);
    return side_call(s, m->gap, &ignored);
}

static bool time_call(const match *m, series *times)
{
    double *seconds = &times->seconds[times->count];
    if (!side_call(times->side, m->gap, seconds))
        return false;
    times->count++;
    times->total_seconds += *seconds;
    if (!times->is_wrong && !side_check(times->side)) {
        fail("that was the result of %s", times->side->who->name);
        times->is_wrong = true;
    }
    return true;
}

static bool time_block(const match *m, series *times)
{
    const workload *work = times->side->work;
    double spent = 0;
    bool is_warm = false;
    for (int call = 0; call < CALLS_IN_BLOCK; call++) {
        bool has_enough = call >= m->effort->least_calls && spent >= m->effort->block_seconds;
        if (has_enough || times->total_seconds >= m->effort->side_seconds)
            break;
        if (!is_warm && !warm_up(m, times->side))
            return false;
        int heavy_checks = work->heavy_checks;
        double start = seconds_now();
        if (!time_call(m, times))
            return false;
        spent += seconds_now() - start;
        is_warm = work->heavy_checks == heavy_checks;
    }
    return true;
}

static void withdraw(series *times)
{
    side_close(times->side);
    times->side = NULL;
}

static bool alternate(match *m)
{
    for (int block = 0; block < m->effort->blocks; block++) {
        if (!time_block(m, &m->ours))
            return false;
        for (series *peer = m->peers; peer < m->peers + MOST_PEERS; peer++)
            if (peer->side && !time_block(m, peer)) {
                fail("that was a call of %s", peer->side->who->name);
                withdraw(peer);
            }
    }
    return true;
}

static int ascending(const void *left, const void *right)
{
    double x = *(const double *)left, y = *(const double *)right;
    return (x > y) - (x < y);
}

void seconds_sort(double seconds[], int count)
{
    qsort(seconds, count, sizeof *seconds, ascending);
}

static double quartile(const series *sorted, int which)
{
    int place = which * (sorted->count - 1);
    return (sorted->seconds[place / 4] + sorted->seconds[(place + 3) / 4]) / 2;
}

static timing summarize(series *times)
{
    if (times->count == 0)
        return (timing){0};
    seconds_sort(times->seconds, times->count);
    return (timing){times->count, quartile(times, 1), quartile(times, 2), quartile(times, 3)};
}

static bool read_status(eigmux_status_info *status)
{
    status->size = sizeof *status;
    return served(eigmux_status(NULL, status));
}

static int64_t jobs_of(const eigmux_status_info *status, const char *route)
{
    for (int k = 0; k < status->route_count; k++)
        if (strcmp(status->routes[k].name, route) == 0)
            return status->routes[k].jobs;
    return 0;
}

static void name_routes(const eigmux_status_info *before, const eigmux_status_info *after,
                        char *names, size_t bytes)
{
    for (int k = 0; k < after->route_count; k++) {
        const eigmux_route_count *route = &after->routes[k];
        size_t used = strlen(names);
        if (route->jobs != jobs_of(before, route->name))
            snprintf(names + used, bytes - used, "%s%s", used ? "+" : "", route->name);
    }
}

/* By the daemon's own counts, which cover every call, and those of other processes too. */
static void check_route(const eigmux_status_info *before, const side *ours, const char *route,
                        measurement *result)
{
    eigmux_status_info after;
    if (!read_status(&after))
        return;
    name_routes(before, &after, result->route, sizeof result->route);
    if (after.epoch != before->epoch)
        fail("the daemon restarted");
    else if (ours->who->method->may_use_no_daemon && result->route[0] == '\0')
        return;
    else if (strcmp(result->route, route) != 0)
        fail("the route should be %s", route);
    else if (jobs_of(&after, route) - jobs_of(before, route) < ours->calls)
        fail("the daemon did fewer jobs than there were calls");
}

static void find_fastest_peer(match *m, measurement *result)
{
    for (series *peer = m->peers; peer < m->peers + MOST_PEERS; peer++) {
        const timing times = summarize(peer);
        if (peer->side && (!result->fastest_peer || times.median < result->peer.median)) {
            result->peer = times;
            result->fastest_peer = peer->side->who->name;
        }
    }
}

measurement measure(const lineup *sides, workload *work, const char *route, pace p)
{
    measurement result = {0};
    eigmux_status_info before;
    if (!read_status(&before))
        return result;

    match m = {.effort = &EFFORTS[p], .gap = sides->gap, .daemon = (pid_t)before.pid};
    m.ours.side = side_open(&sides->ours, work);
    for (int k = 0; k < sides->peer_count; k++)
        m.peers[k].side = side_open(&sides->peers[k], work);
    if (m.ours.side && alternate(&m)) {
        result.ours = summarize(&m.ours);
        find_fastest_peer(&m, &result);
        check_route(&before, m.ours.side, route, &result);
    }
    for (int k = 0; k < sides->peer_count; k++)
        withdraw(&m.peers[k]);
    withdraw(&m.ours);
    return result;
}
