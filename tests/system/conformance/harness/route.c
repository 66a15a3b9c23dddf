#include "tests/system/conformance/harness/route.h"

#include <string.h>

#include "tests/support/route.h"
#include "tests/system/conformance/harness/suite.h"

/* Between these sizes `auto` may choose either route. */
enum { TINY_ORDER = 16, LARGE_ORDER = 256, TINY_LENGTH = 1000 };

static void expect_route(const char *cpu, const char *gpu, bool tiny, bool needs_gpu)
{
    bool automatic = strcmp(daemon_option(), "auto") == 0;
    bool may_use_cpu = !daemon_has_gpu() || (automatic && !needs_gpu);
    bool may_use_gpu = daemon_has_gpu() && (!automatic || needs_gpu || !tiny);
    const char *route = eigmux_last_route();
    expect((may_use_cpu && strcmp(route, cpu) == 0) || (may_use_gpu && strcmp(route, gpu) == 0),
           "the route is \"%s\", not \"%s\"", route, may_use_gpu ? gpu : cpu);
}

const char *device_solve_route(eigmux_type type, int n, bool is_whole)
{
    return daemon_has_gpu()
               ? route_on_gpu(daemon_option(), daemon_first_device(), type, n, is_whole)
               : "lapack";
}

void expect_solve_route(eigmux_type type, int n, bool is_whole, int members, bool on_device)
{
    expect_route("lapack", device_solve_route(type, n, is_whole), n <= TINY_ORDER && members == 1,
                 on_device || n >= LARGE_ORDER);
}

void expect_add_route(size_t n, bool on_device)
{
    expect_route("add-cpu", "add-cuda", n <= TINY_LENGTH, on_device);
}
