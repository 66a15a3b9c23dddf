/* Which route should serve a solve on a GPU, for every test and benchmark. */
#ifndef TESTS_SUPPORT_ROUTE_H
#define TESTS_SUPPORT_ROUTE_H

#include <stdbool.h>

#include "eigmux_types.h"

/* `backend` is the daemon's --backend. A batch takes the route of its members. `is_whole`:
 * every eigenpair is wanted, with its vector. */
const char *route_on_gpu(const char *backend, const eigmux_device_info *gpu, eigmux_type type,
                         int64_t n, bool is_whole);

#endif
