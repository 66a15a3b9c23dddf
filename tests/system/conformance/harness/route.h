/* Which route should have served a job. */
#ifndef CONFORMANCE_ROUTE_H
#define CONFORMANCE_ROUTE_H

#include <stdbool.h>
#include <stddef.h>

#include "eigmux_types.h"

/* That of a solve on device buffers. */
const char *device_solve_route(eigmux_type type, int n, bool is_whole);

/* Each checks this thread's last job. `on_device`: any of its arrays was in a device buffer. */
void expect_solve_route(eigmux_type type, int n, bool is_whole, int members, bool on_device);
void expect_add_route(size_t n, bool on_device);

#endif
