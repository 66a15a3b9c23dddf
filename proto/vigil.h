/* Polling for a short while instead of sleeping. Waking a sleeping thread takes 20 to 100 µs once
 * its core has gone idle, a request crosses four threads, and many solves take no longer. */
#ifndef PROTO_VIGIL_H
#define PROTO_VIGIL_H

#include <stdbool.h>

/* One for each thread that polls. All zeros is one that has not begun. */
typedef struct vigil {
    double ends, yielded, barred_until;
    double bar; /* seconds */
} vigil;

/* Seconds on the monotonic clock. */
double vigil_now(void);
void vigil_begin(vigil *v);
/* Begins again, for a thread that has just found work and will poll for more. It may yield. */
void vigil_renew(vigil *v);
/* Offers the core to other threads. Returns whether to poll again, rather than to sleep. */
bool vigil_continue(vigil *v);
/* What vigil_continue learns from a yield between these times. */
void vigil_note_yield(vigil *v, double before, double after);

#endif
