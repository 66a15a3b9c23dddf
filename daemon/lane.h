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
    workspace workspace; /* from lane_reserve until lane_execute */
} lane;

/* On failure there is nothing to close. */
int lane_open(lane *l, device *d, fault *f);
void lane_close(lane *l);
/* For a lane that has long been idle. */
void lane_rest(lane *l);
/* Finds a job's workspace. Returns 0, DEVICE_EBUSY, or the code that it leaves in w->fault. */
int lane_reserve(lane *l, work *w);
/* Follows a lane_reserve that gave 0. Sets w->fault. */
void lane_execute(lane *l, work *w);
/* Both, waiting for memory if it must. */
void lane_run(lane *l, work *w);

#endif
