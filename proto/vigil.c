#include "proto/vigil.h"

#include <sched.h>
#include <time.h>

/* Past this a wake-up is a few percent of the wait. */
static const double VIGIL_SECONDS = 10e-3;
/* A yield this long means that the core has other work. A sleeper then does better, since it
 * takes the core back as it wakes, so polling stops for a while. */
static const double CONTENDED_SECONDS = 500e-6, BARRED_SECONDS = 0.1;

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

bool vigil_continue(vigil *v)
{
    const double before = vigil_now();
    if (before >= v->ends)
        return false;
    sched_yield();
    const double after = vigil_now();
    if (after - before > CONTENDED_SECONDS) {
        v->ends = after;
        v->barred_until = after + BARRED_SECONDS;
    }
    return true;
}
