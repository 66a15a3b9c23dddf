/* Which route should have served a job. eigmux_status does not tell `auto` from `cuda`, so
 * EIGMUX_TEST_AUTO is set for a daemon that runs with --backend auto. */
#ifndef CONFORMANCE_ROUTE_H
#define CONFORMANCE_ROUTE_H

#include <stdbool.h>
#include <stddef.h>

/* Each checks this thread's last job. `on_device`: any of its arrays was in a device buffer. */
void expect_solve_route(int n, int members, bool on_device);
void expect_add_route(size_t n, bool on_device);

#endif
