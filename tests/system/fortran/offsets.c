/* Where C puts the fields that layouts.f90 lists, in the same order. Each type's size comes last.
 */
#include "fortran/calls.h"

static const size_t offsets[] = {
    offsetof(eigmux_device_info, size),
    offsetof(eigmux_device_info, name),
    offsetof(eigmux_device_info, compute_major),
    offsetof(eigmux_device_info, compute_minor),
    offsetof(eigmux_device_info, multiprocessors),
    offsetof(eigmux_device_info, threads_per_multiprocessor),
    offsetof(eigmux_device_info, threads_per_block),
    offsetof(eigmux_device_info, total_bytes),
    offsetof(eigmux_device_info, free_bytes),
    offsetof(eigmux_device_info, max_grid),
    offsetof(eigmux_device_info, max_block),
    offsetof(eigmux_device_info, busy_ns),
    offsetof(eigmux_device_info, jobs_done),
    offsetof(eigmux_device_info, jobs_running),
    offsetof(eigmux_device_info, jobs_queued),
    sizeof(eigmux_device_info),

    offsetof(eigmux_route_count, name),
    offsetof(eigmux_route_count, jobs),
    sizeof(eigmux_route_count),

    offsetof(eigmux_status_info, size),
    offsetof(eigmux_status_info, version),
    offsetof(eigmux_status_info, backend),
    offsetof(eigmux_status_info, pid),
    offsetof(eigmux_status_info, epoch),
    offsetof(eigmux_status_info, uptime_seconds),
    offsetof(eigmux_status_info, devices),
    offsetof(eigmux_status_info, connections),
    offsetof(eigmux_status_info, jobs_done),
    offsetof(eigmux_status_info, jobs_failed),
    offsetof(eigmux_status_info, jobs_running),
    offsetof(eigmux_status_info, jobs_queued),
    offsetof(eigmux_status_info, region_bytes),
    offsetof(eigmux_status_info, buffer_bytes),
    offsetof(eigmux_status_info, workspace_bytes),
    offsetof(eigmux_status_info, latency_ns),
    offsetof(eigmux_status_info, restarts),
    offsetof(eigmux_status_info, route_count),
    offsetof(eigmux_status_info, routes),
    sizeof(eigmux_status_info),

    offsetof(eigmux_client_info, size),
    offsetof(eigmux_client_info, id),
    offsetof(eigmux_client_info, pid),
    offsetof(eigmux_client_info, uid),
    offsetof(eigmux_client_info, connections),
    offsetof(eigmux_client_info, jobs_done),
    offsetof(eigmux_client_info, jobs_failed),
    offsetof(eigmux_client_info, jobs_running),
    offsetof(eigmux_client_info, jobs_queued),
    offsetof(eigmux_client_info, latency_ns),
    offsetof(eigmux_client_info, region_bytes),
    offsetof(eigmux_client_info, buffer_bytes),
    sizeof(eigmux_client_info),

    offsetof(solve_request, a),
    offsetof(solve_request, b),
    offsetof(solve_request, w),
    offsetof(solve_request, vectors),
    offsetof(solve_request, factor),
    offsetof(solve_request, info),
    offsetof(solve_request, found),
    offsetof(solve_request, itype),
    offsetof(solve_request, uplo),
    offsetof(solve_request, range),
    offsetof(solve_request, device),
    offsetof(solve_request, il),
    offsetof(solve_request, iu),
    offsetof(solve_request, vl),
    offsetof(solve_request, vu),
    offsetof(solve_request, deadline),
    sizeof(solve_request),
};

size_t next_c_offset(void);
size_t next_c_offset(void)
{
    static size_t next;
    return next < sizeof offsets / sizeof *offsets ? offsets[next++] : SIZE_MAX;
}
