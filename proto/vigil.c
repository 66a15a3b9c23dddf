#include "proto/vigil.h"

#include <sched.h>
#include <sys/param.h>
#include <time.h>

/* Past this a wake-up is a few percent of the wait. */
static const double VIGIL_SECONDS = 10e-3;
/* A yield this long means that the core has other work. A sleeper then does better, since it
 * takes the core back as it wakes, so polling is barred for a while. */
static const double CONTENDED_SECONDS = 500e-6;
/* Sleepers wake on the waker's core and slow it, so one hiccup must not bar every thread for long.
 * The bar grows with each long yield, and fades with each short one. */
static const double LONGEST_BAR_SECONDS = 0.1, BAR_GROWTH = 4, BAR_FADING = 0.98;
/* A busy thread yields this often, so that a poller on its core does not take it for other work. */
static const double TURN_SECONDS = 100e-6;

double vigil_now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + (double)t.tv_nsec * 1e-9;
}

void vigil_begin(vigil *v)
{
    const double now = vigil_now();
    v->ends = now < v->barred_until ? now : now + VIGIL_SECONDS;
}

void vigil_renew(vigil *v)
{
    vigil_begin(v);
    if (vigil_now() > v->yielded + TURN_SECONDS)
        vigil_continue(v);
}

void vigil_note_yield(vigil *v, double before, double after)
{
    v->yielded = after;
    if (after - before > CONTENDED_SECONDS) {
        v->bar = MIN(BAR_GROWTH * v->bar + CONTENDED_SECONDS, LONGEST_BAR_SECONDS);
        v->ends = after;
        v->barred_until = after + v->bar;
    } else {
        v->bar = v->bar > CONTENDED_SECONDS / 100 ? v->bar * BAR_FADING : 0; /* never subnormal */
    }
}

bool vigil_continue(vigil *v)
{
    const double before = vigil_now();
    if (before >= v->ends)
        return false;
    sched_yield();
    vigil_note_yield(v, before, vigil_now());
    return true;
}
