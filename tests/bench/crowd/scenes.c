#include "tests/bench/crowd/scenes.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "client/eigmux.h"
#include "tests/bench/contenders.h"
#include "tests/bench/crowd/mps.h"
#include "tests/bench/failure.h"
#include "tests/bench/service.h"
#include "tests/bench/tripwire/tripwire.h"
#include "tests/support/route.h"
#include "tests/support/scalar.h"

typedef struct scale {
    double lead_in, counted, lead_out; /* seconds */
    double tail_seconds;
    size_t hog_order, visitor_order; /* a visitor's is large enough to need shared memory */
} scale;

/* The CPU's rows have no targets, and are there to try the machinery. */
static const scale ON_GPU = {0.3, 1, 0.15, 3, 8192, 256}, ON_CPU = {0.05, 0.1, 0.02, 0.2, 300, 128};
static const scale QUICK_ON_GPU = {0.2, 0.3, 0.1, 1, 8192, 256};

enum { SPAWNERS = 2, MOST_CALLS = 1 << 20, RESTART_PATIENCE_SECONDS = 60 };

static const contender BYSTANDER = {"eigmux", &OUR_SOLVE, &MEMORY_ORDINARY};

static bool is_on_cpu(const setting *where)
{
    return strcmp(where->backend, "cpu") == 0;
}

static const scale *scale_of(const setting *where)
{
    return is_on_cpu(where) ? &ON_CPU : where->pace == PACE_QUICK ? &QUICK_ON_GPU : &ON_GPU;
}

static window window_from_now(const setting *where, double counted)
{
    double first = seconds_now() + scale_of(where)->lead_in;
    return (window){first, first + counted, first + counted + scale_of(where)->lead_out};
}

/* Each client has a pencil of its own. */
static part part_of(const setting *where, role r, int k, const char *route)
{
    part p = {.role = r, .input = *where->input};
    p.input.seed += k;
    snprintf(p.route, sizeof p.route, "%s", route);
    return p;
}

static timing single(double calls, double value)
{
    return (timing){(int)ceil(calls), value, value, value};
}

static bool read_epoch(int64_t *epoch)
{
    eigmux_status_info status = {.size = sizeof status};
    bool is_read = served(eigmux_status(NULL, &status));
    *epoch = status.epoch;
    return is_read;
}

/* Throughput and shares */

static bool race(const setting *where, crowd *c, const part parts[], double rates[])
{
    return crowd_grow(c, CROWD_LARGEST) && crowd_prepare(c, parts) &&
           crowd_go(c, window_from_now(where, scale_of(where)->counted)) && crowd_collect(c, rates);
}

static double sum(const double rates[])
{
    double total = 0;
    for (int k = 0; k < CROWD_LARGEST; k++)
        total += rates[k];
    return total;
}

static void cast_all(const setting *where, role r, part parts[])
{
    for (int k = 0; k < CROWD_LARGEST; k++)
        parts[k] = part_of(where, r, k, r == ROLE_CALLER ? where->route : "");
}

static bool time_crowd(const setting *where, crowd *c, role r, timing *per_solve)
{
    part parts[CROWD_LARGEST];
    double rates[CROWD_LARGEST];
    cast_all(where, r, parts);
    if (!race(where, c, parts, rates))
        return false;
    *per_solve = single(sum(rates) * scale_of(where)->counted, 1 / sum(rates));
    return true;
}

static bool time_new_crowd(const setting *where, role r, timing *per_solve)
{
    crowd c = {0};
    bool is_timed = time_crowd(where, &c, r, per_solve);
    crowd_dismiss(&c);
    return is_timed;
}

static bool many_against_lapack(const setting *where, measurement *result)
{
    return time_new_crowd(where, ROLE_CALLER, &result->ours) &&
           time_new_crowd(where, ROLE_LAPACK, &result->peer);
}

static bool many_against_mps(const setting *where, measurement *result)
{
    if (!time_new_crowd(where, ROLE_CALLER, &result->ours))
        return false;
    crowd *c = mps_crowd();
    if (c && time_crowd(where, c, ROLE_CUSOLVER, &result->peer) && mps_is_serving())
        return true;
    mps_stop();
    return false;
}

/* The jobs are alike, so a user's share of them is its share of the device's time. Every
 * connection keeps as many submitted, so serving in order of arrival would give the one 1/16. */
static bool share(const setting *where, measurement *result)
{
    crowd c = {0};
    part parts[CROWD_LARGEST];
    double rates[CROWD_LARGEST];
    for (int k = 0; k < CROWD_LARGEST; k++) {
        parts[k] = part_of(where, ROLE_QUEUER, k, where->route);
        parts[k].is_other_user = k > 0;
    }
    bool is_timed = race(where, &c, parts, rates);
    crowd_dismiss(&c);
    if (is_timed) {
        double counted = scale_of(where)->counted, others = sum(rates) - rates[0];
        result->ours = single(rates[0] * counted, rates[0] / sum(rates));
        result->peer = single(others * counted, others / sum(rates));
    }
    return is_timed;
}

/* A bystander's waits */

static bool gather_disturbers(const setting *where, crowd *c)
{
    eigmux_device_info gpu = {.size = sizeof gpu};
    if (!served(eigmux_device(NULL, 0, &gpu)))
        return false;
    const size_t order = scale_of(where)->hog_order;
    const char *route =
        route_on_gpu(where->backend, &gpu, where->input->type, (int64_t)order, true);
    part parts[1 + SPAWNERS] = {part_of(where, ROLE_HOG, 0, is_on_cpu(where) ? "lapack" : route)};
    parts[0].input.n = order;
    parts[0].is_other_user = true;
    for (int k = 1; k <= SPAWNERS; k++) {
        parts[k] = part_of(where, ROLE_SPAWNER, k, "");
        parts[k].input.n = scale_of(where)->visitor_order;
    }
    return crowd_grow(c, 1 + SPAWNERS) && crowd_prepare(c, parts);
}

static bool time_tail(side *s, const char *route, window when, timing *tail)
{
    double *seconds = zeroed(MOST_CALLS, sizeof *seconds);
    int calls = 0;
    bool is_right = true;
    while (is_right && calls < MOST_CALLS && (calls == 0 || seconds_now() < when.last)) {
        is_right = client_call(s, route, &seconds[calls]);
        calls += seconds_now() > when.first;
    }
    if (is_right) {
        seconds_sort(seconds, calls);
        *tail = (timing){calls, seconds[calls / 2], seconds[calls * 99 / 100], seconds[calls - 1]};
    }
    free(seconds);
    return is_right;
}

static bool tail(const setting *where, measurement *result)
{
    crowd c = {0};
    double ignored[CROWD_LARGEST];
    side *s = side_open(&BYSTANDER, where->work);
    bool is_timed = s && client_call(s, where->route, ignored) && gather_disturbers(where, &c);
    if (is_timed) {
        window when = window_from_now(where, scale_of(where)->tail_seconds);
        is_timed = crowd_go(&c, when) && time_tail(s, where->route, when, &result->ours) &&
                   crowd_collect(&c, ignored);
    }
    crowd_dismiss(&c);
    side_close(s);
    return is_timed;
}

static bool time_beside_lapack(const setting *where, const contender *who, const char *route,
                               crowd *c, timing *per_solve)
{
    part parts[CROWD_LARGEST];
    double ignored[CROWD_LARGEST];
    cast_all(where, ROLE_LAPACK, parts);
    side *s = side_open(who, where->work);
    bool is_timed = s && client_call(s, route, ignored) && crowd_grow(c, CROWD_LARGEST) &&
                    crowd_prepare(c, parts);
    if (is_timed) {
        const double counted = scale_of(where)->counted;
        const window when = window_from_now(where, counted);
        const double rate = crowd_go(c, when) ? client_keep_calling(s, route, when) : 0;
        is_timed = rate > 0 && crowd_collect(c, ignored);
        *per_solve = single(rate * counted, 1 / rate);
    }
    side_close(s);
    return is_timed;
}

static bool busy(const setting *where, measurement *result)
{
    crowd c = {0};
    bool is_timed = time_beside_lapack(where, &BYSTANDER, where->route, &c, &result->ours) &&
                    time_beside_lapack(where, where->peer, "", &c, &result->peer);
    crowd_dismiss(&c);
    return is_timed;
}

/* The bystander calls back to back until the culprit has its error, and once more. Its longest
 * call spans the fault, since none can succeed between that and the restart. */
static bool time_longest_call(side *s, const char *route, const crowd *culprit, timing *longest)
{
    double deadline = seconds_now() + RESTART_PATIENCE_SECONDS, worst = 0, seconds;
    int calls = 0;
    for (bool is_last = false; !is_last; calls++) {
        is_last = crowd_has_finished(culprit) || seconds_now() > deadline;
        if (!client_call(s, route, &seconds))
            return false;
        worst = fmax(worst, seconds);
    }
    *longest = single(calls, worst);
    return true;
}

static bool trip(const setting *where, side *s, crowd *c, timing *longest)
{
    const part culprit = {.role = ROLE_CULPRIT,
                          .input = {.type = EIGMUX_FLOAT64, .n = TRIPWIRE_LENGTH},
                          .is_other_user = true};
    double ignored;
    int64_t before, after;
    return crowd_grow(c, 1) && crowd_prepare(c, &culprit) &&
           client_call(s, where->route, &ignored) && read_epoch(&before) &&
           crowd_go(c, (window){0}) && time_longest_call(s, where->route, c, longest) &&
           crowd_collect(c, &ignored) && read_epoch(&after) &&
           (after != before || fail("the daemon did not restart")) &&
           (is_on_cpu(where) || service_has_logged("CUDA error"));
}

static bool restart(const setting *where, measurement *result)
{
    crowd c = {0};
    side *s = side_open(&BYSTANDER, where->work);
    bool is_timed =
        s && service_select_tripwire(where->backend) && trip(where, s, &c, &result->ours);
    crowd_dismiss(&c);
    side_close(s);
    return is_timed;
}

const scene MANY_AGAINST_MPS = {many_against_mps, UNIT_RATE, .needs_mps = true};
const scene MANY_AGAINST_LAPACK = {.play = many_against_lapack, .unit = UNIT_RATE};
const scene SHARE = {share, UNIT_SHARE, .needs_root = true};
const scene BUSY = {.play = busy, .unit = UNIT_RATE};
const scene TAIL = {tail, UNIT_TIME, .bound = 2e-3, .needs_root = true};
const scene RESTART = {restart, UNIT_TIME, .bound = 2, .needs_root = true};

measurement scene_measure(const scene *s, const setting *where)
{
    measurement result = {.unit = s->unit, .peer = single(0, s->bound)};
    int64_t before, after;
    if (!read_epoch(&before) || !s->play(where, &result))
        return result;
    snprintf(result.route, sizeof result.route, "%s", where->route);
    if (service_select(where->backend) && read_epoch(&after) && after != before)
        fail("the daemon restarted");
    return result;
}
