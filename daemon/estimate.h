/* How much work a checked job is, judged from its request alone. */
#ifndef DAEMON_ESTIMATE_H
#define DAEMON_ESTIMATE_H

#include "daemon/scheduler.h"
#include "proto/request.h"

/* In units of which a real solve of order n has n³. */
int64_t estimate_cost(const request *r);
length estimate_length(int64_t cost);
/* Seconds that it cannot need with a device to itself. `least_speed` is backend_capacity's. */
double estimate_allowance(const request *r, double least_speed);
/* The same for moving, clearing or pinning memory. */
double estimate_allowance_for_bytes(size_t bytes);

#endif
