#ifndef DAEMON_HOST_H
#define DAEMON_HOST_H

#include <uv.h>

/* The host memory that the daemon may give to one purpose: three quarters of the machine's, or of
 * its cgroup's. Inline, since the CPU's back end is a module of its own. */
static inline size_t host_budget(void)
{
    const uint64_t total = uv_get_total_memory(), allowed = uv_get_constrained_memory();
    return (size_t)(allowed > 0 && allowed < total ? allowed : total) / 4 * 3;
}

#endif
