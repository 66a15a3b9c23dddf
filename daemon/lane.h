/* Runs jobs on one device, one at a time, on the thread that opened it. */
#ifndef DAEMON_LANE_H
#define DAEMON_LANE_H

#include "daemon/device.h"
#include "daemon/work.h"

typedef struct lane {
    device *device;
    backend_lane *state;
    /* Inline arrays pass through here where the device needs pinned memory. It is address
     * space until a job first needs it, and is never unpinned while serving. */
    slab bounce;
    size_t pinned;
} lane;

/* On failure there is nothing to close. */
int lane_open(lane *l, device *d, fault *f);
void lane_close(lane *l);
/* Sets w->fault. */
void lane_run(lane *l, work *w);

#endif
