/* `eigmux status --prometheus`. */
#ifndef CLI_METRICS_H
#define CLI_METRICS_H

#include "client/cli/snapshot.h"

/* Prints Prometheus's text format. NULL stands for a daemon that is down. */
void metrics_print(const snapshot *s);

#endif
