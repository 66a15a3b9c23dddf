/* Runs sample jobs on a new lane, so that no client waits for code to load or a handle to set
 * itself up, and so that a device which cannot solve is found at the start. */
#ifndef DAEMON_WARMUP_H
#define DAEMON_WARMUP_H

#include "daemon/lane.h"

/* The lanes of a device share its code, so each takes every `lanes`-th sample, from `index`. */
int warmup_run(lane *l, int index, int lanes, fault *f);

#endif
